package main

import (
	"cmp"
	"slices"
	"time"
)

type tool string

const (
	salmon tool = "salmon"
	plain  tool = "plain" // salmon, with a new gcloud for each call
	tofu   tool = "tofu"
	floor  tool = "floor"
)

var allTools = []tool{salmon, plain, tofu, floor}

const megabyte = 1_000_000

// usage is what a tool and all that it started cost.
type usage struct {
	wall, cpu time.Duration
	memory    int64 // the peak, in bytes
}

// A sample is one run of one tool.
type sample struct {
	usage
	requests int
	maxLists int // of any one kind
}

type series struct {
	row
	tool tool
}

type results map[series][]sample

// median takes each figure on its own, and reports whether the series was measured.
func (all results) median(of series) (sample, bool) {
	samples := all[of]
	if len(samples) == 0 {
		return sample{}, false
	}
	return sample{
		usage: usage{
			wall:   median(samples, func(s sample) time.Duration { return s.wall }),
			cpu:    median(samples, func(s sample) time.Duration { return s.cpu }),
			memory: median(samples, func(s sample) int64 { return s.memory }),
		},
		requests: median(samples, func(s sample) int { return s.requests }),
		maxLists: median(samples, func(s sample) int { return s.maxLists }),
	}, true
}

func median[N ~int | ~int64](samples []sample, figure func(sample) N) N {
	sorted := slices.SortedFunc(slices.Values(samples), func(a, b sample) int {
		return cmp.Compare(figure(a), figure(b))
	})
	return (figure(sorted[(len(sorted)-1)/2]) + figure(sorted[len(sorted)/2])) / 2
}
