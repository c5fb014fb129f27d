package main

import (
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"salmon/engine"
	"salmon/internal/decl"
	"salmon/report"
)

var graphFormats = map[string]func(io.Writer, *engine.Graph) error{
	"tree": report.Tree, "dot": report.DOT, "mermaid": report.Mermaid,
}

func (a *app) graphCommand() *cobra.Command {
	formats := slices.Sorted(maps.Keys(graphFormats))
	var format string
	var o *recipeOptions
	cmd := &cobra.Command{
		Use:   "graph [NODE...]",
		Short: "Show the nodes, and what each needs",
		Example: `  salmon graph
  salmon graph --format dot | dot -Tsvg > graph.svg`,
		SuggestFor: []string{"list", "ls", "tree"},
		RunE: func(_ *cobra.Command, named []string) error {
			format, err := decl.Choice(format, formats)
			if err != nil {
				return usagef("--format: %w", err)
			}
			recipe, err := o.loadSelection(engine.Up, named)
			if err != nil {
				return err
			}
			return graphFormats[format](a.stdout, recipe.Graph)
		},
	}
	o = a.addRecipeFlags(cmd)
	o.addSelectionFlags(cmd)
	cmd.Flags().StringVar(&format, "format", "tree", "one of "+strings.Join(formats, ", "))
	_ = cmd.RegisterFlagCompletionFunc("format", completeFrom(formats))
	return cmd
}
