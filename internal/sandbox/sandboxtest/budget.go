package sandboxtest

import (
	"os"
	"sync/atomic"
)

// A package's tests may run gcloud baseBudget times, and budgetPerSandbox times more for each sandbox that they start.
// A run takes about a tenth of a second of CPU. A replayed read is free.
const baseBudget, budgetPerSandbox = 400, 30

var sandboxes, runs atomic.Int64

// holdToBudget logs what the test spent when it ends. Only make test sets the variable: other targets run more.
func (s *Sandbox) holdToBudget() {
	sandboxes.Add(1)
	s.t.Cleanup(func() {
		spent, budget := runs.Add(s.ran.Load()), baseBudget+budgetPerSandbox*sandboxes.Load()
		s.t.Logf("gcloud ran %d times, and %d reads were replayed; the package has spent %d of %d runs",
			s.ran.Load(), s.replayed.Load(), spent, budget)
		if _, replays := sequels(); replays && spent > budget && os.Getenv("SALMON_BUDGET") != "" {
			s.t.Error("this package runs gcloud too often: go test -v shows which tests spend the most")
		}
	})
}
