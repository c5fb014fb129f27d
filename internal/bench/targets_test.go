package main

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func verdicts(all results) map[string]int {
	counts := map[string]int{}
	for _, t := range targets {
		_, verdict := t.judge(all)
		counts[verdict]++
	}
	return counts
}

// atTheLimits just meets every target, or with a slip of 1 just misses every one.
func atTheLimits(slip int) results {
	small, large := took(2300+slip), took(2500+slip)
	small[0].ownCPU = time.Second
	large[0].ownCPU = time.Duration(12+slip) * time.Second
	large[0].ownMemory = int64(199+slip) * megabyte
	return results{
		{row{check, 10}, salmon}:    took(2300 + slip),
		{row{check, 10}, floor}:     took(2000),
		{row{check, 100}, salmon}:   took(2300 + slip),
		{row{check, 100}, floor}:    took(2000),
		{row{check, 100}, tofu}:     took(2301),
		{row{check, 1000}, salmon}:  small,
		{row{check, 1000}, floor}:   took(2000),
		{row{check, 1000}, tofu}:    took(8 * 2300),
		{row{check, 10000}, salmon}: large,
		{row{check, 10000}, floor}:  took(2000),
		{row{serve, 1000}, salmon}:  {{mostLists: 1}, {mostLists: 1 + slip}, {mostLists: 1}},
		{row{up, 100}, salmon}:      took(100 + slip),
		{row{up, 100}, tofu}:        took(300),
		{row{down, 100}, salmon}:    took(100 + slip),
		{row{down, 100}, tofu}:      took(100),
	}
}

func TestTargets(t *testing.T) {
	assert.Equal(t, map[string]int{"met": len(targets)}, verdicts(atTheLimits(0)))
	assert.Equal(t, map[string]int{"**missed**": len(targets)}, verdicts(atTheLimits(1)))
	assert.Equal(t, map[string]int{"not run": len(targets)}, verdicts(results{}))
}

func TestARatioNeedsBothSides(t *testing.T) {
	assert.Equal(t, map[string]int{"not run": len(targets)}, verdicts(results{{row{up, 100}, salmon}: took(1)}))
}

func TestListsAreCountedByKind(t *testing.T) {
	assert.Equal(t, 1, mostListsOfAKind(bareLists))
	assert.Equal(t, 2, mostListsOfAKind(append([]start{bareList("compute instances list --zones=us-east1-b")}, bareLists...)))
}
