package gcp

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"salmon/engine"
)

// deleted is the memo of a down's plan: what salmon itself has just deleted has not moved.
const deleted = "deleted"

// StrayScope implements engine.StrayFinder.
func (n *node) StrayScope() string {
	if n.parent != nil {
		return n.kind.name + " in " + n.parent.path
	}
	return n.query().Key()
}

// FindStrays names what the stack owns among the items of the node's list, and their children.
func (n *node) FindStrays(snapshot engine.Snapshot) (strays []engine.Stray) {
	// Its reads are never made: what the snapshot lacks stays unseen.
	s := newSituation(n, snapshot)
	switch {
	case n.leftover:
		return nil
	case n.parent != nil:
		return s.of(n.parent).strayChildren(n.kind)
	case n.kind.mark.key == "":
		return nil
	}
	children := slices.DeleteFunc(slices.Clone(kinds), func(k *kind) bool { return k.parentKind() != n.kind })
	items := snapshot.Listing(n.query()).Items
	for _, key := range slices.Sorted(maps.Keys(items)) {
		if len(children) == 0 && n.stack.declares(key) {
			continue
		}
		switch found := s.listed(key, items[key]); {
		case found == nil:
		case found.declared():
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
func (s *situation) listed(key, item string) *situation {
	var n *node
	if s.kind.listedAs != nil {
		n = s.kind.listedAs(s, key)
	} else {
		n = s.stack.nodeOf(s.kind.name, key)
	}
	if n == nil {
		return nil
	}
	found := newSituation(n, s.Snapshot)
	found.live = gjson.Parse(item)
	return found
}

func (s *situation) strayChildren(k *kind) (strays []engine.Stray) {
	for _, name := range k.namesIn(s) {
		if child := s.of(s.stack.childOf(s.node, k, name)); child.isStray() {
			strays = append(strays, child.asStray())
		}
	}
	return strays
}

func (s *situation) isStray() bool {
	return !s.declared() && s.live.Exists() && s.readClaim().owner == s.stack.name && s.maker() == ""
}

func (s *situation) asStray() engine.Stray {
	return engine.Stray{Node: s.shortID(), Location: s.locationOrGlobal()}
}

// withNamesakes looks for an absent node in the other zones and regions, where it runs on after its location was edited.
func (s *situation) withNamesakes(plan engine.Plan) engine.Plan {
	k := s.kind
	if s.live.Exists() || s.leftover || s.Memo != "" || k.mark.key == "" || s.parent != nil || k.scope == global || k.scope == ofProject {
		return plan
	}
	q := k.everywhereIn(s.project)
	items := s.listIfPossible(q)
	var places []string
	for _, key := range s.stack.keysNamed(q, items, s.name) {
		if found := s.listed(key, items[key]); found != nil && found.isStray() {
			plan.Strays, places = append(plan.Strays, found.asStray()), append(places, found.locationOrGlobal())
		}
	}
	if len(places) > 0 {
		plan.Message = sentence(plan.Message, fmt.Sprintf(
			"the stack has one of that name in %s: declare it there, or delete it with salmon prune --everywhere", strings.Join(places, ", ")))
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
	if index == nil || reflect.ValueOf(index.items).Pointer() != reflect.ValueOf(items).Pointer() {
		index = &nameIndex{items: items, keys: map[string][]string{}}
		for _, key := range slices.Sorted(maps.Keys(items)) {
			index.keys[baseName(key)] = append(index.keys[baseName(key)], key)
		}
		st.byBaseName.Store(q.Key(), index)
	}
	return index.keys[name]
}
