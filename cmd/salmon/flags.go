package main

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"salmon/internal/decl"
	"salmon/internal/suggest"
)

func (a *app) addGcloudFlag(cmd *cobra.Command) {
	cmd.Flags().Var(once("string", &a.gcloud, "keep one"), "gcloud",
		"the `command` that starts gcloud; also SALMON_GCLOUD")
}

func (a *app) addJSONFlag(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&a.json, "json", false, "print JSON lines")
}

// A checkedFlag is a flag whose value is checked as it is read.
type checkedFlag struct {
	typeName, initial string
	set               func(string) error
}

func (f checkedFlag) Type() string          { return f.typeName }
func (f checkedFlag) String() string        { return f.initial }
func (f checkedFlag) Set(text string) error { return f.set(text) }

// once refuses a second value. If the last one won, a command could act on something that the user did not mean.
func once(typeName string, into *string, advice string) pflag.Value {
	given := false
	return checkedFlag{typeName, *into, func(text string) error {
		if given && text != *into { // completion reads the flags twice
			return fmt.Errorf("it is given twice, as %q and as %q: %s", *into, text, advice)
		}
		*into, given = text, true
		return nil
	}}
}

// word refuses an empty value too: an unset shell variable must not fall back to the recipe's stack or project.
func word(into *string) pflag.Value {
	value := once("word", into, "keep one")
	return checkedFlag{value.Type(), value.String(), func(text string) error {
		if strings.TrimSpace(text) == "" {
			return errors.New("it is empty: give a value, or leave the flag out")
		}
		return value.Set(text)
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
