package gcp_test

import (
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"salmon/engine"
	"salmon/nodes/gcp/internal/kindtest"
)

// The expectations were written by reading each reply. No reply carries a mark.
var recordedCases = map[string]struct {
	// same is a node that the reply matches, and other keys that it does not.
	same, other string
	verdict     engine.Verdict // if not ok
}{
	"instance/custom-type-preemptible-stopped": {same: "machine-type: n1-custom-1-1024, power: stopped, " +
		"preemptible: true, provisioning-model: standard, service-account: default, tags: []", other: "address: none"},
	"instance/gke-node-alias-ip": {same: "machine-type: n2-standard-2, scopes: gke-default, " +
		"boot-disk-size: 100, labels: {goog-gke-node: ''}, private-network-ip: 10.214.0.21",
		other: "can-ip-forward: true"},
	"instance/gke-node-gpu-v100": {same: "machine-type: n1-standard-2, accelerator: {type: " +
		"nvidia-tesla-v100}, maintenance-policy: terminate, can-ip-forward: true", other: "scopes: default"},
	"instance/provisioning-2018": {same: "machine-type: n1-standard-1", verdict: engine.Settling},
	"instance/stopping-2018":     {same: "machine-type: n1-standard-1", verdict: engine.Settling},
	"instance/running-external-ip": {same: "machine-type: f1-micro, service-account: " +
		"no-compute-perm-sa, scopes: cloud-platform, shielded-secure-boot: true, address: 203.0.113.10",
		other: "max-run-duration: 1h"},
	"instance/running-no-sa-2026": {
		same: "machine-type: e2-micro, service-account: none, subnet: pleasant-pipefish-subnet, max-run-duration: " +
			"none",
		other: "network: default"},
	"instance/spot-stopped-no-sa": {same: "machine-type: f1-micro, provisioning-model: spot, power: " +
		"off, scopes: [], restart-on-failure: false, max-run-duration: none", other: "deletion-protection: true"},
	"instance/suspended": {same: "machine-type: e2-medium, power: any, tags: [foo, bar]",
		other: "labels: {a: b}"},
	"instance/workbench-data-disk": {same: "machine-type: e2-standard-4, boot-disk-size: 150, disks: " +
		"[notebooks2instance-ok-data-workspace], scopes: [cloud-platform, userinfo-email]", other: "tags: []"},

	"network/custom-mode": {same: "subnet-mode: custom, mtu: 1460",
		other: "bgp-routing-mode: global"},
	"network/default-auto-mode": {same: "subnet-mode: auto", other: "mtu: 8896"},
	"subnet/gke-added-secondary-ranges": {
		same:  "network: default, range: 10.164.0.0/20, secondary-ranges: {}, enable-private-ip-google-access: true",
		other: "purpose: PRIVATE_NAT"},
	"subnet/secondary-ranges-flow-logs-off": {
		same:  "network: default, range: 192.168.0.0/24, secondary-ranges: {gke1-secondary-range-pod: 192.168.1.0/24}",
		other: "enable-private-ip-google-access: true"},

	"firewall/bare-ip-source": {same: "allow: tcp:22, source-ranges: 203.0.113.10/32, target-tags: test",
		other: "disabled: true"},
	"firewall/egress-deny-all": {same: "direction: egress, deny: all, priority: 50",
		other: "target-tags: a"},
	"firewall/gke-protocols-without-ports": {same: "network: gke-test-network-jldkfaskl, allow: [ah, esp, icmp, " +
		"sctp, 'tcp:0-65535', udp], source-ranges: 10.128.0.0/14, target-tags: gke-c7nfailnode-cluster-2-dbe39418-node",
		other: "priority: 1"},
	"firewall/unsorted-ports-bare-ipv6": {same: "network: gke-test-network-jldkfaskl, allow: " +
		"'tcp:1000-2000,tcp:8080,tcp:10250', source-ranges: '0:0::0/128', source-tags: web", other: "target-tags: a"},

	"address/global-external-labels": {same: "global: true, address: 203.0.113.10",
		other: "network-tier: standard"},
	"address/internal-in-use-psc": {same: "subnet: default, address: 10.128.0.26",
		other: "purpose: SHARED_LOADBALANCER_VIP"},
	"address/regional-no-address-type-2019": {same: "address: 203.0.113.10, network-tier: premium",
		other: "subnet: default"},
	"instance-group/unmanaged-duplicate-port-name": {same: "named-ports: 'http:8443,http:8080'"},

	"disk/attached-data-disk":    {same: "size: 100GB", other: "type: pd-ssd"},
	"disk/unattached-from-image": {same: "type: pd-ssd, labels: {environment: dev}", other: "size: 11"},
	"router/nat-manual-ips":      {same: "network: nat-vpc-network"},
	"forwarding-rule/psc-consumer-accepted": {other: "allow-psc-global-access: true",
		same: "network: default, address: 10.128.0.59, " +
			"target-service-attachment: " +
			"projects/producer-project/regions/us-central1/serviceAttachments/gke-ad03a5d0a11643489346-d0c8-cf2e-sa"},
}

var locationInLink = regexp.MustCompile(`/(zone|region)s/([^/]+)/`)

func TestRecordedReplies(t *testing.T) {
	for _, folder := range []string{"instance", "network", "subnet", "firewall", "address", "instance-group"} {
		files, err := filepath.Glob(filepath.Join(kindtest.RecordedFolder(t), folder, "*.json"))
		require.NoError(t, err)
		require.NotEmpty(t, files)
		for _, file := range files {
			assert.Contains(t, recordedCases, folder+"/"+strings.TrimSuffix(filepath.Base(file), ".json"))
		}
	}
	for name, c := range recordedCases {
		t.Run(name, func(t *testing.T) {
			reply := kindtest.Recorded(t, name)
			node := fmt.Sprintf("  - {kind: %s, name: %s, %s",
				strings.Replace(path.Dir(name), "firewall", "firewall-rule", 1), reply.Get("name").Str, c.same)
			if at := locationInLink.FindStringSubmatch(reply.Get("selfLink").Str); at != nil {
				node += fmt.Sprintf(", %s: %s", at[1], at[2])
			}
			r := kindtest.Replies{"compute": "[" + reply.Raw + "]"}
			plan := r.Plan(t, node+"}", engine.Snapshot{})
			assert.Equal(t, max(c.verdict, engine.OK), plan.Verdict, plan.Message)
			if key, _, ok := strings.Cut(c.other, ":"); ok {
				plan = r.Plan(t, node+", "+c.other+"}", engine.Snapshot{})
				require.Len(t, plan.Diffs, 1, plan.Message)
				assert.Equal(t, key, strings.Split(plan.Diffs[0].Key, ".")[0])
			}
		})
	}
}

func TestRecordedNATsAndAccounts(t *testing.T) {
	r := kindtest.Replies{
		"compute routers list": "[" + kindtest.Recorded(t, "router/nat-manual-ips").Raw + "," +
			kindtest.Recorded(t, "router/nat-auto-subnet-list").Raw + "]",
		"iam service-accounts list": "[" + kindtest.Recorded(t, "service-account/disabled").Raw + "," +
			kindtest.Recorded(t, "service-account/no-display-name").Raw + "]",
	}
	const nat = "kind: nat, region: europe-west4, "
	for node, reasons := range map[string]string{
		nat + "name: public-nat-gateway, router: public-nat-cloud-router, nat-external-ip-pool: public-nat-ip-1, " +
			"subnets: []": "[not-owned]",
		nat + "name: gke-default-router-nat, router: gke-default-router, nat-external-ip-pool: [], subnets: default": "[not-owned]",
		nat + "name: gke-default-router-nat, router: gke-default-router, subnets: []":                                "[not-owned subnets-differs]",
		"kind: service-account, name: test-sa-actions, display-name: test-sa-actions":                                "[not-owned switched-off]",
		"kind: service-account, name: gce-diagnostics-extract-logs, display-name: ''":                                "[not-owned]",
	} {
		assert.Equal(t, reasons, fmt.Sprint(r.Plan(t, "  - {"+node+"}", engine.Snapshot{}).Reasons), node)
	}
}
