package lb_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"salmon/engine"
	"salmon/nodes/gcp/internal/kindtest"
)

func TestHTTPSSite(t *testing.T) {
	w := kindtest.NewWorld(t)
	recipe := kindtest.Ready(t, "https-site")
	w.Up(recipe).Clean().Is("ssl-certificate/shop", engine.OK, "provisioning")
	ip := w.MustGet(kindtest.InGlobal + "forwardingRules/shop").Get("IPAddress").Str
	assert.Equal(t, ip,
		w.MustGet("projects/demo-project/managedZones/shop/rrsets/www.example.com./A").Get("rrdatas.0").Str)

	// The service is pointed to another group before the old one is pruned.
	renamed := strings.NewReplacer(
		"managed-instance-group\n    name: ${{ stack }}", "managed-instance-group\n    name: next",
		"instance-group: ${{ stack }}", "instance-group: next").Replace(recipe)
	assert.Equal(t, []string{"create next", "set-named-ports next", "add-backend shop", "remove-backend shop"},
		w.Up(renamed).Clean().Actions())
	assert.Equal(t, []string{"delete shop"}, w.Prune(renamed, false).Clean().Actions())

	w.Down(renamed).Clean()
	assert.Empty(t, w.Resources())
}

func TestInternalBalancer(t *testing.T) {
	w := kindtest.NewWorld(t)
	recipe := kindtest.Ready(t, "internal-lb")
	w.Up(recipe).Clean()
	assert.Contains(t, w.MustGet(kindtest.InRegion+"backendServices/shop").Get("backends.0.group").Str,
		kindtest.InRegion+"instanceGroups/shop")
	w.Down(recipe).Clean()
	assert.Empty(t, w.Resources())
}
