package sql

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"

	"salmon/internal/sandbox/core"
)

// tiers are the machines that have names. A custom one is in no list.
var tiers = func() []string {
	all := []string{"db-f1-micro", "db-g1-small", "db-n1-standard-1"}
	for _, cpus := range []int{2, 4, 8, 16, 32, 48, 64, 80, 96, 128} {
		families := []string{"perf-optimized-N", "memory-optimized-N", "c4a-highmem", "n1-standard", "n1-highmem"}
		if cpus == 48 || cpus == 80 || cpus == 128 {
			families = families[:1]
		}
		for _, family := range families {
			all = append(all, fmt.Sprintf("db-%s-%d", family, cpus))
		}
	}
	return all
}()

var customTier = regexp.MustCompile(`^db-custom-(\d{1,2})-(\d{4,6})$`)

func isTier(name string) bool {
	parts := customTier.FindStringSubmatch(name)
	if parts == nil {
		return slices.Contains(tiers, name)
	}
	cpus, _ := strconv.Atoi(parts[1]) // The pattern has checked both.
	megabytes, _ := strconv.Atoi(parts[2])
	return (cpus == 1 || cpus%2 == 0) && megabytes%256 == 0 && megabytes >= max(3840, 922*cpus) &&
		megabytes <= 6656*cpus
}

func listTiers(*core.Request) (any, error) {
	type tier struct {
		Kind    string   `json:"kind"`
		Name    string   `json:"tier"`
		Regions []string `json:"region"`
	}
	var regions []string
	for _, region := range core.Regions {
		regions = append(regions, region.Name)
	}
	list := childList[tier]{Kind: "sql#tiersList"}
	for _, name := range tiers {
		list.Items = append(list.Items, &tier{"sql#tier", name, regions})
	}
	return list, nil
}
