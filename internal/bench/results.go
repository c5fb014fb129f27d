package main

import (
	"cmp"
	"slices"
	"time"
)

type tool string

const (
	salmon      tool = "salmon"
	tofu        tool = "OpenTofu"
	floor       tool = "floor"
	strictFloor tool = "strict floor"
)

const megabyte = 1_000_000

// usage is what some processes cost. "Own" leaves out the processes that they started.
type usage struct {
	wall, cpu, ownCPU     time.Duration
	treeMemory, ownMemory int64 // peaks, in bytes
}

// A sample is one run of one tool.
type sample struct {
	usage
	processes int // starts of gcloud or of the provider
	requests  int
	mostLists int // of any one kind
}

type series struct {
	row
	tool tool
}

type results map[series][]sample

// median takes each figure on its own, and reports whether the series was measured.
func (r results) median(of series) (sample, bool) {
	samples := r[of]
	if len(samples) == 0 {
		return sample{}, false
	}
	return sample{
		usage: usage{
			wall:       median(samples, func(s sample) time.Duration { return s.wall }),
			cpu:        median(samples, func(s sample) time.Duration { return s.cpu }),
			ownCPU:     median(samples, func(s sample) time.Duration { return s.ownCPU }),
			treeMemory: median(samples, func(s sample) int64 { return s.treeMemory }),
			ownMemory:  median(samples, func(s sample) int64 { return s.ownMemory }),
		},
		processes: median(samples, func(s sample) int { return s.processes }),
		requests:  median(samples, func(s sample) int { return s.requests }),
		mostLists: median(samples, func(s sample) int { return s.mostLists }),
	}, true
}

func median[N ~int | ~int64](samples []sample, figure func(sample) N) N {
	sorted := slices.SortedFunc(slices.Values(samples), func(a, b sample) int { return cmp.Compare(figure(a), figure(b)) })
	return (figure(sorted[(len(sorted)-1)/2]) + figure(sorted[len(sorted)/2])) / 2
}
