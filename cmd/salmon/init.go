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

type initOptions struct {
	*app
	file, project, stack string
}

func (a *app) initCommand() *cobra.Command {
	o := initOptions{app: a, file: defaultRecipe}
	var list strings.Builder
	var names []cobra.Completion
	for _, ready := range recipes.ReadyRecipes() {
		fmt.Fprintf(&list, "\n  %-17s%s", ready.Name, ready.Summary)
		names = append(names, cobra.CompletionWithDesc(ready.Name, ready.Summary))
	}
	cmd := &cobra.Command{
		Use:   "init [RECIPE] --project ID",
		Short: "Write a ready recipe to start from",
		Long: "Write a ready recipe to start from; web, unless you name another. It never overwrites a file.\n" +
			list.String(),
		Example: `  salmon init --project my-project
  salmon init dev-box --project my-project --stack ada`,
		Args:              atMost(1),
		ValidArgsFunction: completeFirst(func(string) []cobra.Completion { return names }),
		RunE: func(_ *cobra.Command, args []string) error {
			return o.writeReadyRecipe(append(args, "web")[0])
		},
	}
	f := cmd.Flags()
	f.VarP(once("string", &o.file, "keep one"), "file", "f", "the `path` to write; - is standard output")
	f.Var(word(&o.project), "project", "the project's `id`; in the sandbox any will do")
	f.Var(word(&o.stack), "stack", "the stack's `name`; by default the recipe's, with a random ending")
	return cmd
}

func (o *initOptions) writeReadyRecipe(name string) error {
	if o.project == "" {
		return usagef("name the project with --project; for the sandbox any id will do, such as demo-project")
	}
	if o.stack == "" {
		// Two people who start from one recipe in one project must not own each other's machines.
		o.stack = strings.ToLower(name + "-" + rand.Text()[:4])
	}
	text, err := recipes.Init(name, o.stack, o.project)
	if err != nil {
		return err
	}
	if o.file == standardStream {
		_, err := o.stdout.Write(text)
		return err
	}
	if err := writeNewFile(o.file, text); err != nil {
		return err
	}
	fileFlag := ""
	if o.file != defaultRecipe {
		fileFlag = " -f FILE"
	}
	fmt.Fprintf(o.stdout, `Wrote %s, for the stack %s. Next:
  salmon sandbox -- salmon up%[3]s   # try it, with no account
  salmon check%[3]s                  # see what up would do in your project
`, printable.Line(o.file), o.stack, fileFlag)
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
