package main

import (
	"cmp"
	"context"
	"strings"

	"github.com/spf13/cobra"

	"salmon/engine"
	"salmon/nodes"
	"salmon/nodes/gcp"
)

func (a *app) importCommand() *cobra.Command {
	var kinds []string
	cmd := &cobra.Command{
		Use:   "import --project ID",
		Short: "Print a recipe for what exists",
		Long: `Print a recipe for what exists in a project. It only reads.

Metadata values, and what GKE or a managed group made, are left out. What it cannot express becomes a comment.`,
		Example: `  salmon import --project my-project --stack shop > salmon.yaml
  salmon import --project my-project --kind network,subnet,firewall-rule`,
		Args: atMost(0),
		RunE: func(*cobra.Command, []string) error { return a.printImport(kinds) },
	}
	f := cmd.Flags()
	f.Var(word(&a.project), "project", "the project's `id`")
	f.Var(word(&a.stack), "stack", "the stack's `name`; by default the project's")
	f.StringSliceVar(&kinds, "kind", nil, "only these `kinds`, separated by commas")
	_ = cmd.RegisterFlagCompletionFunc("kind", completeKinds)
	a.addEngineFlags(cmd)
	return cmd
}

func (a *app) printImport(kinds []string) error {
	if a.project == "" {
		return usagef("name the project with --project")
	}
	withoutDomain := a.project[strings.LastIndex(a.project, ":")+1:] // as in example.com:shop
	stack := nodes.Stack{Name: cmp.Or(a.stack, withoutDomain), Project: a.project}
	return a.readQuietly(a.reportOptions("import", stack.Name), func(ctx context.Context, e engine.Engine) error {
		a.noticeAtTerminal("reading the project")
		text, err := gcp.Import(ctx, e, stack, kinds)
		if err == nil {
			_, _ = a.stdout.Write(text)
		}
		return err
	})
}

func completeKinds(_ *cobra.Command, _ []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
	earlier := typed[:strings.LastIndex(typed, ",")+1]
	var choices []cobra.Completion
	for _, kind := range gcp.Kinds() {
		choices = append(choices, cobra.CompletionWithDesc(earlier+kind.Name, kind.Doc))
	}
	return startingWith(typed, choices), cobra.ShellCompDirectiveNoFileComp
}
