package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"salmon/recipes"
)

// apisUsed returns the APIs that the stacks turn on.
func (t *trial) apisUsed() ([]string, error) {
	used := map[string]bool{}
	for _, s := range stacks {
		recipe, err := recipes.Parse(s.name, []byte(t.recipeOf(s)), recipes.Options{})
		if err != nil {
			return nil, fmt.Errorf("check the project and the zone: %w", err)
		}
		for _, node := range recipe.Graph.Nodes() {
			if api, is := strings.CutPrefix(string(node.Meta().ID), "service/"); is {
				used[api] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(used)), nil
}

func (t *trial) apisOn(title string) ([]string, error) {
	err := t.runGcloud(title, "services", "list", "--enabled", "--format=value(config.name)")
	return strings.Fields(t.printed.String()), err
}

func without(all, some []string) []string {
	return slices.DeleteFunc(slices.Clone(all), func(one string) bool { return slices.Contains(some, one) })
}

// restoreAPIs turns off those of the stacks' APIs that were off. Others are only named: a teammate may have wanted them.
func (t *trial) restoreAPIs(before, used []string) error {
	now, err := t.apisOn("the APIs that are on now")
	if err != nil {
		return err
	}
	added := without(now, before)
	others := without(added, used)
	if ours := without(added, others); len(ours) > 0 {
		// Without --force, GCP refuses for an API that has had calls in the last month.
		if err := t.runGcloud("turning them off again", slices.Concat([]string{"services", "disable", "--force"},
			ours)...); err != nil {
			return fmt.Errorf("%w; these APIs may still be on: %s", err, strings.Join(ours, ", "))
		}
	}
	if len(others) > 0 {
		t.note("These APIs came on beside the trial's own, and were left alone: %s.", strings.Join(others, ", "))
	}
	return nil
}
