package driver

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"salmon/engine"
	"salmon/nodes/gcp/internal/kind"
)

// strays names what the stack owns among the items of the node's list, and their children.
func (s *situation) strays() (strays []engine.Stray) {
	switch {
	case s.leftover || s.kind.Owner.NeverPruned:
		return nil
	case s.parent != nil:
		return s.of(s.parent).strayChildren(s.kind)
	case s.kind.Owner.Mark == nil:
		return nil
	}
	children := s.stack.childrenOf(s.kind)
	items := s.inSight()
	for _, key := range slices.Sorted(maps.Keys(items)) {
		if len(children) == 0 && s.stack.Declares(key) {
			continue
		}
		switch found := s.listed(key, items[key]); {
		case found == nil:
		case found.InRecipe():
			for _, k := range children {
				strays = append(strays, found.strayChildren(k)...)
			}
		case found.isStray():
			strays = append(strays, found.asStray())
		}
	}
	return strays
}

// listed returns the situation of an item of a list of the node's kind, or nil if it is of another sort.
// What is read of it fails no plan.
func (s *situation) listed(key, item string) *situation {
	n := nodeBehind(s.kind.Locator.NodeOf(s.node, key))
	if n == nil {
		return nil
	}
	found := newSituation(n, s.snapshot)
	found.live = gjson.Parse(item)
	return found
}

func (s *situation) strayChildren(k *kind.Kind) (strays []engine.Stray) {
	for _, child := range s.children(k) {
		if child.isStray() {
			strays = append(strays, child.asStray())
		}
	}
	return strays
}

func (s *situation) isStray() bool {
	return !s.InRecipe() && !s.kind.Owner.NeverPruned && s.Claim().Owner == s.stack.name && s.maker().Name == ""
}

func (s *situation) asStray() engine.Stray {
	return engine.Stray{Node: s.shortID(), Location: s.place.LocationOrGlobal()}
}

// withNamesakes looks for an absent node in the other zones and regions,
// where it runs on after its location was edited.
func (s *situation) withNamesakes(plan engine.Plan) engine.Plan {
	k := s.kind
	if s.Exists() || s.leftover || s.Memo() != "" || k.Owner.Mark == nil || s.parent != nil || k.Scope == kind.Global ||
		k.Scope == kind.OfProject || k.OnlyByLocation {
		return plan
	}
	w := kind.Where{Everywhere: true, Fields: s.stack.projections[k]}
	if list := s.sharedList(); k.Numerous && list != nil && len(list.names) <= fewNodes {
		w.Names = list.names
	}
	q := k.Locator.List(s.stack.nodeAt(k, s.place.Within(kind.Global), ""), w)
	items := s.Peek(q).Items
	var places []string
	for _, key := range s.stack.keysNamed(q, items, s.name) {
		if found := s.listed(key, items[key]); found != nil && found.isStray() {
			plan.Strays, places = append(plan.Strays, found.asStray()), append(places, found.place.LocationOrGlobal())
		}
	}
	if len(places) > 0 {
		plan.Message = kind.Sentence(plan.Message, fmt.Sprintf(
			"the stack has one of that name in %s: declare it there, or delete it with salmon prune --everywhere",
			strings.Join(places, ", ")))
	}
	return plan
}

// A nameIndex spares each of thousands of absent nodes a search of the same list.
type nameIndex struct {
	items map[string]string
	keys  map[string][]string
}

func (st *stack) keysNamed(q engine.Query, items map[string]string, name string) []string {
	if len(items) == 0 {
		return nil
	}
	cached, _ := st.byBaseName.Load(q.Key())
	index, _ := cached.(*nameIndex)
	if index == nil || !isSameMap(index.items, items) {
		index = &nameIndex{items: items, keys: map[string][]string{}}
		for _, key := range slices.Sorted(maps.Keys(items)) {
			index.keys[kind.BaseName(key)] = append(index.keys[kind.BaseName(key)], key)
		}
		st.byBaseName.Store(q.Key(), index)
	}
	return index.keys[name]
}
