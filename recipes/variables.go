package recipes

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"salmon/internal/decl"
	"salmon/nodes"
)

// A definition is a variable or a setting. They may use each other, so each is filled in when first asked for.
type definition struct {
	name  string
	value nodes.Value
	state progress
}

type progress int

const (
	unfilled progress = iota
	filling
	filled
	broken // and the reason has been told
)

var variableName = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_-]*$`)

// declareVariables reads vars:, and gives each variable its value from the options or its default.
func (f *filler) declareVariables(declared nodes.Value, opts Options) {
	if declared.Shape == nodes.Scalar || declared.Shape == nodes.Listed {
		f.addf(declared.KeyPos, `vars: it is no map: write a "name: default" on each line`)
	}
	for _, name := range decl.Names(declared.Keys) {
		value := declared.Keys[name]
		if first, twice := f.variables[decl.Fold(name)]; twice {
			f.addf(value.KeyPos, "%q is the variable %s again: keep one", name, first.name)
			continue
		}
		if !variableName.MatchString(name) {
			f.addf(value.KeyPos, "%q is no name for a variable: start with a letter, and use letters, digits, - and _", name)
		}
		f.variables[decl.Fold(name)] = &definition{name: name, value: value}
		f.variableNames = append(f.variableNames, name)
	}

	given := map[*definition]string{}
	for _, name := range slices.Sorted(maps.Keys(opts.Vars)) {
		variable, known := f.variables[decl.Fold(name)]
		if _, twice := given[variable]; twice {
			f.addf(variable.value.KeyPos, "--var sets %s under two spellings: keep one", variable.name)
		} else if known {
			given[variable] = opts.Vars[name]
		} else {
			f.addf(declared.KeyPos, "--var %s: %v", name, f.noSuchVariable(name))
		}
	}
	for _, variable := range f.variables {
		text, ok := given[variable]
		if !ok {
			text, ok = fromEnvironment(variable.name, opts.LookupEnv)
		}
		if err := variable.set(text, ok); err != nil {
			f.addf(variable.value.KeyPos, "the variable %s %v", variable.name, err)
			variable.state = broken
		}
	}
}

func (f *filler) noSuchVariable(name string) error {
	return fmt.Errorf("the recipe declares no variable %q: %s", name, f.suggest(name, f.variableNames, "add it under vars"))
}

func environmentName(variable string) string {
	return "SALMON_VAR_" + strings.ToUpper(strings.ReplaceAll(variable, "-", "_"))
}

func fromEnvironment(variable string, lookup func(string) (string, bool)) (text string, ok bool) {
	if lookup == nil {
		return "", false
	}
	if text, ok = lookup(environmentName(variable)); ok {
		return text, true
	}
	return lookup("SALMON_VAR_" + variable)
}

// set gives a variable text from outside the recipe, if there is any, in the shape of its default.
// That text may be a secret, so no error repeats it.
func (d *definition) set(text string, given bool) error {
	shape := d.value.Shape
	switch {
	case !given && (shape == nodes.Blank || shape == nodes.Null):
		return fmt.Errorf("has no default, so it is required: give --var %s=VALUE, or set %s", d.name, environmentName(d.name))
	case !given:
		return nil
	case shape == nodes.Mapped || shape == nodes.Listed && strings.HasPrefix(strings.TrimSpace(text), "["):
		value, ok := parseLiteral(text)
		if !ok || value.Shape != shape {
			return errors.New(`is a list or a map, and the value given is not: write it as [a, b] or {key: value}, like its default`)
		}
		d.value = value
	case shape == nodes.Listed:
		d.value = nodes.List(splitCommas(text)...)
	default:
		d.value = nodes.Text(text)
	}
	d.state = filled
	return nil
}

// parseLiteral reads a list or a map from outside the recipe.
func parseLiteral(text string) (v nodes.Value, ok bool) {
	roots, err := parseText(text)
	if err != nil || len(roots) != 1 {
		return v, false
	}
	c := newConverter(newProblems(""))
	c.placeless = true
	v = c.value(roots[0], 1)
	return v, len(c.list) == 0
}

func splitCommas(text string) (words []string) {
	for word := range strings.SplitSeq(text, ",") {
		if word = strings.TrimSpace(word); word != "" {
			words = append(words, word)
		}
	}
	return words
}

// resolve returns a definition's value, filled in.
func (f *filler) resolve(d *definition) (nodes.Value, error) {
	switch {
	case d.state == filling:
		return d.value, fmt.Errorf("%s is defined by itself: give it a value of its own", d.name)
	case d.state == unfilled && f.resolving == mostDepth:
		return d.value, errTooDeep
	case d.state == unfilled:
		failures := f.failures
		d.state, f.resolving = filling, f.resolving+1
		d.value, _ = f.value(d.value, nil)
		d.state, f.resolving = filled, f.resolving-1
		if height(d.value) > mostDepth {
			f.fail(d.value.Pos, errTooDeep)
		}
		if f.failures > failures {
			d.state = broken
		}
	}
	if d.state == broken {
		return d.value, errEcho
	}
	return d.value, nil
}
