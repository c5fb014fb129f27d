package main

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func took(seconds ...int) (samples []sample) {
	for _, n := range seconds {
		samples = append(samples, sample{usage: usage{wall: time.Duration(n) * time.Second}})
	}
	return samples
}

func TestMedian(t *testing.T) {
	wall := func(s sample) time.Duration { return s.wall }
	assert.Equal(t, 7*time.Second, median(took(7), wall))
	assert.Equal(t, 2*time.Second, median(took(90, 1, 2), wall))
	assert.Equal(t, 3*time.Second, median(took(4, 90, 1, 2), wall))
}

func TestEachFigureHasItsOwnMedian(t *testing.T) {
	of := series{row{check, 10}, salmon}
	all := results{of: {{maxLists: 1, requests: 20}, {maxLists: 2, requests: 30}, {maxLists: 3, requests: 10}}}
	got, measured := all.median(of)
	assert.True(t, measured)
	assert.Equal(t, sample{maxLists: 2, requests: 20}, got)

	_, measured = all.median(series{of.row, tofu})
	assert.False(t, measured)
}

func TestParseRows(t *testing.T) {
	rows, err := parseRows("check-10, up-down-2,serve-1000")
	require.NoError(t, err)
	assert.Equal(t, []row{{check, 10}, {upDown, 2}, {serve, 1000}}, rows)

	for _, bad := range []string{"", "check", "check-0", "up-100", "check-10,"} {
		_, err := parseRows(bad)
		assert.ErrorContains(t, err, "is no row", bad)
	}
}
