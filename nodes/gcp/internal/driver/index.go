package driver

import (
	"errors"
	"reflect"
	"slices"
	"sync"

	"salmon/engine"
	"salmon/nodes/gcp/internal/kind"
)

// An index holds what the resources of one kind in a project refer to.
// Thousands of nodes may ask for their users, so it is made once for each set of reads.
type index struct {
	all    []found
	byName map[string][]use
	// denied names the kinds that could not be listed, and failed is any other read that failed.
	denied []string
	failed error
	// reads are what it was made from, and wanted those that it still lacked.
	reads  []answer
	wanted []engine.Query
}

// A found resource is one that a search of the whole project has come across.
type found struct {
	*node
	maker kind.Maker
	claim kind.Claim
	// raw is how gcloud printed it.
	raw string
}

// A use is one reference of a resource that exists.
type use struct {
	found
	relation kind.Relation
	loose    bool
}

type answer struct {
	key     string
	read    bool
	listing engine.Listing
}

type indexKey struct {
	project string
	kind    *kind.Kind
}

// A cachedIndex holds the latest few, since nodes are at different rounds of their reads.
type cachedIndex struct {
	sync.Mutex
	latest []*index
}

const mostCached = 6

func (x *index) naming(target *node) (uses []use) {
	for _, name := range append([]string{target.path}, target.links().Provides...) {
		uses = append(uses, x.byName[name]...)
	}
	return uses
}

// indexOf searches the resource's project for a kind.
func (s *situation) indexOf(k *kind.Kind) *index {
	stored, _ := s.stack.indexes.LoadOrStore(indexKey{s.Project(), k}, &cachedIndex{})
	cached := stored.(*cachedIndex)
	cached.Lock()
	defer cached.Unlock()
	at := slices.IndexFunc(cached.latest, func(x *index) bool { return x.isMadeFrom(s.snapshot) })
	if at < 0 {
		older := cached.latest[:min(len(cached.latest), mostCached-1)]
		at, cached.latest = 0, append([]*index{s.stack.newIndex(s.snapshot, s.Project(), k)}, older...)
	}
	x := cached.latest[at]
	s.wanted = append(s.wanted, x.wanted...)
	s.Fail(x.failed)
	return x
}

func (x *index) isMadeFrom(snapshot engine.Snapshot) bool {
	return !slices.ContainsFunc(x.reads, func(then answer) bool {
		now, read := snapshot.Listings[then.key]
		return read != then.read || !errors.Is(now.Err, then.listing.Err) || !isSameMap(now.Items, then.listing.Items)
	})
}

func isSameMap(a, b map[string]string) bool {
	return reflect.ValueOf(a).Pointer() == reflect.ValueOf(b).Pointer()
}

func (st *stack) newIndex(snapshot engine.Snapshot, project string, k *kind.Kind) *index {
	whole := st.emptyStack(st.name)
	whole.surveyed = map[string][]string{project: nil}
	// The index serves any node, so it gets nothing of the snapshot but the reads.
	root := newSituation(&node{stack: whole}, engine.Snapshot{Listings: snapshot.Listings, Now: snapshot.Now})
	root.answers = map[string]answer{}
	x, v := &index{byName: map[string][]use{}}, newSurvey(root, project)
	for _, s := range v.find(k) {
		x.add(s)
	}
	for _, a := range root.answers {
		x.reads = append(x.reads, a)
	}
	x.denied, x.failed, x.wanted = root.denied, *root.failed, root.wanted
	return x
}

func (x *index) add(s *situation) {
	live := s.asFound()
	f := found{node: s.node, maker: s.maker(), raw: s.live.Raw}
	if s.kind.Owner.Mark != nil {
		f.claim = s.Claim()
	}
	x.all = append(x.all, f)
	byKeys := map[string]bool{}
	for i := range s.kind.Fields {
		field := &s.kind.Fields[i]
		for _, name := range live.namedBy(field) {
			name = s.withOwnProjectByID(name)
			if byKeys[name] = true; field.Key != s.kind.Parent {
				x.byName[name] = append(x.byName[name], use{f, field.Relation, field.Loose})
			}
		}
	}
	for _, name := range s.liveReferences(live) {
		if !byKeys[name] {
			x.byName[name] = append(x.byName[name], use{found: f})
		}
	}
}
