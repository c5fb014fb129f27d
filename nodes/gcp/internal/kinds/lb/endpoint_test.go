package lb_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"

	"salmon/engine"
	"salmon/internal/sandbox"
	"salmon/nodes/gcp/internal/kindtest"
)

func TestAStackWhoseEndpointIsRejected(t *testing.T) {
	w := kindtest.NewWorld(t)
	const recipe = `
  - {kind: forwarding-rule, name: db, network: default, address: db,
     target-service-attachment: projects/p/regions/europe-west1/serviceAttachments/db}
  - {kind: instance, name: vm, machine-type: e2-small, metadata: {db: "${{ forwarding-rule/db.ip }}"}}
`
	w.MustDo("POST", kindtest.InRegion+"addresses",
		`{"name":"db","addressType":"INTERNAL","subnetwork":"`+kindtest.InRegion+`subnetworks/default"}`)
	w.OnWrite(func(r sandbox.Request) {
		if r.Method == http.MethodPost {
			w.MustPatch(kindtest.InRegion+"forwardingRules/db", `{"pscConnectionStatus":"REJECTED"}`)
		}
	})
	o := w.Up(recipe).Is("forwarding-rule/db", engine.Refused, "psc-rejected")
	assert.Equal(t, engine.Blocked, o.Of("instance/vm").Outcome)
	assert.Equal(t, []string{"delete db"}, w.Down(recipe).Clean().Actions(), "of a stack that is half built")
}

func TestEndpointStates(t *testing.T) {
	const recipe = "  - {kind: forwarding-rule, name: db, address: 10.0.0.5, target-service-attachment: " +
		"projects/p/regions/europe-west1/serviceAttachments/db}"
	for status, want := range map[string][2]engine.Verdict{
		"ACCEPTED": {engine.OK, engine.Differs}, "PENDING": {engine.Settling, engine.Differs},
		"REJECTED": {engine.Refused, engine.Differs},
		"CLOSED":   {engine.Refused, engine.Differs}, "NEEDS_ATTENTION": {engine.Refused, engine.Differs},
		"NEW": {engine.Unknown, engine.Unknown},
	} {
		r := kindtest.Replies{"compute forwarding-rules list": `[{"selfLink":"` + kindtest.InRegion +
			`forwardingRules/db","IPAddress":"10.0.0.5","description":"[salmon-stack=shop]",
			"target":"projects/p/regions/europe-west1/serviceAttachments/db","pscConnectionStatus":"` + status + `"}]`}
		assert.Equal(t, want[0], r.Plan(t, recipe, engine.Snapshot{}).Verdict, status)
		assert.Equal(t, want[1], r.Plan(t, recipe, engine.Snapshot{Goal: engine.Down}).Verdict, status)
	}
}
