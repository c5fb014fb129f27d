package gcp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"salmon/engine"
	"salmon/internal/decl"
	"salmon/nodes"
)

// Import returns a recipe, as YAML, for what exists in the stack's project: of all kinds, or of those named.
// It only reads. What the recipe cannot say, and an API that is disabled, is told in comments;
// any other read that fails is an error.
func Import(ctx context.Context, e engine.Engine, top nodes.Stack, kindsWanted []string) ([]byte, error) {
	st, problems := newStack(nodes.Stack{Name: top.Name, Project: top.Project})
	if len(problems) > 0 {
		return nil, problems
	}
	if st.project == "" {
		return nil, errors.New("there is no project to import: pass --project")
	}
	wanted := map[string]bool{}
	for _, text := range kindsWanted {
		name, err := decl.Choice(strings.TrimSpace(text), kindNames())
		if err != nil {
			return nil, fmt.Errorf("the kind %w", err)
		}
		wanted[name] = true
	}

	var sheet importSheet
	err := untilRead(ctx, e, st, func(root *situation) {
		v := newSurvey(root, st.project, nil)
		sheet = importSheet{stack: st, leftOut: map[string]int{}}
		for _, k := range kinds {
			if len(wanted) == 0 || wanted[k.name] {
				sheet.add(v.find(k))
			}
		}
		sheet.unlisted = v.unlisted
		root.fail(v.allDenied())
	})
	if err != nil {
		return nil, fmt.Errorf("nothing is imported, since not everything could be read: %w", err)
	}
	sheet.liftDefaults()
	sheet.dropWhatDoesNotLoad()
	return sheet.write(), nil
}

// An importSheet is a recipe in the making.
type importSheet struct {
	stack   *stack
	top     place
	entries []*entry
	// leftOut counts what was not made by people, by its kind and maker.
	leftOut  map[string]int
	unlisted map[*kind]unlisted
}

// An entry is one resource's part of the sheet.
type entry struct {
	*node
	keys  []entryKey
	notes []string
	// skipped says why it cannot be a node.
	skipped string
	// needsStandingAdopt says that the stack could take it over, but not mark it.
	needsStandingAdopt bool
}

type entryKey struct {
	name  string
	value nodes.Value
}

func (sheet *importSheet) add(found []*situation) {
	for _, s := range found {
		if maker := s.maker(); maker != "" {
			sheet.leftOut[s.kind.name+" made by "+maker]++
		} else {
			sheet.entries = append(sheet.entries, s.asEntry())
		}
	}
}

func (s *situation) asEntry() *entry {
	e := &entry{node: s.node}
	for i := range s.kind.fields {
		if f := &s.kind.fields[i]; f.key != s.kind.parent && (f.path != "" || f.export != nil) {
			e.addField(s, f)
		}
	}
	claim := s.readClaim()
	if claim.kept && s.kind.mark.key != "" {
		e.keys = append(e.keys, entryKey{"lifecycle", nodes.Text(string(engine.Keep))})
	}
	if claim.owner != "" && claim.owner != s.stack.name {
		e.notes = append(e.notes, fmt.Sprintf("It belongs to the stack %q, and only that one can change it.", claim.owner))
	}
	e.needsStandingAdopt = claim.owner == "" && s.kind.mark.key != "" && s.kind.field(s.kind.mark.key).change != live
	if state := s.state(); state.verdict != engine.OK {
		e.notes = append(e.notes, "It will not check ok as it stands: "+state.message+".")
	}
	return e
}

func (e *entry) addField(s *situation, f *field) {
	v, err := s.exportField(f)
	switch {
	case err == nil && (v.empty() || !f.required && len(v.pairs) == 0 && v.text() == cmp.Or(f.initial, f.absent)):
		return
	case err == nil && f.value.secret:
		e.notes = append(e.notes, fmt.Sprintf("Its %s is left out, since values may be secrets: %s.", f.key, strings.Join(v.keys(), ", ")))
		return
	}
	written := f.value.write(s.node, v)
	if err == nil {
		_, err = f.value.parseValue(s.node, written)
	}
	switch {
	case err == nil:
		e.keys = append(e.keys, entryKey{f.key, written})
	case f.required || f.implied:
		e.skipped = fmt.Sprintf("%s: %v", f.key, err)
	default:
		e.notes = append(e.notes, fmt.Sprintf("Its %s is left out: %v.", f.key, err))
	}
}

// exportField is the live value without the marks, and without the labels that Google's own tools add.
func (s *situation) exportField(f *field) (v value, err error) {
	if f.path != "" {
		if v, err = s.readField(f); err != nil {
			return v, err
		}
	}
	switch f.key {
	case "labels":
		v.pairs = maps.Clone(v.pairs)
		maps.DeleteFunc(v.pairs, func(key, _ string) bool { return slices.Contains(markLabels, key) || strings.HasPrefix(key, "goog-") })
	case s.kind.mark.key:
		v = one(strings.TrimSpace(marksPattern.ReplaceAllString(v.text(), "")))
	}
	if f.export != nil {
		v = f.export(s, v)
	}
	return v, nil
}

// write gives a value the shape that it has in a recipe.
func (t *valueType) write(n *node, v value) nodes.Value {
	items := t.shown(n, v)
	switch {
	case t.form == nodes.FormMap:
		keys := nodes.Keys{}
		for key, text := range v.pairs {
			keys[key] = nodes.Text(text)
		}
		return nodes.Map(keys)
	case t.form == nodes.FormList || len(items) > 1:
		return nodes.List(items...)
	}
	return nodes.Text(strings.Join(items, ""))
}

// liftDefaults moves the commonest location to the top, and says where the other nodes are.
func (sheet *importSheet) liftDefaults() {
	commonest := func(s scope) (best string) {
		counts := map[string]int{}
		for _, e := range sheet.entries {
			if location := e.within(s).location(); e.kind.scope == s && (regionPattern.MatchString(location) || zonePattern.MatchString(location)) {
				if counts[location]++; counts[location] > counts[best] {
					best = location
				}
			}
		}
		return best
	}
	sheet.top = sheet.stack.at(cmp.Or(commonest(zonal), commonest(regional)))
	for _, e := range sheet.entries {
		e.keys = append(sheet.identityOf(e), e.keys...)
	}
}

func (sheet *importSheet) identityOf(e *entry) (keys []entryKey) {
	if !e.kind.nameless {
		keys = append(keys, entryKey{"name", nodes.Text(e.name)})
	}
	switch {
	case e.parent != nil:
		keys = append(keys, entryKey{e.kind.parent, nodes.Text(sheet.nameOfParent(e.parent))})
	case e.kind.field("location") != nil:
	case e.zone != "" && e.zone != sheet.top.zone:
		keys = append(keys, entryKey{"zone", nodes.Text(e.zone)})
	case e.zone == "" && e.region != "" && e.region != sheet.top.region:
		keys = append(keys, entryKey{"region", nodes.Text(e.region)})
	}
	return keys
}

// nameOfParent is the bare name if the sheet has just that one of it, else the path.
func (sheet *importSheet) nameOfParent(parent *node) string {
	var paths []string
	for _, e := range sheet.entries {
		if e.kind == parent.kind && e.name == parent.name {
			paths = append(paths, e.path)
		}
	}
	if slices.Equal(paths, []string{parent.path}) {
		return parent.name
	}
	return parent.path
}

// dropWhatDoesNotLoad asks the constructor itself, so that the recipe is sure to load.
func (sheet *importSheet) dropWhatDoesNotLoad() {
	for {
		var specs []nodes.Spec
		for i, e := range sheet.entries {
			if e.skipped == "" {
				specs = append(specs, e.spec(nodes.Pos{Line: i + 1}))
			}
		}
		_, err := New(nodes.Stack{Name: sheet.stack.name, Project: sheet.top.project, Region: sheet.top.region, Zone: sheet.top.zone}, specs...)
		problems, _ := errors.AsType[nodes.Problems](err)
		if len(problems) == 0 {
			return
		}
		for _, problem := range problems {
			_, sheet.entries[problem.Pos.Line-1].skipped, _ = strings.Cut(problem.Message, ": ")
		}
	}
}

func (e *entry) spec(pos nodes.Pos) nodes.Spec {
	spec := nodes.Spec{Kind: e.kind.name, Keys: nodes.Keys{}, Pos: pos}
	for _, key := range e.keys {
		spec.Keys[key.name] = key.value
	}
	return spec
}
