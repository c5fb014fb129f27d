package gcp_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"salmon/engine"
	"salmon/nodes/gcp"
)

func TestOtherSpellingsAreNoDiff(t *testing.T) {
	const (
		subnet     = "{kind: subnet, name: shop, network: shop, range: 10.0.0.0/24, purpose: %s}"
		attachment = "projects/%s/regions/europe-west1/serviceAttachments/db"
	)
	for _, c := range []struct{ node, list, name, live string }{
		{fmt.Sprintf(subnet, "regional-managed-proxy"), "networks subnets", "shop", `{"purpose":"INTERNAL_HTTPS_LOAD_BALANCER"}`},
		{fmt.Sprintf(subnet, "internal-https-load-balancer"), "networks subnets", "shop", `{"purpose":"REGIONAL_MANAGED_PROXY"}`},
		{fmt.Sprintf(subnet, "PRIVATE_RFC_1918"), "networks subnets", "shop", `{"network":"projects/123456/global/networks/shop"}`},
		{fmt.Sprintf(subnet, "PEER_MIGRATION"), "networks subnets", "shop", `{"purpose":"PEER_MIGRATION"}`},
		{"{kind: address, name: spare, network-tier: standard}", "addresses", "spare", `{"networkTier":"FIXED_STANDARD"}`},
		{"{kind: address, name: spare, purpose: IPSEC_INTERCONNECT, prefix-length: 29}", "addresses", "spare", `{"purpose":"IPSEC_INTERCONNECT","prefixLength":29}`},
		{"{kind: network, name: shop, subnet-mode: legacy}", "networks", "shop", `{"autoCreateSubnetworks":null}`},
	} {
		r, list := capturedReplies(t), "compute "+c.list+" list"
		r[list] = patched(t, r[list], c.name, c.live)
		requirePlan(t, r.plan(t, "  - "+c.node, engine.Snapshot{}), engine.OK, "", "", "")
	}

	for projects, want := range map[[2]string]engine.Verdict{
		{"producer", "123"}: engine.OK, {"123", "producer"}: engine.OK, {"123", "456"}: engine.Refused, {"producer", "other"}: engine.Refused,
	} {
		r := replies{"compute forwarding-rules list": `[{"selfLink":"` + inRegion + `forwardingRules/db","IPAddress":"10.0.0.5",
			"description":"[salmon-stack=shop]","target":"` + fmt.Sprintf(attachment, projects[0]) + `"}]`}
		recipe := "  - {kind: forwarding-rule, name: db, address: 10.0.0.5, target-service-attachment: " + fmt.Sprintf(attachment, projects[1]) + "}"
		assert.Equal(t, want, r.plan(t, recipe, engine.Snapshot{}).Verdict, projects)
	}
}

func TestAReferenceByNumberIsLookedUp(t *testing.T) {
	const router = "  - {kind: router, name: shop, network: projects/123/global/networks/shop}"
	for id, want := range map[string]engine.Verdict{"demo-project": engine.OK, "other-project": engine.Refused} {
		r := capturedReplies(t)
		r["projects describe 123"] = `{"projectId":"` + id + `"}`
		assert.Equal(t, want, r.plan(t, router, engine.Snapshot{}).Verdict, id)
	}
	all := load(t, "  - {kind: network, name: shop}\n"+router).Graph.Nodes()
	assert.Equal(t, []engine.ID{"network/shop"}, all[1].Meta().Needs)
}

func TestWhichMembersAreTheSame(t *testing.T) {
	subject := func(project, name string) string {
		return "principal://iam.googleapis.com/projects/" + project + "/locations/global/workloadIdentityPools/ci/subject/" + name
	}
	const set = "principalSet://iam.googleapis.com/locations/global/workforcePools/staff/group/"
	for _, c := range []struct {
		live, declared string
		want           engine.Verdict
	}{
		{"user:Ann@example.com", "user:ann@Example.com", engine.OK},
		{subject("123", "Ann"), subject("123", "Ann"), engine.OK},
		{subject("123", "Ann"), subject("123", "ann"), engine.Missing},
		{set + "Admins", set + "admins", engine.Missing},
		{subject("123", "ann"), subject("demo-project", "ann"), engine.OK},
		{subject("456", "ann"), subject("demo-project", "ann"), engine.Missing},
	} {
		r := replies{
			"projects get-iam-policy":        `{"etag":"x","bindings":[{"role":"roles/viewer","members":["` + c.live + `"]}]}`,
			"projects describe demo-project": `{"projectNumber":"123"}`,
		}
		plan := r.plan(t, `  - {kind: iam-binding, role: viewer, member: "`+c.declared+`"}`, engine.Snapshot{})
		assert.Equal(t, c.want, plan.Verdict, c)
	}
}

func TestWhatGCPForbidsDoesNotLoad(t *testing.T) {
	for node, says := range map[string]string{
		"{kind: instance, name: vm, machine-type: e2-small, preemptible: true, max-run-duration: 1h}":                      "takes no run limit",
		"{kind: instance, name: vm, machine-type: g2-standard-4, maintenance-policy: migrate}":                             "cannot migrate",
		"{kind: cluster, name: c, enable-private-nodes: on, enable-private-endpoint: on, master-authorized-networks: any}": "needs authorized networks",
	} {
		_, err := tryLoad("  - " + node)
		assert.ErrorContains(t, err, says)
	}
}

func TestGKEsEndpointSubnetIsNotImported(t *testing.T) {
	e := engine.Engine{Backends: map[string]engine.Backend{"gcloud": replies{"compute networks subnets list": `[{"selfLink":"` + inRegion +
		`subnetworks/gke-prod-0a1b2c3d-pe-subnet","network":"` + inGlobal + `networks/shop","ipCidrRange":"172.16.0.0/28"}]`}}}
	text, err := gcp.Import(t.Context(), e, load(t, "  []").Stack, []string{"subnet"})
	assert.NoError(t, err)
	assert.Contains(t, string(text), "made by GKE")
	assert.NotContains(t, string(text), "172.16.0.0")
}
