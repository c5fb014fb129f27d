package run_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"salmon/engine"
	"salmon/internal/sandbox"
	"salmon/nodes/gcp/internal/kindtest"
)

func TestAnEmptyLastArgumentArrives(t *testing.T) {
	w := kindtest.NewWorld(t)
	w.Up(`
  - {kind: run-service, name: api, image: app, args: [--prefix, ""]}`).Good()
	assert.Equal(t, `["--prefix",""]`, w.MustGet(stored).Get("spec.template.spec.containers.0.args").Raw)
}

func TestADeployThatFailsRightAfterItsAccountIsMadeIsTriedAgain(t *testing.T) {
	w := kindtest.NewWorld(t)
	w.Engine.Lag = engine.DefaultLag
	w.MustAddFault(sandbox.Fault{Match: "/services", Operation: "crash", Message: "New words.", Times: 1})
	o := w.Up(`
  - {kind: service-account, name: runner-one}
  - {kind: run-service, name: api, image: app, service-account: runner-one}`).Good()
	assert.Equal(t, []string{"deploy", "update"}, kindtest.ActionsOf(o.Of("run-service/api").Ran))
}
