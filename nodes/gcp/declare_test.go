package gcp_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"salmon/engine"
	"salmon/nodes/gcp/internal/kindtest"
)

func TestBadDeclarations(t *testing.T) {
	const (
		vm   = "{kind: instance, name: vm, machine-type: e2-small, "
		rule = "{kind: firewall-rule, name: r, "
	)
	for nodes, want := range map[string]string{
		"{kind: network, name: --project=other}":                          "not a valid name",
		"{kind: network, name: projects/other/global/networks/x}":         "not a valid name",
		"{kind: network, name: a, project: 123456}":                       "not the name or the number",
		"{kind: network, name: a, project: --x}":                          "not a valid project id",
		"{kind: network}":                                                 "no name",
		"{kind: network, name: a}\n  - {kind: network, name: a}":          "declared twice, first on line 5",
		"{kind: network, name: a, count: 2}":                              "${{ index }}",
		"{kind: network, name: a, description: '[salmon-stack=x]'}":       "ownership mark",
		"{kind: subnet, name: a, network: a, range: 10.0.0.5/24}":         "write 10.0.0.0/24",
		"{kind: subnet, name: a, range: 10.0.0.0/24}":                     "no network",
		"{kind: instance, name: vm}":                                      "no machine-type",
		"{kind: instance, name: vm, machine-type: --zone=x}":              "not a valid machine type",
		"{kind: instance, name: vm, machine-type: a, region: us-east1}":   "no zone",
		vm + "zone: europe-west1}":                                        "write a zone",
		vm + "zone: us-east1-b, region: europe-west1}":                    "is not in europe-west1",
		vm + "machinetype: e2-micro}":                                     "keep one",
		vm + "tag: [a]}":                                                  `did you mean "tags"?`,
		vm + "tags: [-x]}":                                                "not a valid name",
		vm + "labels: {salmon-stack: other}}":                             "ownership mark",
		vm + "labels: {salmon-keep: null}}":                               "ownership mark",
		vm + "labels: {a: }}":                                             "blank",
		vm + "labels: {a: 'x,salmon-stack=other'}}":                       "not a valid label value",
		vm + "metadata: 'a=hunter,2'}":                                    "write a map",
		vm + "metadata: 'a=b,hunter!2=c'}":                                "write a map",
		vm + "metadata-from-file: {a: nowhere.sh}}":                       "nowhere.sh",
		vm + "scopes: [cloud-plaform]}":                                   `did you mean "cloud-platform"?`,
		vm + "scopes: [default], service-account: none}":                  "it has none",
		vm + "max-run-duration: 8}":                                       "30s to 120d",
		vm + "termination-time: 2030-01-01T00:00:00}":                     "no time zone",
		vm + "termination-time: 01/02/2030}":                              "2030-01-31T18:00:00Z",
		vm + "termination-time: 2030-01-01T00:00Z, max-run-duration: 1h}": "exclude each other",
		vm + "boot-disk-size: 1.5TB}":                                     "whole gigabytes",
		vm + "subnet: projects/p/regions/us-east1/subnetworks/a}":         "use one region",
		vm + "subnet: projects/p/global/networks/a}":                      "not a valid path of a subnet",
		vm + "disk: 'name=a,boot=yes'}":                                   "boot",
		vm + "accelerator: {count: 1}}":                                   "type: it is missing",
		vm + "provisioning-model: spot, restart-on-failure: true}":        "does not restart",
		vm + "extra-args: --zone us-east1-b}":                             "would change what salmon sets",
		vm + "extra-args: [--labels=a=b]}":                                "write labels:",
		vm + "address: none, extra-args: [--no-address]}":                 "write address:",
		vm + "extra-args: [--hostname=a, second-vm]}":                     "not a flag",
		vm + "extra-args: [--, second-vm]}":                               "not a flag",
		vm + "metadata: {a: '${{ address/web.ip }}'}}":                    "matches no node",
		vm + "subnet: a}\n  - {kind: subnet, name: a, network: n, range: 10.0.0.0/24, region: us-east1}": "subnet/a is in us-east1",
		rule + "allow: tcp:22}":                                                           "must name a source",
		rule + "allow: 'tcp:22,80', source-tags: a}":                                      "write tcp:80",
		rule + "allow: 'icmp:1', source-tags: a}":                                         "not a valid protocol with ports",
		rule + "allow: tcp, deny: udp, source-tags: a}":                                   "either allows or denies",
		"{kind: instance-group-member, group: g, instance: zones/us-east1-b/instances/a}": "only instances beside it",
		"{kind: forwarding-rule, name: a, address: a, target-service-attachment: " +
			"projects/p/regions/us-east1/serviceAttachments/a}": "same region",
		"{kind: iam-binding, role: viewer, member: me@example.com}": "user:EMAIL",
		"{kind: iam-binding, role: viewer, member: allUsers}":       "user:EMAIL",
		"{kind: service-account, name: app}":                        "6 to 30",
	} {
		_, err := kindtest.TryLoad("  - " + nodes)
		if assert.ErrorContains(t, err, want, nodes) {
			assert.Regexp(t, `^salmon\.yaml:\d+:\d+: `, err.Error(), nodes)
			assert.NotContains(t, err.Error(), "hunter")
		}
	}
}

func TestEquivalentValuesAgree(t *testing.T) {
	createOf := func(keys string) string {
		plan := kindtest.Replies{"compute instances list": "[]"}.Plan(t, "  - {kind: instance, name: vm, "+keys+"}",
			engine.Snapshot{})
		require.Len(t, plan.Steps, 1)
		return strings.Join(plan.Steps[0].Argv(), " ") + string(plan.Steps[0].Input)
	}
	const size = "machine-type: e2-small, "
	for _, same := range [][]string{
		{"machine-type: e2-small", "machine_type: E2-Small", "machineType: zones/z/machineTypes/e2-small",
			"Machine-Type: e2-small, zone: EUROPE-WEST1-B"},
		{size + "boot-disk-size: 1024", size + "boot-disk-size: 1024 gb", size + "boot-disk-size: 1TB"},
		{size + "max-run-duration: 93600", size + "max-run-duration: 1d2h", size + "max-run-duration: 26 hours"},
		{size + "tags: [a, b]", size + "tags: 'b, a,a'"},
		{size + "subnet: a", size + "subnet: regions/europe-west1/subnetworks/a",
			size + "subnet: 'https://www.googleapis.com/compute/v1/" + kindtest.InRegion + "subnetworks/a'"},
		{size + "address: none", size + "no-address: true"},
		{size + "disks: [a]", size + "disk: 'name=a,device-name=a'", size + "disk: [{name: a}]"},
		{size + "metadata: {a: '007', b: 'no'}", size + "metadata: {a: 007, b: no}", size + "metadata: 'a=007,b=no'"},
		{size + "accelerator: {type: t4}", size + "accelerator: 'count=1,type=T4'"},
		{size + "extra-args: [--hostname=a]", size + "extra-args: --hostname a"},
	} {
		for _, other := range same[1:] {
			assert.Equal(t, createOf(same[0]), createOf(other), other)
		}
	}
}

func TestEdgesAndIDs(t *testing.T) {
	g := kindtest.Load(t, `
  - {kind: instance, name: vm, machine-type: e2-small, subnet: shared, private-network-ip: 10.0.0.9, service-account: the-app}
  - {kind: instance, name: same, machine-type: e2-small, network: default}
  - {kind: instance, name: same, machine-type: e2-small, zone: us-east1-b}
  - {kind: instance-group, name: g, zone: us-east1-b}
  - {kind: instance-group-member, group: g, instance: same}
  - {kind: address, name: inner, subnet: shared, address: 10.0.0.9}
  - {kind: service, name: compute}
  - {kind: service-account, name: the-app}
  - {kind: iam-binding, role: viewer, member: "serviceAccount:${{ service-account/the-app.email }}"}
  - {kind: shared-vpc-host, name: host}
  - {kind: shared-vpc-project, name: demo-project, host-project: host}
  - {kind: subnet, name: shared, project: host, network: default, range: 10.0.0.0/24}
`).Graph
	needs := map[engine.ID]string{}
	for _, n := range g.Nodes() {
		needs[n.Meta().ID] = fmt.Sprint(slices.Sorted(slices.Values(g.Needs(n.Meta().ID))))
	}
	const api = "service/compute.googleapis.com"
	assert.Equal(t, map[engine.ID]string{
		"instance/vm": "[address/inner service-account/the-app " + api +
			" shared-vpc-project/demo-project subnet/shared]",
		"instance/same@demo-project/europe-west1-b": "[" + api + "]",
		"instance/same@demo-project/us-east1-b":     "[" + api + "]",
		"instance-group/g":                          "[" + api + "]",
		"instance-group-member/g/same": "[instance-group/g instance/same@demo-project/us-east1-b " + api +
			"]",
		"address/inner":           "[" + api + " shared-vpc-project/demo-project subnet/shared]",
		api:                       "[]",
		"service-account/the-app": "[]",
		"iam-binding/roles/viewer/serviceAccount:the-app@demo-project.iam.gserviceaccount.com": "[service-account/the-app]",
		"shared-vpc-host/host":            "[]",
		"shared-vpc-project/demo-project": "[" + api + " shared-vpc-host/host]",
		"subnet/shared":                   "[]",
	}, needs)
}
