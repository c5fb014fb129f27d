package gcp_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"salmon/engine"
	"salmon/nodes/gcp"
	"salmon/nodes/gcp/internal/kindtest"
)

func TestTheMaskOfAnIPv6RuleIsIgnored(t *testing.T) {
	const ip = "2600:1900:4000:1:8000:0:0:0"
	plan := kindtest.Replies{
		"compute addresses list": `[{"selfLink":"` + kindtest.InRegion + `addresses/six","address":"` + ip + `"}]`,
		"compute forwarding-rules list": `[{"selfLink":"` + kindtest.InRegion + `forwardingRules/six","IPAddress":"` +
			ip + `/96","target":"` + kindtest.InRegion + `targetPools/six","IPProtocol":"TCP"}]`,
	}.OrEmpty().Plan(t, "  - {kind: forwarding-rule, name: six, target-pool: six, address: six}", engine.Snapshot{})
	assert.Equal(t, engine.OK, plan.Verdict, plan.Message)
	assert.Equal(t, ip, plan.Outputs["ip"])
}

func TestARouteIsImportedWithOneHop(t *testing.T) {
	e := engine.Engine{Backends: kindtest.BackendsOf(kindtest.Replies{"compute routes list": `[{"selfLink":"` +
		kindtest.InGlobal + `routes/out","network":"` + kindtest.InGlobal + `networks/shop","destRange":"0.0.0.0/0",
		"nextHopIp":"10.0.0.9","nextHopIlb":"` + kindtest.InRegion + `forwardingRules/out"}]`})}
	text, err := gcp.Import(t.Context(), e, kindtest.Load(t, "  []").Stack, []string{"route"})
	require.NoError(t, err)
	assert.Len(t, kindtest.Load(t, string(text)).Graph.Nodes(), 1)
	assert.NotContains(t, string(text), "10.0.0.9")
}

func TestTheRootZoneAndAReverseZoneWithASlash(t *testing.T) {
	w := kindtest.NewWorld(t)
	const recipe = `
  - {kind: dns-zone, name: all, dns-name: ., visibility: private}
  - {kind: dns-zone, name: part, dns-name: 0/25.2.0.192.in-addr.arpa}
  - {kind: dns-record, name: db.internal, dns-zone: all, type: A, rrdatas: [10.0.0.2]}
  - {kind: dns-record, name: 5.0/25.2.0.192.in-addr.arpa, dns-zone: part, type: PTR, rrdatas: [mail.example.com.]}
`
	w.Up(recipe).Clean()
	w.Down(recipe).Clean()
	assert.Empty(t, w.Resources())
}
