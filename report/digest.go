package report

import (
	"crypto/pbkdf2"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"sync"

	"salmon/engine"
)

// These are PBKDF2's rounds. A plan with many different digests has fewer for each, so that it stays quick to make.
const (
	maxRounds   = 600_000
	leastRounds = 20_000
	allRounds   = 10 * maxRounds
)

// A digester pins the values that a plan hides but does not treat as secrets. One of them may still be a secret, so a
// digest is salted and slow.
type digester struct {
	Salt   string `json:"salt"`
	Rounds int    `json:"rounds"`
	// sums holds the SHA-256 of each value, since copies share theirs.
	sums sync.Map
}

var (
	// salt serves all the plans of a process, so that digests can hold a func() string for each that has been made.
	salt    = rand.Text()
	digests sync.Map
)

func needsDigest(plan engine.Plan) bool {
	return len(plan.Pinned) > 0 && (len(plan.Pending) > 0 ||
		slices.ContainsFunc(plan.Steps, func(step engine.Step) bool { return !step.Bookkeeping && !step.Repeats }))
}

// newDigester returns nil if there is nothing to pin.
func newDigester(results []engine.Result) *digester {
	d, different := &digester{Salt: salt}, map[string]bool{}
	for _, r := range results {
		if needsDigest(r.Plan) {
			different[d.sumOf(r.Plan.Pinned)] = true
		}
	}
	if len(different) == 0 {
		return nil
	}
	d.Rounds = max(leastRounds, min(maxRounds, allRounds/len(different)))
	return d
}

func (d *digester) isSound() bool {
	return d == nil || d.Rounds >= leastRounds && d.Rounds <= maxRounds
}

// sumOf is only ever kept in memory.
func (d *digester) sumOf(values []string) string {
	all := sha256.New()
	for _, value := range values {
		sum, known := d.sums.Load(value)
		if !known {
			sum = sha256.Sum256([]byte(value))
			d.sums.Store(value, sum)
		}
		fmt.Fprintf(all, "%x", sum)
	}
	return string(all.Sum(nil))
}

// digest gives something that matches no saved digest, if the plan has no digests at all.
func (d *digester) digest(values []string) string {
	if d == nil {
		return "none"
	}
	sum := d.sumOf(values)
	compute, _ := digests.LoadOrStore(fmt.Sprint(d.Salt, d.Rounds, sum), sync.OnceValue(func() string {
		key, _ := pbkdf2.Key(sha256.New, sum, []byte(d.Salt), d.Rounds, 16) // it fails only for other lengths
		return hex.EncodeToString(key)
	}))
	return compute.(func() string)()
}
