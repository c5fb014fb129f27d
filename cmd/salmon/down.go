package main

import (
	"github.com/spf13/cobra"

	"salmon/engine"
)

func (a *app) downCommand() *cobra.Command {
	var o *passOptions
	cmd := &cobra.Command{
		Use:   "down [NODE...]",
		Short: "Delete what the recipe declares and the stack owns",
		Long: `Delete what the recipe declares and the stack owns, dependents first, and read again to verify it.

A NODE is an id or a glob, and takes along what needs it. It lists what it would delete, and asks.
The exit status is 0 only if every node is gone or meant to stay.`,
		Example: `  salmon down
  salmon down 'instance/web-*' --yes`,
		SuggestFor: []string{"destroy", "delete"},
		RunE: func(_ *cobra.Command, named []string) error {
			return o.passOverRecipe("down", engine.Down, named)
		},
	}
	o = a.addPassFlags(cmd)
	o.recipe.WithoutSecrets = true
	o.addDryRunFlag(cmd)
	o.addYesFlag(cmd)
	return cmd
}
