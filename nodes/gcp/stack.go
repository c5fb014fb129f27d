package gcp

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"sync"

	"salmon/engine"
	"salmon/nodes"
)

// A stack is what its nodes share. It does not change once they are linked.
type stack struct {
	name string
	place
	// broken says that the top level has a bad project or location, which no node need repeat.
	broken   bool
	dir      string
	readFile func(string) ([]byte, error)
	files    map[string]string

	nodes  []*node
	byID   map[engine.ID]*node
	byPath map[string]*node
	byName map[kindAndName][]*node
	// known are the outputs that follow from the recipe alone.
	known map[engine.Output]string
	// lists are the shared reads: one per kind, project and scope, over every location in use.
	lists map[listKey]*sharedList
	// recipe holds the declared nodes by path, in a stack of leftovers.
	recipe map[string]*node
	// byBaseName caches a *nameIndex for each query that is searched for namesakes.
	byBaseName sync.Map
}

type kindAndName struct {
	kind *kind
	name string
}

var stackPattern = regexp.MustCompile(`^[a-z0-9][-_a-z0-9]{0,62}$`)

func newStack(top nodes.Stack) (*stack, nodes.Problems) {
	st := &stack{
		name: top.Name, dir: top.Dir, readFile: top.ReadFile, files: map[string]string{},
		byID: map[engine.ID]*node{}, byPath: map[string]*node{}, byName: map[kindAndName][]*node{},
		known: map[engine.Output]string{}, lists: map[listKey]*sharedList{},
	}
	if st.readFile == nil {
		st.readFile = os.ReadFile
	}
	var problems nodes.Problems
	fail := func(key, message string) { problems = append(problems, nodes.Problem{Message: key + ": " + message}) }
	if !stackPattern.MatchString(st.name) {
		fail("stack", fmt.Sprintf("%q cannot be a label's value, which marks what the stack owns: "+
			"use 1 to 63 lower-case letters, digits, hyphens and underscores", st.name))
	}
	parse := func(key, text string, parse func(string) (string, error)) string {
		if text == "" {
			return ""
		}
		parsed, err := parse(text)
		if err != nil {
			st.broken = true
			fail(key, err.Error())
		}
		return parsed
	}
	st.place = place{parse("project", top.Project, parseProject), parse("region", top.Region, parseRegion), parse("zone", top.Zone, parseZone)}
	if st.zone != "" && st.region == "" {
		st.region = regionOf(st.zone)
	} else if st.zone != "" && st.region != regionOf(st.zone) {
		fail("region", fmt.Sprintf("the zone %s is not in %s: leave the region out, since it follows from the zone", st.zone, st.region))
	}
	return st, problems
}

// localPath applies the recipe's folder to a path.
func (st *stack) localPath(path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(st.dir, path)
}

// file returns a file's text, read once however many copies name it.
func (st *stack) file(path string) (string, error) {
	path = st.localPath(path)
	if text, ok := st.files[path]; ok {
		return text, nil
	}
	data, err := st.readFile(path)
	if err != nil {
		return "", fmt.Errorf("%w: paths are relative to the recipe", err)
	}
	st.files[path] = string(data)
	return st.files[path], nil
}

func (st *stack) add(n *node) {
	st.nodes, st.byPath[n.path] = append(st.nodes, n), n
	key := kindAndName{n.kind, n.name}
	st.byName[key] = append(st.byName[key], n)
}

// assignIDs gives ids to nodes of one kind. Those that would share one add their place.
func (st *stack) assignIDs(ofKind []*node) {
	shared := map[engine.ID]int{}
	for _, n := range ofKind {
		shared[n.shortID()]++
	}
	for _, n := range ofKind {
		n.meta.ID = n.shortID()
		if shared[n.meta.ID] > 1 {
			n.meta.ID += engine.ID("@" + n.project + "/" + n.locationOrGlobal())
		}
		st.byID[n.meta.ID] = n
		for _, o := range n.kind.outputs {
			n.meta.Outputs = append(n.meta.Outputs, o.name)
			if o.known != nil {
				st.known[engine.Output{Node: n.meta.ID, Name: o.name}] = o.known(n)
			}
		}
	}
}

func (n *node) shortID() engine.ID {
	if n.parent != nil {
		return engine.ID(n.kind.name + "/" + n.parent.name + "/" + n.name)
	}
	return engine.ID(n.kind.name + "/" + n.name)
}

func (p place) locationOrGlobal() string {
	if p.location() == "" {
		return "global"
	}
	return p.location()
}

// nodeAt returns the node of a resource: the declared one, or one that only says where it is.
func (st *stack) nodeAt(k *kind, p place, name string) *node {
	path := k.pathOf(p, name)
	if n := st.byPath[path]; n != nil {
		return n
	}
	return &node{kind: k, stack: st, name: name, place: p, path: path}
}

// nodeOf is nodeAt for a path or URL. It returns nil for one that is not of the kind.
func (st *stack) nodeOf(kindName, link string) *node {
	k := kindsByName[kindName]
	p, name, ok := k.splitPath(link, "")
	if !ok {
		return nil
	}
	return st.nodeAt(k, p, name)
}

// childOf is nodeAt for a resource that lives in a parent.
func (st *stack) childOf(parent *node, k *kind, name string) *node {
	path := parent.path + "/" + k.collection + "/" + name
	if n := st.byPath[path]; n != nil {
		return n
	}
	return &node{kind: k, stack: st, name: name, place: parent.place, path: path, parent: parent}
}

// declares reports whether the recipe has a node at the path.
func (st *stack) declares(path string) bool {
	if st.recipe != nil {
		return st.recipe[path] != nil
	}
	return st.byPath[path] != nil
}
