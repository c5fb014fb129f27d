package engine

import (
	"bytes"
	"index/suffixarray"
	"path"
	"regexp"
	"slices"
	"sort"
	"strings"
)

// A finder resolves needs, once all its vertices have been added.
type finder struct {
	vertices []*vertex
	matches  map[ID][]*vertex
	ids      *idIndex
	misses   int
}

func (f *finder) add(v *vertex) {
	if f.matches == nil {
		f.matches = map[ID][]*vertex{}
	}
	f.vertices, f.matches[v.ID] = append(f.vertices, v), []*vertex{v}
}

func (f *finder) find(pattern ID) []*vertex {
	if found, ok := f.matches[pattern]; ok || len(f.vertices) == 0 {
		return found
	}
	if f.ids == nil {
		f.ids = newIDIndex(f.vertices)
	}
	candidates := f.ids.candidates(string(pattern))
	f.matches[pattern] = matching(string(pattern), candidates)
	f.misses += len(candidates) - len(f.matches[pattern])
	return f.matches[pattern]
}

// An idIndex finds the ids that a glob may match without trying them all, which is slow with a glob for each copy.
type idIndex struct {
	vertices []*vertex
	// text holds each vertex's names, a line each, from its offset in starts.
	text   *suffixarray.Index
	starts []int
}

// flatten hides slashes, at which path.Match would stop a *.
func flatten(text string) string { return strings.ReplaceAll(text, "/", "\x00") }

// namesOf returns an id, and also the id without its place if it has one, both flattened.
func namesOf(id ID) []string {
	if at := strings.LastIndex(string(id), "@"); at > 0 && strings.Contains(string(id[at:]), "/") {
		return []string{flatten(string(id)), flatten(string(id[:at]))}
	}
	return []string{flatten(string(id))}
}

func newIDIndex(vertices []*vertex) *idIndex {
	x := &idIndex{vertices: vertices}
	var text bytes.Buffer
	for _, v := range vertices {
		x.starts = append(x.starts, text.Len())
		text.WriteString("\n" + strings.Join(v.names, "\n") + "\n")
	}
	x.text = suffixarray.New(text.Bytes())
	return x
}

var wildcard = regexp.MustCompile(`(?s)[*?]|\\.|\[(\\.|[^\]])*\]`)

// candidates returns, in order, the vertices that hold the rarest of the glob's literal parts.
func (x *idIndex) candidates(glob string) []*vertex {
	parts := wildcard.Split("\n"+flatten(glob)+"\n", -1)
	for most := 8; most < len(x.vertices); most *= 8 {
		for _, part := range parts {
			if offsets := x.text.Lookup([]byte(part), most); part != "" && len(offsets) < most {
				return x.verticesAt(offsets)
			}
		}
	}
	return x.vertices
}

func (x *idIndex) verticesAt(offsets []int) (found []*vertex) {
	slices.Sort(offsets)
	for _, offset := range offsets {
		found = append(found, x.vertices[sort.SearchInts(x.starts, offset+1)-1])
	}
	return slices.Compact(found)
}

// matching returns the vertices that a glob names.
func matching(glob string, vertices []*vertex) (found []*vertex) {
	glob = flatten(glob)
	matches := func(name string) bool {
		ok, err := path.Match(glob, name)
		return ok && err == nil
	}
	for _, v := range vertices {
		if slices.ContainsFunc(v.names, matches) {
			found = append(found, v)
		}
	}
	return found
}
