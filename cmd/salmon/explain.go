package main

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"salmon/internal/decl"
	"salmon/internal/reference"
	"salmon/recipes"
)

func (a *app) explainCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "explain [KIND[.KEY]]",
		Short: "Describe the kinds, their keys and how each key changes",
		Example: `  salmon explain
  salmon explain instance
  salmon explain instance.max-run-duration`,
		SuggestFor:        []string{"kinds", "describe", "docs"},
		Args:              atMost(1),
		ValidArgsFunction: completeFirst(topics),
		RunE: func(_ *cobra.Command, args []string) error {
			return reference.Explain(a.stdout, append(args, "")[0])
		},
	}
}

// topics offers a kind's keys only once its dot has been typed.
func topics(typed string) (choices []cobra.Completion) {
	for _, kind := range recipes.Kinds() {
		if !strings.HasPrefix(typed, kind.Name+".") {
			choices = append(choices, cobra.CompletionWithDesc(kind.Name, kind.Doc))
			continue
		}
		for _, key := range slices.Concat(kind.Keys, decl.CommonKeys) {
			choices = append(choices, cobra.CompletionWithDesc(kind.Name+"."+key.Name, key.Doc))
		}
	}
	return choices
}
