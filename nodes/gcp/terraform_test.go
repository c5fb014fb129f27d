package gcp_test

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"salmon/engine"
	"salmon/nodes/gcp"
	"salmon/nodes/gcp/internal/kindtest"
)

func TestImportFromTerraform(t *testing.T) {
	state, err := os.ReadFile("testdata/terraform/terraform.tfstate")
	require.NoError(t, err)
	w := kindtest.NewWorld(t)
	// As in the state, but for web-2 and for the namesakes in other places.
	const global, region = "/compute/v1/" + kindtest.InGlobal, "/compute/v1/" + kindtest.InRegion
	const inShop = `"name":"shop","network":"` + kindtest.InGlobal + `networks/shop"`
	w.MustDo("POST", global+"networks", `{"name":"shop","autoCreateSubnetworks":false}`)
	w.MustDo("POST", region+"subnetworks", `{`+inShop+`,"ipCidrRange":"10.0.0.0/24"}`)
	for _, in := range []string{region, "/compute/v1/projects/demo-project/regions/us-central1/"} {
		w.MustDo("POST", in+"routers", `{`+inShop+`,"nats":[{"name":"out","natIpAllocateOption":"AUTO_ONLY",
			"sourceSubnetworkIpRangesToNat":"ALL_SUBNETWORKS_ALL_IP_RANGES"}]}`)
	}
	w.MustDo("POST", global+"addresses", `{"name":"web"}`)
	w.MustDo("POST", region+"addresses", `{"name":"web"}`)
	w.Up(`
  - {kind: instance, name: web-1, machine-type: e2-small, subnet: shop}
  - {kind: dns-zone, name: shop, dns-name: shop.example.}
  - {kind: dns-record, dns-zone: shop, name: www.shop.example, type: A, rrdatas: [203.0.113.1]}`).Clean()

	top := kindtest.Load(t, "  []").Stack
	text, err := gcp.ImportSelection(t.Context(), w.Engine, top, gcp.Selection{TerraformState: state})
	require.NoError(t, err)
	ids, err := kindtest.Load(t, string(text)).Graph.Match("*")
	require.NoError(t, err)
	assert.ElementsMatch(t, []engine.ID{
		"network/shop", "subnet/shop", "router/shop", "nat/shop/out", "address/web", "instance/web-1",
		"dns-zone/shop", "dns-record/shop/www.shop.example/A",
	}, ids)
	assert.Contains(t, string(text), "global: true")
	assert.Contains(t, string(text), "has no kind for it: terraform_data (1)")
	assert.Contains(t, string(text), "not found in this project: google_compute_instance.web ("+kindtest.InZone+"instances/web-2)")
	assert.NotContains(t, string(text), "hunter2")
}

func TestBadSelections(t *testing.T) {
	for want, only := range map[string]gcp.Selection{
		"is cut off":            {TerraformState: []byte(`{"version":4,"resources":[{"hunter2`)},
		"is no state file":      {TerraformState: []byte{}},
		"it is encrypted":       {TerraformState: []byte(`{"encrypted_data":"hunter2"}`)},
		"no state of version 4": {TerraformState: []byte(`{"version":3,"modules":[]}`)},
		"is no name or glob":    {Names: []string{"web-["}},
	} {
		_, err := gcp.ImportSelection(t.Context(), engine.Engine{}, kindtest.Load(t, "  []").Stack, only)
		if assert.ErrorContains(t, err, want) {
			assert.NotContains(t, err.Error(), "hunter2")
		}
	}
}
