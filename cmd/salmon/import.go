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

type importOptions struct {
	*engineOptions
	project, stack string
	kinds          []string
}

func (a *app) importCommand() *cobra.Command {
	var o importOptions
	cmd := &cobra.Command{
		Use:   "import --project ID",
		Short: "Print a recipe for what exists",
		Long: `Print a recipe for what exists in a project. It only reads.

Metadata values, and what GKE or a managed group made, are left out. What it cannot express becomes a comment.`,
		Example: `  salmon import --project my-project --stack shop > salmon.yaml
  salmon import --project my-project --kind network,subnet,firewall-rule`,
		Args: atMost(0),
		RunE: func(*cobra.Command, []string) error { return o.printImport() },
	}
	f := cmd.Flags()
	f.Var(word(&o.project), "project", "the project's `id`")
	f.Var(word(&o.stack), "stack", "the stack's `name`; by default the project's")
	f.StringSliceVar(&o.kinds, "kind", nil, "only these `kinds`, separated by commas")
	_ = cmd.RegisterFlagCompletionFunc("kind", completeKinds)
	o.engineOptions = a.addEngineFlags(cmd)
	return cmd
}

func (o *importOptions) printImport() error {
	if o.project == "" {
		return usagef("name the project with --project")
	}
	withoutDomain := o.project[strings.LastIndex(o.project, ":")+1:] // as in example.com:shop
	stack := nodes.Stack{Name: cmp.Or(o.stack, withoutDomain), Project: o.project}
	return o.readQuietly(o.reportOptions("import", stack.Name), func(ctx context.Context, e engine.Engine) error {
		o.noticeAtTerminal("reading the project")
		text, err := gcp.Import(ctx, e, stack, o.kinds)
		if err == nil {
			_, _ = o.stdout.Write(text)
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
