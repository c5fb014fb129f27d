package compute_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"salmon/engine"
	"salmon/nodes/gcp/internal/kindtest"
)

// The captured instances were last started at midnight UTC, on a Tuesday.
func TestRunningHours(t *testing.T) {
	const office, long = "running-hours: 'Mon-Fri 08:00-19:00 UTC'", limit + ", running-hours: '00:00-20:00 UTC'"
	ok, missing, differs := engine.OK, engine.Missing, engine.Differs
	for _, c := range []instanceCase{
		{about: "runs within them", name: "web", keys: office, hours: 8, verdict: ok},
		{about: "is started within them", name: "web", keys: office, live: terminated, hours: 8, verdict: differs,
			reasons: "power-differs", steps: "start"},
		{about: "is stopped outside them", name: "web", keys: office, hours: 19, verdict: differs,
			reasons: "power-differs", steps: "stop"},
		{about: "rests on a Saturday", name: "web", keys: office, live: terminated, hours: 4*24 + 12, verdict: ok},
		{about: "is created and stopped outside them", name: "new", keys: office, hours: 3, verdict: missing,
			reasons: "absent", steps: "create stop"},
		{about: "its limit wins", name: "limited", keys: long, live: terminated, hours: 9, verdict: ok,
			reasons: "run-limit-expired", says: "when its running-hours next begin"},
		{about: "until the next span", name: "limited", keys: long, live: terminated, hours: 24, verdict: differs,
			reasons: "power-differs", steps: "start"},
	} {
		c.run(t, engine.Up)
	}

	evening := instanceCase{name: "web", keys: office, hours: 20}.plan(t, engine.Up)
	assert.True(t, evening.Scheduled && evening.Off, "neither a window nor a probe holds back the stop")
	assert.Equal(t, midnight.Add(32*time.Hour), evening.RecheckAt)
	resized := instanceCase{name: "web", keys: office + ", " + resize, hours: 12}.plan(t, engine.Up)
	assert.False(t, resized.Scheduled)
	assert.Equal(t, midnight.Add(8*time.Hour),
		instanceCase{name: "limited", keys: long, hours: 1}.plan(t, engine.Up).RecheckAt.UTC())

	_, err := kindtest.TryLoad("  - {kind: instance, name: a, machine-type: e2-small, power: any, " + office + "}")
	assert.ErrorContains(t, err, "power and running-hours exclude each other")
}
