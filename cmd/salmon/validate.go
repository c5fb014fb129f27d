package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"salmon/internal/printable"
	"salmon/report"
)

func (a *app) validateCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "validate",
		Short: "Say all that is wrong with a recipe, without running anything",
		Example: `  salmon validate
  salmon validate -f staging.yaml --var size=e2-small`,
		SuggestFor: []string{"lint"},
		Args:       atMost(0),
		RunE: func(*cobra.Command, []string) error {
			recipe, err := a.load()
			if err != nil {
				return err
			}
			if a.json {
				a.events = report.NewJSON(a.stdout, a.reportOptions("validate", recipe.Stack.Name))
				return nil
			}
			size := fmt.Sprintf("%d nodes", len(recipe.Graph.Nodes()))
			if size == "1 nodes" {
				size = "1 node"
			}
			fmt.Fprintf(a.stdout, "%s is valid: stack %s, %s\n", printable.Line(recipe.Files[0]), printable.Line(recipe.Stack.Name), size)
			return nil
		},
	}
	a.addRecipeFlags(cmd)
	a.addJSONFlag(cmd)
	return cmd
}
