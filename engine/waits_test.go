package engine_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"salmon/engine"
)

// A waiter starts only once the thing "green" is good.
type waiter struct{ *thing }

func (n waiter) Plan(s engine.Snapshot) engine.Plan {
	plan := n.thing.Plan(s)
	if last := len(plan.Steps) - 1; last >= 0 && s.Listing(n.list()).Items["green"] != good {
		plan.Steps[last].WaitsFor = "green to be good"
	}
	return plan
}

func TestAStepThatWaits(t *testing.T) {
	g, err := engine.NewGraph(waiter{node("a")})
	require.NoError(t, err)
	for name, after := range map[string]time.Duration{
		"runs at once": 1500 * time.Millisecond, "runs later": time.Minute,
	} {
		bubble(t, name, func(t *testing.T) {
			w := newWorld(map[string]string{"a": halfway})
			time.AfterFunc(after, func() { w.set("green", good) })
			began := time.Now()
			assert.Equal(t, ends{"a": "ok changed"}, endings(w.engine().Up(t.Context(), g)))
			assert.Equal(t, []string{"fix a", "start a"}, w.log())
			assert.Greater(t, time.Since(began), after)
		})
	}
	bubble(t, "never runs", func(t *testing.T) {
		w := newWorld(map[string]string{"a": halfway})
		results := w.engine().Up(t.Context(), g)
		assert.Equal(t, ends{"a": "differs failed"}, endings(results))
		assert.Contains(t, results[0].Plan.Message, "it waits for green to be good")
		assert.Equal(t, []string{"fix a"}, w.log())
	})
}
