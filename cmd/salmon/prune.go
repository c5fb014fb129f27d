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
	var o *passOptions
	cmd := &cobra.Command{
		Use:   "prune [NODE...]",
		Short: "Delete what the stack owns and the recipe no longer declares",
		Long: `Delete what the stack owns and the recipe no longer declares, dependents first.

It lists what goes, and asks. If a read fails it deletes nothing.
It spares what was declared as kept or protected, and what anything that stays uses.
It deletes an address, a NAT, a group's member or a binding only if a NODE names it.`,
		Example: `  salmon prune --dry-run
  salmon prune --everywhere
  salmon prune address/old --yes`,
		SuggestFor: []string{"gc", "clean"},
		RunE:       func(_ *cobra.Command, named []string) error { return o.prune(named, everywhere) },
	}
	o = a.addPassFlags(cmd)
	o.recipe.WithoutSecrets = true
	o.addDryRunFlag(cmd)
	o.addYesFlag(cmd)
	cmd.Flags().BoolVar(&everywhere, "everywhere", false,
		"delete in all locations of the recipe's projects, not only in the recipe's")
	cmd.ValidArgsFunction = cobra.NoFileCompletions // its nodes are those that the recipe lacks
	return cmd
}

func (o *passOptions) prune(named []string, everywhere bool) error {
	recipe, err := o.recipe.load()
	if err != nil {
		return err
	}
	var leftovers *engine.Graph
	err = o.readQuietly(o.reportOptions("prune", recipe.Stack.Name),
		func(ctx context.Context, e engine.Engine) (err error) {
			o.noticeAtTerminal("looking for what the stack owns")
			leftovers, err = gcp.Leftovers(ctx, e, recipe.Graph, recipe.Stack, everywhere)
			return err
		})
	if err != nil {
		return err
	}
	if leftovers, err = leftovers.Select(engine.Down, named, o.recipe.exclude); err != nil {
		return fmt.Errorf("among what has left the recipe, %w", err)
	}
	if len(named) > 0 {
		o.permissions = append(o.permissions, decl.Named)
	}
	return o.runPass(pass{"prune", recipe.Stack.Name, engine.Down, leftovers, named})
}
