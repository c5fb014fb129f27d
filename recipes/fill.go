package recipes

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"salmon/internal/decl"
	"salmon/nodes"
)

// A filler fills in the templates of one file's values.
type filler struct {
	*problems
	*filling
	variables     map[string]*definition // by folded name
	variableNames []string
}

// A filling is what the fillers of a recipe's files share.
type filling struct {
	settings map[string]*definition
	// resolving counts the definitions that wait for another.
	resolving int
	// failures counts the values that could not be filled in.
	failures int
	// weight is that of all that has been made.
	weight int
	// omits says that some value is ${{ omit }}.
	omits bool
	// ungiven holds, by name, the required variables that have no value. That is allowed if only secrets take them.
	ungiven map[string]*definition
	// overrides are the variables that the environment sets in place of a file.
	overrides []override
	// origins holds what is known of each value that a variable has.
	origins map[*nodes.Source]*origin
}

// A copyScope is what distinguishes one copy of a node from the others. It is nil for a node that has no copies.
type copyScope struct {
	index int
	item  *nodes.Value // nil under count
	// uses counts the templates that have asked for the index or the item.
	uses int
	// alike holds, by their text, the templates that came out the same for every copy.
	alike map[string]filledTemplate
}

type filledTemplate struct {
	value  nodes.Value
	weight int
}

// newFiller returns the filler of the recipe's own file.
func newFiller(top nodes.Keys, opts Options, files *fileSet, problems *problems) *filler {
	f := &filler{problems: problems, filling: &filling{
		settings: map[string]*definition{}, origins: map[*nodes.Source]*origin{},
	}}
	f.declareSettings(top, opts)
	f.declareVariables(top["vars"])
	f.giveVariables(top["vars"].KeyPos, opts, files)
	f.resolveVariables()
	return f
}

// muted returns a filler whose problems nobody sees.
func (f *filler) muted() *filler {
	muted := *f
	muted.problems = newProblems(f.file)
	return &muted
}

// spend counts what is about to be made against the limit, which it reports once.
func (f *filler) spend(weight int) error {
	if f.exhausted() {
		return errAlreadyReported
	}
	if f.weight += weight; f.exhausted() {
		return errTooHeavy
	}
	return nil
}

func (f *filler) exhausted() bool { return f.weight > maxWeight }

func (f *filler) fail(pos nodes.Pos, err error) {
	f.failures++
	f.markInvalid(pos, err)
}

// value returns v with its templates filled in. What holds none is shared, not copied.
func (f *filler) value(v nodes.Value, scope *copyScope) (_ nodes.Value, changed bool) {
	switch v.Shape {
	case nodes.Listed:
		v.Items, changed = f.items(v.Items, scope)
	case nodes.Mapped:
		v.Keys, changed = f.keys(v.Keys, scope)
	case nodes.Scalar:
		return f.scalar(v, scope)
	case nodes.Blank, nodes.Null, omitted:
	}
	return v, changed
}

func (f *filler) scalar(v nodes.Value, scope *copyScope) (_ nodes.Value, changed bool) {
	text := v.String()
	if !strings.Contains(text, opening) {
		return v, false
	}
	if f.invalid[v.Pos] || f.exhausted() {
		f.fail(v.Pos, errAlreadyReported)
		return v, false
	}
	result, err := f.sharedTemplate(text, scope)
	if err != nil {
		f.fail(v.Pos, err)
		return v, false
	}
	result.Pos, result.KeyPos = v.Pos, v.KeyPos
	return result, true
}

// sharedTemplate fills in a template once for all the copies, if it is the same for them.
func (f *filler) sharedTemplate(text string, scope *copyScope) (nodes.Value, error) {
	if scope == nil {
		return f.template(text, nil)
	}
	if known, ok := scope.alike[text]; ok {
		return known.value, f.spend(known.weight)
	}
	uses, weight := scope.uses, f.weight
	result, err := f.template(text, scope)
	if err == nil && scope.uses == uses {
		scope.alike[text] = filledTemplate{value: result, weight: f.weight - weight}
	}
	return result, err
}

func (f *filler) items(items []nodes.Value, scope *copyScope) (result []nodes.Value, changed bool) {
	result = items
	for i, item := range items {
		if item, ok := f.value(item, scope); ok {
			if !changed {
				result, changed = slices.Clone(items), true
			}
			result[i] = item
		}
	}
	return result, changed
}

func (f *filler) keys(keys nodes.Keys, scope *copyScope) (result nodes.Keys, changed bool) {
	result = keys
	renamed := nodes.Keys{}
	for name, entry := range keys {
		entry, ok := f.value(entry, scope)
		templated := strings.Contains(name, opening)
		if (ok || templated) && !changed {
			result, changed = maps.Clone(keys), true
		}
		if templated {
			renamed[name] = entry
			delete(result, name)
		} else if ok {
			result[name] = entry
		}
	}
	if len(renamed) > 0 {
		f.addRenamed(result, renamed, scope)
	}
	return result, changed
}

// addRenamed adds the entries whose keys are templates.
func (f *filler) addRenamed(keys, renamed nodes.Keys, scope *copyScope) {
	for _, typed := range decl.Names(renamed) {
		entry := renamed[typed]
		name, err := f.plainText(typed, scope)
		if _, twice := keys[name]; err == nil && twice {
			err = errors.New("filled in, this key is the same as another: keep one")
		}
		if err != nil {
			f.fail(entry.KeyPos, err)
		} else {
			keys[name] = entry
		}
	}
}

// plainText fills in a template that must give text which is known at load.
func (f *filler) plainText(template string, scope *copyScope) (string, error) {
	v, err := f.template(template, scope)
	if err != nil {
		return "", err
	}
	if !f.isGiven(v) {
		return "", errAlreadyReported
	}
	text, err := decl.Text(v)
	if v.Shape == omitted {
		err = errNothingToOmit
	}
	if err != nil {
		return "", fmt.Errorf("%s: %w", shorten(template), err)
	}
	return text, nil
}

// loaderValue fills in the value of a key that the loader itself reads.
func (f *filler) loaderValue(v nodes.Value, scope *copyScope) (_ nodes.Value, ok bool) {
	failures := f.failures
	v, _ = f.value(v, scope)
	return v, f.failures == failures && (v.Shape != nodes.Scalar || f.isGiven(v))
}

// loaderText is loaderValue for a key that must be text.
func (f *filler) loaderText(key string, v nodes.Value, scope *copyScope) (text string, ok bool) {
	if v, ok = f.loaderValue(v, scope); !ok {
		return "", false
	}
	text, err := decl.Text(v)
	if isOmitted(v) {
		err = errors.New("it cannot be omitted: use when to leave the entry out")
	}
	if err != nil {
		f.addf(v.Pos, "%s: %v", key, err)
	}
	return text, err == nil
}
