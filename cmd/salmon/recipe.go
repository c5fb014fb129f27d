package main

import (
	"fmt"
	"io"
	"os"
	"strings"

	"salmon/engine"
	"salmon/recipes"
)

const standardStream = "-"

func (a *app) load() (*recipes.Recipe, error) {
	options := recipes.Options{
		Vars: map[string]string{}, LookupEnv: os.LookupEnv,
		Stack: a.stack, Project: a.project, Region: a.region, Zone: a.zone,
	}
	for _, assignment := range a.vars {
		name, value, ok := strings.Cut(assignment, "=")
		if !ok || name == "" {
			return nil, usagef("--var: write NAME=VALUE") // what was typed may be a secret
		}
		options.Vars[name] = value
	}
	if a.file != standardStream {
		return recipes.Load(a.file, options)
	}
	if a.pipedRecipe == nil {
		const moreThanAnyRecipe = 64 << 20
		var err error
		if a.pipedRecipe, err = io.ReadAll(io.LimitReader(a.stdin, moreThanAnyRecipe)); err != nil {
			return nil, fmt.Errorf("reading the recipe from standard input: %w", err)
		}
	}
	return recipes.Parse("<stdin>", a.pipedRecipe, options)
}

// loadSelection returns the recipe with the named nodes selected in its graph.
func (a *app) loadSelection(goal engine.Goal, named []string) (*recipes.Recipe, error) {
	recipe, err := a.load()
	if err != nil {
		return nil, err
	}
	recipe.Graph, err = recipe.Graph.Select(goal, named, a.exclude)
	return recipe, err
}
