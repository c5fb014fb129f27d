package driver

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/tidwall/gjson"

	"salmon/engine"
	"salmon/nodes/gcp/gcloud"
	"salmon/nodes/gcp/internal/kind"
)

// A situation is a node before a snapshot: all that its plan is made from. It implements [kind.Observed].
type situation struct {
	*node
	*reading
	// failed holds the first read that failed. Situations of other nodes share it,
	// so that no plan can rest on a read that nobody looked at.
	failed *error
	// live is the resource as gcloud printed it. It does not exist if the resource does not.
	live gjson.Result
	// claim is nil until it has been read.
	claim *kind.Claim
	// supposing says that some values are made up, so that there is nothing to check before a stop.
	supposing bool
}

// A reading is one look at a snapshot.
type reading struct {
	snapshot engine.Snapshot
	// wanted collects the queries that the snapshot lacks.
	wanted []engine.Query
	// tooNarrow says that a field was needed which a narrow list lacks, and wide that none is used.
	tooNarrow, wide bool
	// uncompared says which projects could not be told apart.
	uncompared []string
	// denied names the kinds that a search could not list.
	denied []string
	// answers, unless it is nil, collects the listings that were looked at.
	answers map[string]answer
}

func newSituation(n *node, snapshot engine.Snapshot) *situation {
	return &situation{node: n, reading: &reading{snapshot: snapshot}, failed: new(error)}
}

func (s *situation) Exists() bool      { return s.live.Exists() }
func (s *situation) Now() time.Time    { return s.snapshot.Now }
func (s *situation) Goal() engine.Goal { return s.snapshot.Goal }
func (s *situation) Serving() bool     { return s.snapshot.Serving }
func (s *situation) Lagging() bool     { return s.snapshot.Lagging }
func (s *situation) Memo() string      { return s.snapshot.Memo }
func (s *situation) Fail(err error)    { *s.failed = cmp.Or(*s.failed, err) }

func (s *situation) Permitted(permission string) bool {
	return s.permits(s.snapshot.Grants, permission)
}

func (s *situation) With(permissions ...string) kind.Observed {
	n, wider := *s.node, *s
	n.may, wider.node = slices.Concat(n.may, permissions), &n
	return &wider
}

// readAhead names the reads that are sure to be needed, so that they start together.
func (s *situation) readAhead() {
	if own := s.Query(); s.parent != nil && own.Key() != s.parent.Query().Key() {
		s.Peek(s.beside(s.parent).Query()) // a child is only looked for in a parent that exists
	} else {
		s.Peek(own)
	}
	for _, twin := range s.twins {
		s.Peek(s.beside(twin).Query())
	}
	if s.Goal() == engine.Down {
		if s.kind.Delete.TakesAlong != "" && s.Memo() != deleted {
			s.Peek(s.beside(s.stack.nodeAt(s.stack.Kind(s.kind.Delete.TakesAlong), s.place, s.name)).Query())
		}
		return
	}
	for i := range s.kind.Fields {
		if f := &s.kind.Fields[i]; f.Type.ReadsTarget {
			if target := f.Type.Target(s.stack, s.Text(f.Key)); target != nil {
				s.Peek(s.beside(nodeBehind(target)).Query())
			}
		}
	}
}

func (s *situation) Peek(q engine.Query) engine.Listing {
	key := q.Key()
	listing, read := s.snapshot.Listings[key]
	if s.answers != nil {
		s.answers[key] = answer{key, read, listing}
	}
	if read {
		return listing
	}
	s.wanted = append(s.wanted, q)
	return s.snapshot.Listing(q)
}

func (s *situation) List(q engine.Query) map[string]string {
	listing := s.Peek(q)
	if listing.Err != nil && !s.apiKnownOff(listing.Err) && !s.projectKnownAbsent(listing.Err) {
		s.Fail(listing.Err)
	}
	return listing.Items
}

// apiKnownOff reports whether a read failed because of an API that the recipe will turn on,
// so that nothing of it exists yet.
func (s *situation) apiKnownOff(err error) bool {
	if s.Goal() == engine.Down && s.kind.OutlivesAPI && !s.snapshot.AfterUp || s.kind.EnablesAPIs ||
		reasonOf(err) != gcloud.APIDisabled {
		return false
	}
	api := s.stack.byPath[kind.APIPath(s.Project(), s.kind.API)]
	return api != nil && !s.of(api).Exists()
}

// projectKnownAbsent reports whether a read failed in a project that the recipe has yet to create, or has deleted.
func (s *situation) projectKnownAbsent(err error) bool {
	project := s.stack.byPath[kind.ProjectPath(s.Project())]
	failure, failed := errors.AsType[*engine.Failure](err)
	return project != nil && project.path != s.path && failed && failure.Class == engine.Final &&
		!s.of(project).Exists()
}

func reasonOf(err error) engine.Reason {
	if failure, ok := errors.AsType[*engine.Failure](err); ok {
		return failure.Reason
	}
	return ""
}

func (s *situation) Of(other kind.Declared) kind.Observed { return s.of(nodeBehind(other)) }

// of returns the situation of another node, read.
func (s *situation) of(n *node) *situation {
	other := s.beside(n)
	other.observe()
	return other
}

// beside is of, before the resource is looked for.
func (s *situation) beside(n *node) *situation {
	return &situation{node: n, reading: s.reading, failed: s.failed}
}

// apart returns the same situation, in which a read may fail without failing the plan.
func (s *situation) apart() *situation {
	apart := *s
	apart.failed = new(error)
	return &apart
}

func (s *situation) As(item gjson.Result) kind.Observed {
	other := s.beside(s.node)
	other.live = item
	other.dropIgnored()
	return other
}

func (s *situation) observe() {
	if isVersioned(s.kind) || s.Waits(s.kind.Qualifier) {
		s.fillInputs() // its own plan tells what is wrong with them
	}
	var err error
	if s.live, err = s.kind.Locator.Observe(s); err != nil {
		s.Fail(kind.Unreadable("its list", err))
	}
	// It is read all the same: what cannot be read now could not be made again either.
	if s.goesInAReplacement() {
		s.live = gjson.Result{}
	}
	s.dropIgnored()
}

func (s *situation) Get(path string) gjson.Result {
	switch top := kind.TopOf(path); {
	case top == "" || slices.Contains(s.fields(), top):
	case slices.Contains(s.stack.projections[s.kind], top):
		s.tooNarrow = s.tooNarrow || s.Exists()
	default:
		s.Fail(fmt.Errorf("salmon needs %s of a %s, and did not read it: please report that", top, s.kind.Name))
	}
	return s.live.Get(path)
}

func (s *situation) Live(key string) kind.Value {
	v, err := s.readField(s.kind.Field(key))
	if err != nil {
		s.Fail(kind.Unreadable(key, err))
	}
	return s.withProjectsAsDeclared(key, v)
}

func (s *situation) readField(f *kind.Field) (v kind.Value, err error) {
	if f.Read != nil {
		v, err = f.Read(s)
	} else {
		v, err = f.Type.ReadValue(s.Get(f.Path))
	}
	switch {
	case err == nil && v.Empty() && f.Required && s.Exists():
		return v, errors.New("it is not there")
	case v.Empty():
		return kind.One(f.Absent), err
	}
	return v, err
}

func (s *situation) maker() kind.Maker { return s.kind.Behavior.MadeBy(s) }

// goesInAReplacement reports whether up will have deleted the resource by the time of the node that is being planned.
func (s *situation) goesInAReplacement() bool {
	replaced := func(n *node) bool { return s.snapshot.Replaced[n.meta.ID] }
	return replaced(s.node) || slices.ContainsFunc(s.wholes, replaced)
}
