package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"salmon/internal/plural"
	"salmon/internal/printable"
	"salmon/report"
)

func (a *app) validateCommand() *cobra.Command {
	var o *recipeOptions
	cmd := &cobra.Command{
		Use:   "validate",
		Short: "Report every problem in a recipe, without running anything",
		Example: `  salmon validate
  salmon validate -f staging.yaml --var size=e2-small`,
		SuggestFor: []string{"lint"},
		Args:       atMost(0),
		RunE: func(*cobra.Command, []string) error {
			recipe, err := o.load()
			if err != nil {
				return err
			}
			if a.json {
				a.events = report.NewJSON(a.stdout, report.Options{
					Command: "validate", Stack: recipe.Stack.Name, Sandbox: inSandbox(),
				})
				return nil
			}
			fmt.Fprintf(a.stdout, "%s is valid: stack %s, %s\n",
				printable.Line(recipe.Files[0]), recipe.Stack.Name, plural.Nodes(len(recipe.Graph.Nodes())))
			return nil
		},
	}
	o = a.addRecipeFlags(cmd)
	a.addJSONFlag(cmd)
	return cmd
}
