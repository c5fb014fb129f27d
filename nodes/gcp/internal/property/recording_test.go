package property

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"salmon/engine"
	"salmon/nodes/gcp/internal/kindtest"
)

// A recording is one file of testdata. Stories share it, and do not change it.
type recording struct {
	kindtest.Recording
	name string
	// ids are those of all versions, in the order of the recipe.
	ids      []engine.ID
	versions map[engine.ID][]*kindtest.Version
	// marked are the nodes that carry a mark of their own.
	marked map[engine.ID]bool
}

func loadRecordings(t *testing.T) (all []*recording) {
	recorded := kindtest.Recordings(t)
	for _, name := range slices.Sorted(maps.Keys(recorded)) {
		r := &recording{
			Recording: recorded[name], name: name,
			versions: map[engine.ID][]*kindtest.Version{}, marked: map[engine.ID]bool{},
		}
		for _, v := range slices.Concat(r.Lines...) {
			if r.versions[v.ID] = append(r.versions[v.ID], v); len(r.versions[v.ID]) == 1 {
				r.ids = append(r.ids, v.ID)
			}
			r.evenTimes(v.Makes)
			shown := resource{Version: v}.shown()
			r.marked[v.ID] = r.marked[v.ID] || marksAsLabels.MatchString(shown) || marksAsText.MatchString(shown)
		}
		all = append(all, r)
	}
	return all
}

var timestamp = regexp.MustCompile(`"\d{4}-\d\d-\d\dT[^"]+"`)

// evenTimes hides that the versions were recorded one after another, or a change would look like a new resource.
func (r *recording) evenTimes(answers kindtest.Answers) {
	now, _ := r.At.MarshalJSON() // it has been read from JSON
	for _, items := range answers {
		for key, item := range items {
			items[key] = timestamp.ReplaceAllFunc(item, func(text []byte) []byte {
				if at := (time.Time{}); at.UnmarshalJSON(text) == nil && at.Before(r.At) && r.At.Sub(at) < time.Hour {
					return now
				}
				return text
			})
		}
	}
}

func (r *recording) deletesOf(id engine.ID) (calls []*kindtest.Call) {
	for _, v := range r.versions[id] {
		if v.Delete != nil {
			calls = append(calls, v.Delete)
		}
	}
	return calls
}

func (r *recording) isDelete(id engine.ID, call *kindtest.Call) bool {
	// A resource under deletion protection has no delete on record.
	if group, deletes := strings.CutSuffix(call.Command, " delete"); deletes {
		for _, v := range r.versions[id] {
			if v.Create != nil && v.Create.Name == call.Name && strings.HasPrefix(v.Create.Command, group+" ") {
				return true
			}
		}
	}
	return slices.ContainsFunc(r.deletesOf(id), func(own *kindtest.Call) bool {
		return own.Command == call.Command && own.Name == call.Name
	})
}

func (r *recording) isDeleteFlag(id engine.ID, flag string) bool {
	return slices.ContainsFunc(r.deletesOf(id), func(own *kindtest.Call) bool {
		return slices.Contains(own.Flags, flag)
	})
}

// idOf is needed since prune may know a resource under another id than the recipe did,
// and since a resource's own steps remove a grant that makes it public.
func (r *recording) idOf(id engine.ID, call *kindtest.Call) (_ engine.ID, known bool) {
	for _, other := range r.ids {
		if (r.versions[id] == nil || isGrant(other) && !isGrant(id)) &&
			slices.ContainsFunc(r.deletesOf(other), func(own *kindtest.Call) bool {
				return own.Command == call.Command && own.Name == call.Name && slices.Equal(own.Flags, call.Flags)
			}) {
			return other, true
		}
	}
	return id, r.versions[id] != nil
}
