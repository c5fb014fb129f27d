package gcp

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"salmon/engine"
	"salmon/nodes/gcp/gcloud"
)

// A survey finds what exists in a project, with no recipe to say what to look for.
// Like a plan it is pure, and is made again until it asks for nothing new.
type survey struct {
	// The situation is that of no resource: its node only has the stack and the project.
	*situation
	// locations are listed by name too, since a list across all locations is silent about one that did not answer.
	locations []string
	// unlisted holds the kinds that could not be listed for a lasting cause.
	unlisted map[*kind]unlisted
	// answered says that some kind was listed.
	answered bool
}

// An unlisted kind has an API that is off, or is denied to the caller.
type unlisted struct {
	apiOff  bool
	failure error
}

func (u unlisted) cause(k *kind) string {
	if u.apiOff {
		return "the API " + k.api + " is off"
	}
	return "you have no permission to list that kind"
}

// mayExist reports whether the project could have resources of a kind that could not be listed.
func (u unlisted) mayExist(k *kind) bool { return !u.apiOff || k.outlivesAPI }

// untilRead calls look with ever fuller snapshots, and returns the error of the last call's reads.
func untilRead(ctx context.Context, e engine.Engine, st *stack, look func(*situation)) error {
	snapshot := engine.Snapshot{Listings: map[string]engine.Listing{}}
	for {
		s := newSituation(&node{stack: st}, snapshot)
		if look(s); len(*s.wanted) == 0 {
			return *s.failed
		}
		read := e.Read(ctx, *s.wanted...)
		maps.Copy(snapshot.Listings, read.Listings)
		snapshot.Now = read.Now
	}
}

func newSurvey(root *situation, project string, locations []string) *survey {
	s := *root
	s.node = &node{stack: root.stack, place: place{project: project}}
	// What one resource looks up of another then comes from the same lists.
	for _, k := range kinds {
		for _, sc := range k.listScopes() {
			s.stack.lists[listKey{k, project, sc}] = &sharedList{query: k.everywhereIn(project)}
		}
	}
	return &survey{situation: &s, locations: locations, unlisted: map[*kind]unlisted{}}
}

// everywhereIn lists the kind in all locations. That is never used to call something absent.
func (k *kind) everywhereIn(project string) engine.Query {
	if k.everywhere != nil {
		return k.everywhere(k, project)
	}
	return k.listQuery(project, global, nil)
}

// listScopes returns the scopes of the kind's shared lists.
func (k *kind) listScopes() []scope {
	switch {
	case k.query != nil:
		return nil
	case k.field("global") != nil:
		return []scope{k.scope, global}
	}
	return []scope{k.scope}
}

// find returns the resources of a kind, read.
func (v *survey) find(k *kind) (found []*situation) {
	// A failure is set apart until its cause is known.
	inner := *v.situation
	inner.node, inner.failed = &node{kind: k, stack: v.stack, place: v.place}, new(error)
	within := &survey{situation: &inner, locations: v.locations, unlisted: v.unlisted}
	look := k.survey
	if look == nil {
		look = everyItem
	}
	for _, n := range look(within, k) {
		if s := within.of(n); s.live.Exists() {
			s.failed = v.failed
			found = append(found, s)
		}
	}
	switch failure, _ := errors.AsType[*engine.Failure](*inner.failed); {
	case failure != nil && failure.Reason == gcloud.APIDisabled && v.isOff(k.api):
		v.unlisted[k] = unlisted{apiOff: true}
		return nil
	case failure != nil && failure.Reason == "permission-denied":
		v.unlisted[k] = unlisted{failure: failure}
		return nil
	}
	v.fail(*inner.failed)
	v.answered = v.answered || k.parent == "" && k.mark.key != "" || len(found) > 0
	return found
}

// allDenied returns a denial if no kind at all could be listed.
func (v *survey) allDenied() error {
	for _, k := range kinds {
		if failure := v.unlisted[k].failure; failure != nil && !v.answered {
			return failure
		}
	}
	return nil
}

// isOff asks the project's own list of services, since gcloud's error may be about the caller's quota project.
func (v *survey) isOff(api string) bool {
	service := v.stack.nodeAt(kindsByName["service"], place{project: v.project}, api)
	if api == service.kind.api {
		return false
	}
	v.want(service.query())
	listing := v.Listing(service.query())
	if failure, ok := errors.AsType[*engine.Failure](listing.Err); ok && failure.Reason == "permission-denied" {
		v.fail(fmt.Errorf("gcloud says that %s is off, and the project's list of services is needed to believe it: %w", api, failure))
	}
	return listing.Err == nil && listing.Items[api] == ""
}

// maker says what made the resource, if a person did not.
func (s *situation) maker() string {
	if s.kind.madeByOthers == nil {
		return ""
	}
	return s.kind.madeByOthers(s)
}

// everyItem lists a Compute kind.
func everyItem(v *survey, k *kind) (found []*node) {
	items := map[string]string{}
	maps.Copy(items, v.list(k.everywhereIn(v.project)))
	if locations := v.locationsOf(k.scope); k.scope != global && len(locations) > 0 {
		q := k.listQuery(v.project, k.scope, locations)
		maps.Copy(items, v.list(q))
		v.stack.lists[listKey{k, v.project, k.scope}] = &sharedList{locations: locations, query: q, elsewhere: new(k.everywhereIn(v.project))}
	}
	for _, path := range slices.Sorted(maps.Keys(items)) {
		// A list may hold more sorts than the kind is for, such as regional disks.
		if n := v.stack.nodeOf(k.name, path); n != nil && n.fits(k) {
			found = append(found, n)
		}
	}
	return found
}

// locationsOf returns the survey's zones or its regions.
func (v *survey) locationsOf(s scope) []string {
	var locations []string
	for _, location := range v.locations {
		if at := v.at(location).within(s); at.location() != "" && (s != zonal || at.zone != "") {
			locations = append(locations, at.location())
		}
	}
	return set(locations...).items
}

// everyChild is the survey of a kind that lives in a parent.
func everyChild(v *survey, k *kind) (found []*node) {
	for _, parent := range v.find(k.parentKind()) {
		if parent.maker() != "" {
			continue
		}
		parent.failed = v.failed
		for _, name := range k.namesIn(parent) {
			found = append(found, v.stack.childOf(parent.node, k, name))
		}
	}
	return found
}

// parentKind is nil for a kind that lives in none.
func (k *kind) parentKind() *kind {
	if k.parent == "" {
		return nil
	}
	return kindsByName[k.field(k.parent).value.refers]
}

// theProjectItself is the survey of a kind that is a setting of the project.
func theProjectItself(path func(project string) string) func(*survey, *kind) []*node {
	return func(v *survey, k *kind) []*node {
		return []*node{{kind: k, stack: v.stack, name: v.project, place: v.place, path: path(v.project)}}
	}
}

// apisOfKinds looks for the APIs that salmon's kinds use. A project has dozens more, which would only be clutter.
func apisOfKinds(v *survey, k *kind) (found []*node) {
	var apis []string
	for _, other := range kinds {
		if other != k && other.api != "" {
			apis = append(apis, other.api)
		}
	}
	for _, api := range set(apis...).items {
		found = append(found, v.stack.nodeAt(k, v.place, api))
	}
	return found
}
