package main

import (
	"github.com/spf13/cobra"

	"salmon/internal/reference"
)

func (a *app) schemaCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "schema",
		Short: "Print a JSON Schema of recipes, for completion in editors",
		Example: `  salmon schema > salmon.schema.json
  # and, as the recipe's first line:
  # yaml-language-server: $schema=salmon.schema.json`,
		Args: atMost(0),
		Run:  func(*cobra.Command, []string) { _, _ = a.stdout.Write(reference.Schema()) },
	}
}
