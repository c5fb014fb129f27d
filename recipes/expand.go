package recipes

import (
	"errors"
	"fmt"
	"strings"

	"salmon/internal/decl"
	"salmon/internal/suggest"
	"salmon/nodes"
)

// loaderKeys are the keys of a node that no constructor sees.
var loaderKeys = []string{"kind", "count", "for-each"}

var errTooMany = fmt.Errorf("the recipe comes to more than %d nodes: split it into stacks", decl.MostNodes)

// An expander turns the entries under nodes: into specs, one per copy.
type expander struct {
	*filler
	kindNames []string
	kinds     map[string]string // by folded name
	specs     []nodes.Spec
	// lost holds the entries that gave no specs because of a problem.
	lost []nodes.Spec
	full bool
}

func expand(list nodes.Value, f *filler) (specs, lost []nodes.Spec) {
	e := expander{filler: f, kinds: map[string]string{}}
	for _, kind := range Kinds() {
		e.kindNames = append(e.kindNames, kind.Name)
		e.kinds[decl.Fold(kind.Name)] = kind.Name
	}
	for i, entry := range list.Items {
		if e.entry(i+1, entry); e.full || e.exhausted() {
			return nil, nil
		}
	}
	return e.specs, e.lost
}

func (e *expander) entry(number int, entry nodes.Value) {
	if entry.Shape != nodes.Mapped {
		e.addf(entry.Pos, `a node is a map: write "- kind: KIND" with its other keys below, and see whether the file is cut off`)
		return
	}
	own, keys := takeKeys(entry.Keys, loaderKeys, e.problems)
	spec := nodes.Spec{Kind: e.kind(own, entry.Pos), Keys: keys, Pos: entry.Pos}
	count, items, copied, ok := e.copies(own)
	switch {
	case !ok || spec.Kind == "":
		e.lost = append(e.lost, spec)
	case len(e.specs)+count > decl.MostNodes:
		e.addf(entry.Pos, "%v", errTooMany)
		e.full = true
	case copied:
		spec.CopyOf = fmt.Sprintf("entry %d of the recipe", number)
		e.addCopies(spec, count, items)
	default:
		e.add(spec, weigh(nodes.Map(keys)), nil)
	}
}

func (e *expander) add(spec nodes.Spec, weight int, scope *copyScope) {
	if err := e.spend(weight); err != nil {
		e.fail(spec.Pos, err)
		return
	}
	spec.Keys, _ = e.keys(spec.Keys, scope)
	e.specs = append(e.specs, spec)
}

func (e *expander) addCopies(spec nodes.Spec, count int, items []nodes.Value) {
	scope := &copyScope{alike: map[string]filledTemplate{}}
	weight, failures := weigh(nodes.Map(spec.Keys)), e.failures
	for i := 0; i < count && !e.exhausted(); i++ {
		if scope.index = i + 1; items != nil {
			scope.item = &items[i]
		}
		e.add(spec, weight, scope)
		if count > 1 && scope.uses == 0 {
			if e.failures == failures {
				e.addf(spec.Pos, "its %d copies would be one and the same: put ${{ index }}, or with for-each ${{ item }}, in the name", count)
			}
			e.lost = append(e.lost, spec)
			return
		}
	}
}

// kind returns the proper name of a node's kind, or nothing if it has reported a problem.
func (e *expander) kind(own nodes.Keys, node nodes.Pos) string {
	v, ok := own["kind"]
	if !ok {
		e.addf(node, `this node has no "kind:": add one, or remove the "-" if these keys belong to the node above`)
		return ""
	}
	if v, ok = e.filledOnce(v); !ok {
		return ""
	}
	typed, err := decl.Text(v)
	if err != nil {
		e.addf(v.Pos, "kind: %v", err)
		return ""
	}
	name, ok := e.kinds[decl.Fold(typed)]
	if !ok {
		e.addf(v.Pos, "unknown kind %q: %s", typed, suggest.Or(typed, e.kindNames, "write one of "+strings.Join(e.kindNames, ", ")))
	}
	return name
}

// filledOnce fills in a value that is the same for all copies.
func (e *expander) filledOnce(v nodes.Value) (_ nodes.Value, ok bool) {
	failures := e.failures
	v, _ = e.value(v, nil)
	return v, e.failures == failures
}

// copies reads count or for-each. Only the latter has items.
func (e *expander) copies(own nodes.Keys) (count int, items []nodes.Value, copied, ok bool) {
	number, counted := own["count"]
	list, listed := own["for-each"]
	switch {
	case counted && listed:
		e.addf(list.KeyPos, "count and for-each exclude each other: keep one")
		return 0, nil, true, false
	case counted:
		count, ok = e.count(number)
		return count, nil, true, ok
	case listed:
		items, ok = e.forEach(list)
		return len(items), items, true, ok
	}
	return 1, nil, false, true
}

func (e *expander) count(v nodes.Value) (count int, ok bool) {
	if v, ok = e.filledOnce(v); !ok {
		return 0, false
	}
	text, err := decl.Text(v)
	if err == nil {
		count, err = decl.Int(text, 0, decl.MostNodes)
	}
	if err != nil {
		e.addf(v.Pos, "count: %v", err)
	}
	return count, err == nil
}

func (e *expander) forEach(v nodes.Value) (items []nodes.Value, ok bool) {
	if v, ok = e.filledOnce(v); !ok {
		return nil, false
	}
	if v.Shape != nodes.Listed {
		text, err := decl.Text(v)
		switch {
		case v.Shape != nodes.Scalar:
			err = decl.WrongShape(v, "a list, or [] for no copies")
		case strings.HasPrefix(strings.TrimSpace(text), "["):
			err = errors.New("it is text that looks like a list: " +
				"write a,b without brackets, or give the variable a list as its default")
		case err == nil:
			err = decl.CheckCommas(text)
		}
		if err != nil {
			e.addf(v.Pos, "for-each: %v", err)
			return nil, false
		}
		return nodes.List(splitCommas(text)...).Items, true
	}
	for _, item := range v.Items {
		if item.Shape != nodes.Scalar && item.Shape != nodes.Mapped {
			e.addf(item.Pos, "for-each: an item is text or a map, and this is neither: mend or remove it")
			ok = false
		}
	}
	return v.Items, ok
}
