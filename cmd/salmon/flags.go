package main

import (
	"errors"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"salmon/engine"
	"salmon/internal/decl"
	"salmon/internal/suggest"
)

// flags holds the flags that several commands take.
type flags struct {
	file                         string
	vars                         []string
	stack, project, region, zone string

	exclude       []string
	permissions   []string
	json, verbose bool
	dryRun, yes   bool

	gcloud  string
	jobs    int
	timeout time.Duration
}

const defaultRecipe = "salmon.yaml"

func (a *app) addRecipeFlags(cmd *cobra.Command) {
	f := cmd.Flags()
	f.StringVarP(&a.file, "file", "f", defaultRecipe, "the recipe's `path`; - is standard input")
	f.StringArrayVar(&a.vars, "var", nil, "set a variable, as `NAME=VALUE`; also SALMON_VAR_NAME")
	f.Var(word(&a.stack), "stack", "the stack's `name`, in place of the recipe's")
	f.Var(word(&a.project), "project", "the project's `id`, in place of the recipe's")
	f.Var(word(&a.region), "region", "the `region`, in place of the recipe's")
	f.Var(word(&a.zone), "zone", "the `zone`, in place of the recipe's")
	_ = cmd.MarkFlagFilename("file", "yaml", "yml", "json")
}

// addSelectionFlags also completes the command's arguments as nodes.
func (a *app) addSelectionFlags(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&a.exclude, "exclude", nil, "leave this `node` or glob, and what needs it, alone")
	cmd.ValidArgsFunction = a.completeNodes
	_ = cmd.RegisterFlagCompletionFunc("exclude", a.completeNodes)
}

func (a *app) addGcloudFlag(cmd *cobra.Command) {
	cmd.Flags().StringVar(&a.gcloud, "gcloud", "", "the `command` that starts gcloud; also SALMON_GCLOUD")
}

func (a *app) addEngineFlags(cmd *cobra.Command) {
	a.addGcloudFlag(cmd)
	a.addGcloudStartFlag(cmd)
	f := cmd.Flags()
	a.jobs, a.timeout = engine.DefaultJobs, engine.DefaultTimeout
	f.VarP(count(&a.jobs), "jobs", "j", "most gcloud processes at once")
	f.Var(positiveDuration(&a.timeout), "timeout", "longest wait for one node")
	f.BoolVarP(&a.verbose, "verbose", "v", false, "also show unchanged nodes, and each call with its time")
}

func (a *app) addJSONFlag(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&a.json, "json", false, "print JSON lines")
}

// addPassFlags adds what every command that walks a recipe's nodes takes.
func (a *app) addPassFlags(cmd *cobra.Command) {
	a.addRecipeFlags(cmd)
	a.addSelectionFlags(cmd)
	a.addEngineFlags(cmd)
	a.addJSONFlag(cmd)
	cmd.Flags().Var(permissions(&a.permissions), "may", "for the named nodes, or all: "+strings.Join(decl.Permissions, ", "))
	_ = cmd.RegisterFlagCompletionFunc("may", cobra.FixedCompletions(decl.Permissions, cobra.ShellCompDirectiveNoFileComp))
}

func (a *app) addDryRunFlag(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&a.dryRun, "dry-run", false, "show what would be done, and change nothing")
}

func (a *app) addYesFlag(cmd *cobra.Command) {
	cmd.Flags().BoolVarP(&a.yes, "yes", "y", false, "delete without asking")
}

// A checkedFlag is a flag whose value is checked as it is read.
type checkedFlag struct {
	typeName, initial string
	set               func(string) error
}

func (f checkedFlag) Type() string          { return f.typeName }
func (f checkedFlag) String() string        { return f.initial }
func (f checkedFlag) Set(text string) error { return f.set(text) }

// word refuses an empty value: an unset shell variable must not fall back to the recipe's stack or project.
func word(into *string) pflag.Value {
	return checkedFlag{"word", "", func(text string) error {
		if *into = text; strings.TrimSpace(text) == "" {
			return errors.New("it is empty: give a value, or leave the flag out")
		}
		return nil
	}}
}

func count(into *int) pflag.Value {
	const most = 1000
	return checkedFlag{"number", strconv.Itoa(*into), func(text string) (err error) {
		*into, err = decl.Int(text, 1, most)
		return err
	}}
}

func duration(into *time.Duration) pflag.Value {
	return checkedFlag{"duration", decl.FormatDuration(*into), func(text string) (err error) {
		*into, err = decl.Duration(text)
		return err
	}}
}

func positiveDuration(into *time.Duration) pflag.Value {
	value := duration(into)
	return checkedFlag{value.Type(), value.String(), func(text string) error {
		if err := value.Set(text); err != nil || *into > 0 {
			return err
		}
		return errors.New("it must be more than zero")
	}}
}

func permissions(into *[]string) pflag.Value {
	return checkedFlag{"permission", "", func(list string) error {
		for text := range strings.SplitSeq(list, ",") {
			permission, err := decl.Choice(strings.TrimSpace(text), decl.Permissions)
			if err != nil {
				return err
			}
			*into = append(*into, permission)
		}
		return nil
	}}
}

func explainFlagError(cmd *cobra.Command, err error) error {
	if invalid, ok := errors.AsType[*pflag.InvalidValueError](err); ok {
		return usagef("--%s: %w", invalid.GetFlag().Name, invalid.Unwrap())
	}
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok && unknown.GetSpecifiedShortnames() == "" {
		var names []string
		cmd.Flags().VisitAll(func(f *pflag.Flag) { names = append(names, "--"+f.Name) })
		typed := "--" + unknown.GetSpecifiedName()
		return usagef("%s takes no %s: %s", cmd.CommandPath(), typed, suggest.Or(typed, names, "leave it out"))
	}
	return usageError{err}
}
