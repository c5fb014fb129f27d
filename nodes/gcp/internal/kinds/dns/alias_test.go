package dns_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"salmon/nodes/gcp/internal/kindtest"
)

func TestAnAliasRecordGoesUpAndDown(t *testing.T) {
	const recipe = "  - {kind: dns-zone, name: site, dns-name: example.com}\n" +
		"  - {kind: dns-record, name: example.com, dns-zone: site, type: ALIAS, rrdatas: "
	w := kindtest.NewWorld(t)
	w.Up(recipe + "[a.example.net]}").Good()
	assert.Equal(t, []string{"update example.com."}, w.Up(recipe+"[b.example.net]}").Good().Actions())
	w.Down(recipe + "[b.example.net]}").Good()
}
