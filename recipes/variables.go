package recipes

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode"

	"salmon/internal/decl"
	"salmon/nodes"
)

// A definition is a variable or a setting. They may use each other, so each is filled in when first asked for.
type definition struct {
	name  string
	value nodes.Value
	state progress
	// declared is a variable's default.
	declared nodes.Value
	// inFile is where a file of variables sets it, if one does.
	inFile nodes.Pos
	// given says where it got its value.
	given givenBy
	// traced says that the parts of its value have their source.
	traced bool
	// owner fills it in, with the variables of the file that declares it.
	owner *filler
}

type progress int

const (
	unfilled progress = iota
	beingFilled
	filled
	broken // and the reason has been reported
)

var variableName = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_-]*$`)

// declareVariables reads vars:, and gives each variable its default.
func (f *filler) declareVariables(declared nodes.Value) {
	f.variables = map[string]*definition{}
	if declared.Shape == nodes.Scalar || declared.Shape == nodes.Listed {
		f.addf(declared.KeyPos, `vars: it is not a valid map: write a "name: default" on each line`)
	}
	for _, name := range decl.Names(declared.Keys) {
		value := declared.Keys[name]
		if first, twice := f.variables[decl.Fold(name)]; twice {
			f.addf(value.KeyPos, "%q is the variable %s again: keep one", name, first.name)
			continue
		}
		if !variableName.MatchString(name) {
			f.addf(value.KeyPos,
				"%q is not a valid name for a variable: start with a letter, and use letters, digits, - and _", name)
		}
		f.variables[decl.Fold(name)] = &definition{name: name, value: value, declared: value, owner: f}
		f.variableNames = append(f.variableNames, name)
	}
}

// resolveVariables reports a bad default, even one that nothing uses.
func (f *filler) resolveVariables() {
	for _, name := range f.variableNames {
		_, _ = f.resolve(f.variables[decl.Fold(name)])
	}
}

func (f *filler) noSuchVariable(name string) error {
	file := "the recipe"
	if _, trail := f.file.split(); trail != "" {
		file = "this file"
	}
	advice := f.suggest(name, f.variableNames, "add it under vars")
	return fmt.Errorf("%s declares no variable %q: %s", file, name, advice)
}

func hasNoValue(v nodes.Value) bool { return v.Shape == nodes.Blank || v.Shape == nodes.Null }

// assign gives a variable a value from a file, which must be of its default's shape.
// The value may be a secret, so no error repeats it.
func (d *definition) assign(v nodes.Value) error {
	wanted, templated := d.declared.Shape, strings.Contains(v.String(), opening)
	switch {
	case hasNoValue(v):
		return errors.New("it has no value: give it one, or leave it out for its default")
	case templated || v.Shape == wanted || wanted != nodes.Listed && wanted != nodes.Mapped:
	case wanted == nodes.Mapped:
		return decl.WrongShape(v, "a map, like its default")
	case v.Shape == nodes.Mapped:
		return errors.New("it is a map: write a list, like its default")
	case len(decl.Inputs(v)) == 0:
		v.Shape, v.Parts, v.Items = nodes.Listed, nil, trimmedPieces(v)
	}
	d.value = v
	return nil
}

// trimmedPieces splits a scalar at its typed commas, and takes off the space around them.
func trimmedPieces(v nodes.Value) (items []nodes.Value) {
	for _, piece := range decl.Split(v) {
		if first := &piece.Parts[0]; !first.Embedded {
			first.Text = strings.TrimLeftFunc(first.Text, unicode.IsSpace)
		}
		if last := &piece.Parts[len(piece.Parts)-1]; !last.Embedded {
			last.Text = strings.TrimRightFunc(last.Text, unicode.IsSpace)
		}
		if piece.String() != "" {
			items = append(items, piece)
		}
	}
	return items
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
	case d.state == beingFilled:
		return d.value, fmt.Errorf("%s is defined by itself: give it a value of its own", d.name)
	case d.state == unfilled && f.resolving == maxDepth:
		return d.value, errTooDeep
	case d.state == unfilled:
		failures := f.failures
		d.state, f.resolving = beingFilled, f.resolving+1
		d.value, _ = d.owner.value(d.value, nil)
		d.state, f.resolving = filled, f.resolving-1
		if height(d.value) > maxDepth {
			d.owner.fail(d.value.Pos, errTooDeep)
		}
		if f.failures > failures {
			d.state = broken
		}
	}
	if d.state == filled && !d.traced {
		d.value, d.traced = f.trace(d, d.value), true
	}
	if d.state == broken {
		return d.value, errAlreadyReported
	}
	return d.value, nil
}
