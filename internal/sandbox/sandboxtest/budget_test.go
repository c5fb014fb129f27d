package sandboxtest

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

// A spender is a test whose failure is only noted.
type spender struct {
	testing.TB
	failed bool
}

func (s *spender) Error(...any) { s.failed = true }

func TestAPackageIsHeldToItsBudget(t *testing.T) {
	if _, ok := sequels(); !ok {
		t.Skip("there is no budget in this run")
	}
	t.Setenv("SALMON_BUDGET", "1")
	defer sandboxes.Store(sandboxes.Swap(0))
	defer runs.Store(runs.Swap(0))
	fails := func(spent int64) bool {
		test := &spender{}
		t.Run("spend", func(t *testing.T) {
			test.TB = t
			s := &Sandbox{t: test}
			s.holdToBudget()
			s.ran.Add(spent)
		})
		return test.failed
	}
	assert.False(t, fails(baseBudget))
	assert.False(t, fails(2*budgetPerSandbox), "what one test leaves, another may spend")
	assert.True(t, fails(budgetPerSandbox+1))
}
