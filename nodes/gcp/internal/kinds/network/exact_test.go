package network_test

import (
	"testing"

	"salmon/engine"
	"salmon/nodes/gcp/internal/kindtest"
)

func TestExactLeavesTheGoogleAccessThatGKETurnsOn(t *testing.T) {
	const (
		subnet = "  - {kind: subnet, name: shop, network: shop, range: 10.0.0.0/24, exact: true, ignore: secondary-ranges}"
		list   = "compute networks subnets list"
	)
	r := kindtest.CapturedReplies(t).OrEmpty()
	r[list] = kindtest.Patched(t, r[list], "shop", `{"privateIpGoogleAccess":true}`)
	withCluster := func(private string) engine.Plan {
		r["container clusters list"] = `[{"name":"prod","location":"europe-west1","networkConfig":{"subnetwork":"` +
			kindtest.InRegion + `subnetworks/shop","defaultEnablePrivateNodes":` + private + `}}]`
		return r.Plan(t, subnet, engine.Snapshot{})
	}
	kindtest.RequirePlan(t, withCluster("true"), engine.OK, "", "", "")
	kindtest.RequirePlan(t, withCluster("false"), engine.Differs, "enable-private-ip-google-access-differs", "update",
		"--no-enable-private-ip-google-access")
}
