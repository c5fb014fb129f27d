package gcp

import (
	"context"
	"errors"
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
	// locations are the zones and regions to look in; none means everywhere.
	locations []string
	// apisOff are those that turned out to be disabled. Nothing of them can be read, or exists.
	apisOff []string
}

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
	v := &survey{situation: &s, locations: locations}
	// What one resource looks up of another then comes from the same lists.
	for _, k := range kinds {
		for _, sc := range k.listScopes() {
			list := &sharedList{query: k.listQuery(project, global, nil)}
			if len(locations) > 0 {
				list.locations = v.locationsOf(sc)
				list.query = k.listQuery(project, sc, list.locations)
			}
			if len(locations) == 0 || len(list.locations) > 0 {
				v.stack.lists[listKey{k, project, sc}] = list
			}
		}
	}
	return v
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
	// A failure is set apart until it is known not to be that of a disabled API.
	inner := *v.situation
	inner.node, inner.failed = &node{kind: k, stack: v.stack, place: v.place}, new(error)
	within := &survey{situation: &inner, locations: v.locations}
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
	v.apisOff = append(v.apisOff, within.apisOff...)
	if failure, ok := errors.AsType[*engine.Failure](*inner.failed); ok && failure.Reason == gcloud.APIDisabled {
		v.apisOff = append(v.apisOff, k.api)
		return nil
	}
	v.fail(*inner.failed)
	return found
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
	for _, sc := range k.listScopes() {
		if list := v.stack.lists[listKey{k, v.project, sc}]; list != nil {
			maps.Copy(items, v.list(list.query))
		}
	}
	for _, path := range slices.Sorted(maps.Keys(items)) {
		// A list may hold more sorts than the kind is for, such as regional disks.
		if n := v.stack.nodeOf(k.name, path); n != nil && n.fits(k) {
			found = append(found, n)
		}
	}
	return found
}

// locationsOf returns the survey's zones, its regions, or "" for the global scope.
func (v *survey) locationsOf(s scope) []string {
	var locations []string
	for _, location := range v.locations {
		if at := v.at(location).within(s); s != zonal || at.zone != "" {
			locations = append(locations, at.location())
		}
	}
	return set(locations...).items
}

// childrenOf is the survey of a kind that lives in a parent.
func childrenOf(parentKind string, names func(parent *situation) []string) func(*survey, *kind) []*node {
	return func(v *survey, k *kind) (found []*node) {
		for _, parent := range v.find(kindsByName[parentKind]) {
			if parent.maker() != "" {
				continue
			}
			for _, name := range names(parent) {
				found = append(found, v.stack.childOf(parent.node, k, name))
			}
		}
		return found
	}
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
