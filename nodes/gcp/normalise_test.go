package gcp_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"salmon/engine"
	"salmon/nodes/gcp"
	"salmon/nodes/gcp/internal/kindtest"
)

func TestEquivalentFormsAreNoDiff(t *testing.T) {
	const (
		subnet     = "{kind: subnet, name: shop, network: shop, range: 10.0.0.0/24, purpose: %s}"
		attachment = "projects/%s/regions/europe-west1/serviceAttachments/db"
	)
	for _, c := range []struct{ node, list, name, live string }{
		{fmt.Sprintf(subnet, "regional-managed-proxy"), "networks subnets", "shop",
			`{"purpose":"INTERNAL_HTTPS_LOAD_BALANCER"}`},
		{fmt.Sprintf(subnet, "internal-https-load-balancer"), "networks subnets", "shop",
			`{"purpose":"REGIONAL_MANAGED_PROXY"}`},
		{fmt.Sprintf(subnet, "PRIVATE_RFC_1918"), "networks subnets", "shop",
			`{"network":"projects/123456/global/networks/shop"}`},
		{fmt.Sprintf(subnet, "PEER_MIGRATION"), "networks subnets", "shop", `{"purpose":"PEER_MIGRATION"}`},
		{"{kind: address, name: spare, network-tier: standard}", "addresses", "spare",
			`{"networkTier":"FIXED_STANDARD"}`},
		{"{kind: address, name: spare, purpose: IPSEC_INTERCONNECT, prefix-length: 29}", "addresses", "spare",
			`{"purpose":"IPSEC_INTERCONNECT","prefixLength":29}`},
		{"{kind: network, name: shop, subnet-mode: legacy}", "networks", "shop", `{"autoCreateSubnetworks":null}`},
	} {
		r, list := kindtest.CapturedReplies(t), "compute "+c.list+" list"
		r[list] = kindtest.Patched(t, r[list], c.name, c.live)
		kindtest.RequirePlan(t, r.Plan(t, "  - "+c.node, engine.Snapshot{}), engine.OK, "", "", "")
	}

	for projects, want := range map[[2]string]engine.Verdict{
		{"producer", "123"}: engine.OK, {"123", "producer"}: engine.OK, {"123", "456"}: engine.Refused,
		{"producer", "other"}: engine.Refused,
	} {
		r := kindtest.Replies{"compute forwarding-rules list": `[{"selfLink":"` + kindtest.InRegion +
			`forwardingRules/db","IPAddress":"10.0.0.5",
			"description":"[salmon-stack=shop]","target":"` + fmt.Sprintf(attachment, projects[0]) + `"}]`}
		recipe := "  - {kind: forwarding-rule, name: db, address: 10.0.0.5, target-service-attachment: " +
			fmt.Sprintf(attachment, projects[1]) + "}"
		assert.Equal(t, want, r.Plan(t, recipe, engine.Snapshot{}).Verdict, projects)
	}
}

func TestAReferenceByNumberIsLookedUp(t *testing.T) {
	const router = "  - {kind: router, name: shop, network: projects/123/global/networks/shop}"
	for id, want := range map[string]engine.Verdict{"demo-project": engine.OK, "other-project": engine.Refused} {
		r := kindtest.CapturedReplies(t)
		r["projects describe 123"] = `{"projectId":"` + id + `"}`
		assert.Equal(t, want, r.Plan(t, router, engine.Snapshot{}).Verdict, id)
	}
	all := kindtest.Load(t, "  - {kind: network, name: shop}\n"+router).Graph.Nodes()
	assert.Equal(t, []engine.ID{"network/shop"}, all[1].Meta().Needs)
}

func TestANumberInALiveLinkIsLookedUp(t *testing.T) {
	const (
		target = "/regions/europe-west1/serviceAttachments/db"
		denied = "ERROR: (gcloud.projects.describe) PERMISSION_DENIED"
		rule   = "  - {kind: forwarding-rule, name: db, address: 10.0.0.5, " +
			"target-service-attachment: projects/producer" + target + "}"
	)
	for _, c := range []struct {
		byID, byNumber string
		want           engine.Verdict
		says           bool
	}{
		{`{"projectId":"producer","projectNumber":"123"}`, denied, engine.OK, false},
		{`{"projectId":"producer","projectNumber":"456"}`, denied, engine.Refused, false},
		{denied, `{"projectId":"another","projectNumber":"123"}`, engine.Refused, false},
		{denied, denied, engine.OK, true},
		{"ERROR: (gcloud.projects.describe) UNAVAILABLE", denied, engine.Unknown, false},
	} {
		plan := kindtest.Replies{
			"projects describe producer": c.byID, "projects describe 123": c.byNumber,
			"compute forwarding-rules list": `[{"selfLink":"` + kindtest.InRegion + `forwardingRules/db",
				"IPAddress":"10.0.0.5","description":"[salmon-stack=shop]","target":"projects/123` + target + `"}]`,
		}.OrEmpty().Plan(t, rule, engine.Snapshot{})
		assert.Equal(t, c.want, plan.Verdict, c)
		assert.Equal(t, c.says, strings.Contains(plan.Message, "was not compared"), plan.Message)
	}
}

func TestWhatGCPForbidsDoesNotLoad(t *testing.T) {
	for node, says := range map[string]string{
		"{kind: instance, name: vm, machine-type: e2-small, preemptible: true, max-run-duration: 1h}": "takes no run limit",
		"{kind: instance, name: vm, machine-type: g2-standard-4, maintenance-policy: migrate}":        "cannot migrate",
		"{kind: cluster, name: c, enable-private-nodes: on, enable-private-endpoint: on, " +
			"master-authorized-networks: any}": "needs authorized networks",
	} {
		_, err := kindtest.TryLoad("  - " + node)
		assert.ErrorContains(t, err, says)
	}
}

func TestGKEsEndpointSubnetIsNotImported(t *testing.T) {
	e := engine.Engine{
		Backends: map[string]engine.Backend{
			"gcloud": kindtest.Replies{"compute networks subnets list": `[{"selfLink":"` + kindtest.InRegion +
				`subnetworks/gke-prod-0a1b2c3d-pe-subnet","network":"` + kindtest.InGlobal +
				`networks/shop","ipCidrRange":"172.16.0.0/28"}]`}}}
	text, err := gcp.Import(t.Context(), e, kindtest.Load(t, "  []").Stack, []string{"subnet"})
	assert.NoError(t, err)
	assert.Contains(t, string(text), "made by GKE")
	assert.NotContains(t, string(text), "172.16.0.0")
}
