package gcp

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"salmon/engine"
	"salmon/internal/decl"
	"salmon/nodes"
	"salmon/nodes/gcp/gcloud"
)

// A situation is a node before a snapshot: all that its plan is made from.
type situation struct {
	*node
	engine.Snapshot
	// live is the resource as gcloud printed it. It does not exist if the resource does not.
	live gjson.Result
	// pending are the keys that wait for an output.
	pending nodes.Keys
	claim   claim

	// wanted collects the queries that the snapshot lacks, and failed the first read that failed.
	// Situations of other nodes share them, so that no plan can rest on a read that nobody looked at.
	wanted *[]engine.Query
	failed *error
}

func newSituation(n *node, snapshot engine.Snapshot) *situation {
	return &situation{node: n, Snapshot: snapshot, wanted: new([]engine.Query), failed: new(error)}
}

// readAhead names the reads that are sure to be needed, so that they start together.
func (s *situation) readAhead() {
	if s.parent != nil && s.query().Key() != s.parent.query().Key() {
		s.want(s.parent.query()) // a child is only looked for in a parent that exists
	} else {
		s.want(s.query())
	}
	if along := kindsByName[s.kind.takesAlong]; along != nil && s.Goal == engine.Down && s.Memo != deleted {
		s.want(s.stack.nodeAt(along, s.place, s.name).query())
	}
	for _, f := range s.kind.fields {
		if f.value.refers != "address" || s.Goal == engine.Down {
			continue
		}
		if reserved := s.stack.nodeOf("address", s.text(f.key)); reserved != nil {
			s.want(reserved.query())
		}
	}
}

func (s *situation) want(q engine.Query) {
	if _, read := s.Listings[q.Key()]; !read {
		*s.wanted = append(*s.wanted, q)
	}
}

// list returns a query's items. If the read failed they are none, and the plan will be unknown whatever is made of that.
func (s *situation) list(q engine.Query) map[string]string {
	listing := s.Listing(q)
	if listing.Err != nil {
		s.want(q)
		if !s.apiKnownOff(listing.Err) {
			s.fail(listing.Err)
		}
	}
	return listing.Items
}

// listIfValid is list for a query that holds a name from the recipe. It reports false if GCP knows no such name.
func (s *situation) listIfValid(q engine.Query) (_ map[string]string, valid bool) {
	failure, failed := errors.AsType[*engine.Failure](s.Listing(q).Err)
	if failed && failure.Class == engine.Final && (failure.Reason == gcloud.NotFound || failure.Reason == "project-not-found" ||
		strings.Contains(failure.Message, "Invalid value for field")) {
		return nil, false
	}
	return s.list(q), true
}

// listIfPossible is list for a hint, which no verdict rests on.
func (s *situation) listIfPossible(q engine.Query) map[string]string {
	s.want(q)
	return s.Listing(q).Items
}

func (s *situation) fail(err error) { *s.failed = cmp.Or(*s.failed, err) }

// apiKnownOff reports whether a read failed because of an API that the recipe will turn on, so that nothing of it exists yet.
func (s *situation) apiKnownOff(err error) bool {
	failure, ok := errors.AsType[*engine.Failure](err)
	api := s.stack.byPath[servicePath(s.project, s.kind.api)]
	if s.Goal == engine.Down && s.kind.outlivesAPI {
		return false
	}
	return ok && failure.Reason == gcloud.APIDisabled && api != nil && api.kind != s.kind && !s.of(api).live.Exists()
}

// of returns the situation of another node, read.
func (s *situation) of(n *node) *situation {
	other := &situation{node: n, Snapshot: s.Snapshot, wanted: s.wanted, failed: s.failed}
	other.observe()
	return other
}

// observe finds the resource.
func (s *situation) observe() {
	if s.kind.find == nil {
		s.live = gjson.Parse(s.list(s.query())[s.path])
		return
	}
	var err error
	if s.live, err = s.kind.find(s); err != nil {
		s.fail(unreadable("its list", err))
	}
}

// unreadable is the error of something in gcloud's output that cannot be understood.
func unreadable(what string, err error) error {
	return &engine.Failure{Reason: "unreadable", Message: fmt.Sprintf(
		"gcloud's output for %s cannot be understood (%v): look at the resource, and see that gcloud and salmon are up to date", what, err)}
}

// fillInputs parses the keys that take outputs, as far as those are known.
func (s *situation) fillInputs() objection {
	if len(s.deferred) == 0 {
		return objection{}
	}
	filled := *s.node
	filled.values, filled.deferred, s.pending = maps.Clone(s.values), nodes.Keys{}, nodes.Keys{}
	for _, key := range decl.Names(s.deferred) {
		v, complete := decl.Fill(s.deferred[key], s.Inputs)
		if !complete {
			s.pending[key], filled.deferred[key] = v, v
			continue
		}
		parsed, err := s.kind.field(key).value.parseValue(s.node, v)
		if err != nil {
			return objection{"bad-input", fmt.Sprintf("%s, with its outputs filled in: %v", key, err)}
		}
		filled.values[key] = parsed
	}
	if s.kind.validate != nil {
		if flaws := s.kind.validate(&filled); len(flaws) > 0 {
			return objection{"bad-input", "with its outputs filled in: " + flaws[0].message}
		}
	}
	s.node = &filled
	return objection{}
}

func (s *situation) permitted(permission string) bool { return s.permits(s.Grants, permission) }

// liveValue reads a key of the resource. If it cannot be understood, the plan will be unknown.
func (s *situation) liveValue(key string) value {
	f := s.kind.field(key)
	v, err := s.readField(f)
	if err != nil {
		s.fail(unreadable(key, err))
	}
	return v
}

func (s *situation) readField(f *field) (v value, err error) {
	if f.read != nil {
		v, err = f.read(s)
	} else {
		v, err = f.value.readValue(s.live.Get(f.path))
	}
	switch {
	case err == nil && v.empty() && f.required:
		return v, errors.New("it is not there")
	case v.empty():
		return one(f.absent), err
	}
	return v, err
}

func (s *situation) outputs() map[string]string {
	if len(s.kind.outputs) == 0 || !s.live.Exists() {
		return nil
	}
	outputs := map[string]string{}
	for _, o := range s.kind.outputs {
		var found value
		if o.known != nil {
			found = one(o.known(s.node))
		}
		for _, item := range s.live.Get(o.path).Array() {
			found.items = append(found.items, item.String())
		}
		if text := found.text(); text != "" {
			outputs[o.name] = text
		}
	}
	return outputs
}

// stateBy judges a resource by its status, given those that are steady and those that are passing.
func (s *situation) stateBy(path string, steadyOnes, passingOnes []string) state {
	status := s.live.Get(path).String()
	if slices.Contains(steadyOnes, status) {
		return steady
	}
	if slices.Contains(passingOnes, status) {
		return state{verdict: engine.Settling, reason: "in-transition", message: "it is " + status}
	}
	return state{verdict: engine.Unknown, reason: "unreadable",
		message: fmt.Sprintf("its %s is %q, which salmon does not know: look at the resource, and see that salmon is up to date", path, status)}
}
