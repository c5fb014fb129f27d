package command

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"salmon/engine"
	"salmon/internal/decl"
	"salmon/nodes"
)

var (
	namePattern     = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]{0,127}$`)
	variablePattern = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*$`)
)

// New returns a node for each spec, in their order. Its error is [nodes.Problems], and
// comes with the nodes that have a name, and nil for the others.
func New(stack nodes.Stack, specs ...nodes.Spec) ([]engine.Node, error) {
	names := decl.CommonNames()
	for _, key := range Kind().Keys {
		names = append(names, key.Name)
	}
	vocabulary := decl.NewVocabulary(names...)

	made := make([]engine.Node, len(specs))
	declared := map[engine.ID]bool{}
	var problems nodes.Problems
	for i, spec := range specs {
		r := &decl.Report{Subject: subjectOf(spec), Pos: spec.Pos}
		if spec.Kind != kindName {
			r.Addf(spec.Pos, "its kind is %q: this package makes only %q", spec.Kind, kindName)
		} else if n := parse(vocabulary.Spell(spec.Keys, "salmon explain command lists the keys", r), spec.CopyOf, r); n != nil {
			if declared[n.meta.ID] {
				r.Addf(spec.Pos, "it is declared twice: remove one, or give it another name")
			}
			n.dir, n.lacks = cmp.Or(spec.Dir, stack.Dir), spec.Lacks
			made[i], declared[n.meta.ID] = n, true
		}
		problems = append(problems, r.Problems...)
	}
	if len(problems) > 0 {
		return made, problems
	}
	return made, nil
}

// subjectOf names a node in messages, before its keys have been checked.
func subjectOf(spec nodes.Spec) string {
	for _, typed := range decl.Names(spec.Keys) {
		if name, err := parseName(spec.Keys[typed].String()); decl.Fold(typed) == "name" && err == nil {
			return kindName + "/" + name
		}
	}
	return kindName
}

// parse returns nil for a node that has no good name.
func parse(keys nodes.Keys, copyOf string, r *decl.Report) *node {
	for _, key := range []string{"name", "check", "up"} {
		if _, ok := keys[key]; !ok {
			r.Addf(r.Pos, "it has no %s: add that key", key)
		}
	}
	read := func(key string, parse func(nodes.Value) ([]nodes.Value, error)) []nodes.Value {
		v, ok := keys[key]
		if !ok {
			return nil
		}
		words, err := parse(v)
		r.Check(key, v, err)
		return words
	}
	n := &node{
		check: read("check", parseCommand),
		up:    slices.Concat(read("up", parseCommand), read("extra-args", decl.Words)),
		down:  read("down", parseCommand),
		env:   read("env", parseEnv),
	}
	n.timeout, _ = decl.Scalar(keys, "timeout", r, parseTimeout)
	n.missingWhen, _ = decl.Scalar(keys, "missing-when", r, parseMissingWhen)
	n.meta, _ = decl.Common(keys, copyOf, r)
	for _, word := range slices.Concat(n.check, n.up, n.down, n.env) {
		n.meta.Inputs = append(n.meta.Inputs, decl.Inputs(word)...)
	}
	name, ok := decl.Scalar(keys, "name", r, parseName)
	if !ok {
		return nil
	}
	n.meta.ID = engine.ID(kindName + "/" + name)
	return n
}

func parseName(text string) (string, error) {
	if text = strings.TrimSpace(text); !namePattern.MatchString(text) {
		return "", fmt.Errorf("%q is no name: use up to 128 letters, digits, dots, - and _, and start with a letter or a digit", text)
	}
	return text, nil
}

func parseTimeout(text string) (time.Duration, error) {
	timeout, err := decl.Duration(text)
	if err == nil && timeout == 0 {
		err = errors.New("it leaves no time: raise it, or leave the key out")
	}
	return timeout, err
}

func parseMissingWhen(text string) (string, error) {
	text = strings.TrimRight(text, "\n") // as a block of YAML ends
	if _, err := regexp.Compile(text); err != nil {
		return "", fmt.Errorf(`%w: put a \ before a character that stands for itself`, err)
	}
	if pattern, err := compileMissingWhen(text); err != nil || pattern.MatchString("") && pattern.MatchString("?") {
		return "", errors.New("it matches any output: write the words by which the check says that nothing is there")
	}
	return text, nil
}

func parseCommand(v nodes.Value) ([]nodes.Value, error) {
	words, err := decl.Words(v)
	switch {
	case err != nil:
		return nil, err
	case len(words) == 0 || words[0].String() == "":
		return nil, errors.New("it names no program: write one, with its arguments")
	case len(decl.Inputs(words[0])) > 0:
		return nil, decl.At(words[0], errors.New("an output cannot be the program: name one, and pass the output as an argument"))
	case v.Shape == nodes.Scalar:
		return words, refuseShellSyntax(v, words)
	}
	return words, nil
}

var shellOperators = []string{"&&", "||", "|", "&", ">", ">>", "<", "2>", "2>&1", ">/dev/null", "2>/dev/null"}

// refuseShellSyntax catches a string that was written for a shell, and would do something else without one.
func refuseShellSyntax(v nodes.Value, words []nodes.Value) error {
	const wayOut = "there is no shell: write [sh, -c, 'SCRIPT'], or a list of words"
	for _, word := range words {
		if slices.Contains(shellOperators, word.String()) {
			return fmt.Errorf("%s would be passed as an argument, since %s", word, wayOut)
		}
	}
	// A word that is put after each line break adds to the count only outside quotes.
	text := strings.TrimSpace(v.String())
	plain, _ := decl.Words(nodes.Text(text))
	marked, _ := decl.Words(nodes.Text(strings.ReplaceAll(text, "\n", "\n_ ")))
	if len(marked) != len(plain) {
		return errors.New("its lines would run as one command, since " + wayOut)
	}
	return nil
}

// parseEnv returns a NAME=VALUE for each variable. No error repeats a value.
func parseEnv(v nodes.Value) (env []nodes.Value, err error) {
	if v.Shape != nodes.Mapped {
		return nil, decl.WrongShape(v, "a map of NAME: value")
	}
	for _, name := range decl.Names(v.Keys) {
		value := v.Keys[name]
		switch {
		case !variablePattern.MatchString(name):
			name, _, _ = strings.Cut(name, "=")
			err = fmt.Errorf("%q is not followed by a colon, or is no name for a variable: write NAME: value, with letters, digits and _ in the name", name)
		case value.Shape != nodes.Scalar:
			err = fmt.Errorf("%s: %w", name, decl.WrongShape(value, "one value"))
		case strings.ContainsRune(value.String(), 0):
			err = fmt.Errorf("%s holds a NUL character: remove that", name)
		}
		if err != nil {
			return nil, decl.At(value, err)
		}
		value.Parts = slices.Concat([]nodes.Part{{Text: name + "="}}, value.Parts)
		env = append(env, value)
	}
	return env, nil
}
