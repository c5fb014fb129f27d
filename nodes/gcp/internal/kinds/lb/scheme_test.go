package lb_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"salmon/nodes/gcp/internal/kindtest"
)

func TestOnlyAGlobalClassicRuleMayLeadToAManagedService(t *testing.T) {
	load := func(service, rule string) error {
		_, err := kindtest.TryLoad(`
  - {kind: backend-service, name: web, load-balancing-scheme: ` + service + `}
  - {kind: url-map, name: web, default-service: web}
  - {kind: target-http-proxy, name: web, url-map: web}
  - {kind: forwarding-rule, name: web, global: true, target-http-proxy: web, ports: 80,
     load-balancing-scheme: ` + rule + "}")
		return err
	}
	assert.NoError(t, load("EXTERNAL_MANAGED", "EXTERNAL"))
	assert.ErrorContains(t, load("EXTERNAL", "EXTERNAL_MANAGED"), "give both the same")
}
