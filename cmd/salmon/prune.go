package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"salmon/engine"
	"salmon/internal/decl"
	"salmon/nodes/gcp"
)

func (a *app) pruneCommand() *cobra.Command {
	var everywhere bool
	cmd := &cobra.Command{
		Use:   "prune [NODE...]",
		Short: "Delete what the stack owns and the recipe no longer declares",
		Long: `Delete what the stack owns and the recipe no longer declares, dependents first.

It lists what goes, and asks. If any read fails it deletes nothing.
It spares what was declared as kept or protected, and deletes an address only if a NODE names it.`,
		Example: `  salmon prune --dry-run
  salmon prune --everywhere
  salmon prune address/old --yes`,
		SuggestFor: []string{"gc", "clean"},
		RunE:       func(_ *cobra.Command, named []string) error { return a.prune(named, everywhere) },
	}
	a.addPassFlags(cmd)
	a.addDryRunFlag(cmd)
	a.addYesFlag(cmd)
	cmd.Flags().BoolVar(&everywhere, "everywhere", false, "look in all locations of the recipe's projects, not only in the recipe's")
	cmd.ValidArgsFunction = cobra.NoFileCompletions // its nodes are those that the recipe lacks
	return cmd
}

func (a *app) prune(named []string, everywhere bool) error {
	recipe, err := a.load()
	if err != nil {
		return err
	}
	var leftovers *engine.Graph
	err = a.readQuietly(a.reportOptions("prune", recipe.Stack.Name), func(ctx context.Context, e engine.Engine) (err error) {
		a.noticeAtTerminal("looking for what the stack owns")
		leftovers, err = gcp.Leftovers(ctx, e, recipe.Graph, recipe.Stack, everywhere)
		return err
	})
	if err != nil {
		return err
	}
	if leftovers, err = leftovers.Select(engine.Down, named, a.exclude); err != nil {
		return fmt.Errorf("among what has left the recipe, %w", err)
	}
	if len(named) > 0 {
		a.permissions = append(a.permissions, decl.Named)
	}
	return a.runPass(pass{"prune", recipe.Stack.Name, engine.Down, leftovers, named})
}
