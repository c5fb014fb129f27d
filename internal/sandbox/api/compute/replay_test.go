package compute_test

import (
	"testing"

	"salmon/internal/sandbox"
	"salmon/internal/sandbox/apitest"
)

func TestRecordingsReplay(t *testing.T) {
	for _, recording := range []apitest.Recording{
		{Name: "address", Ignore: `address$`},
		{Name: "subnet", Ignore: `^state$`}, // Its reference gives a state only to proxy-only subnets.
		{Name: "firewall-rule"},
		{Name: "nat", Ignore: `effectiveTcp`},
	} {
		t.Run(recording.Name, func(t *testing.T) {
			apitest.New(t, apitest.Compute, sandbox.Options{}).Replay(recording)
		})
	}
}
