package main

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"salmon/internal/printable"
	"salmon/recipes"
)

func (a *app) initCommand() *cobra.Command {
	var list strings.Builder
	var names []cobra.Completion
	for _, ready := range recipes.ReadyRecipes() {
		fmt.Fprintf(&list, "\n  %-17s%s", ready.Name, ready.Summary)
		names = append(names, cobra.CompletionWithDesc(ready.Name, ready.Summary))
	}
	cmd := &cobra.Command{
		Use:   "init [RECIPE] --project ID",
		Short: "Write a ready recipe to start from",
		Long:  "Write a ready recipe to start from; web, unless you name another. It never overwrites a file.\n" + list.String(),
		Example: `  salmon init --project my-project
  salmon init dev-box --project my-project --stack ada`,
		Args:              atMost(1),
		ValidArgsFunction: completeFirst(func(string) []cobra.Completion { return names }),
		RunE:              func(_ *cobra.Command, args []string) error { return a.writeReadyRecipe(append(args, "web")[0]) },
	}
	f := cmd.Flags()
	f.StringVarP(&a.file, "file", "f", defaultRecipe, "the `path` to write; - is standard output")
	f.Var(word(&a.project), "project", "the project's `id`; in the sandbox any will do")
	f.Var(word(&a.stack), "stack", "the stack's `name`; by default the recipe's, with a random ending")
	return cmd
}

func (a *app) writeReadyRecipe(name string) error {
	if a.project == "" {
		return usagef("name the project with --project; for the sandbox any id will do, such as demo-project")
	}
	if a.stack == "" {
		// Two people who start from one recipe in one project must not own each other's machines.
		a.stack = strings.ToLower(name + "-" + rand.Text()[:4])
	}
	text, err := recipes.Init(name, a.stack, a.project)
	if err != nil {
		return err
	}
	if a.file == standardStream {
		_, err := a.stdout.Write(text)
		return err
	}
	if err := writeNewFile(a.file, text); err != nil {
		return err
	}
	fileFlag := ""
	if a.file != defaultRecipe {
		fileFlag = " -f FILE"
	}
	fmt.Fprintf(a.stdout, `Wrote %s, for the stack %s. Next:
  salmon sandbox -- salmon up%[3]s   # try it, with no account
  salmon check%[3]s                  # see what up would do in your project
`, printable.Line(a.file), a.stack, fileFlag)
	return nil
}

func writeNewFile(path string, text []byte) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s is there already, and is left as it is: name another file with -f", path)
	} else if err != nil {
		return err
	}
	_, err = file.Write(text)
	if err = errors.Join(err, file.Close()); err != nil {
		_ = os.Remove(path) // half a recipe would be in the way of the next try
	}
	return err
}
