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
	return &survey{situation: &s, locations: locations}
}

// find returns the resources of a kind, read.
func (v *survey) find(k *kind) (found []*situation) {
	outer := v.failed
	v.kind, v.failed = k, new(error)
	defer func() {
		failure, ok := errors.AsType[*engine.Failure](*v.failed)
		if inner := *v.failed; ok && failure.Reason == gcloud.APIDisabled {
			v.apisOff, found, v.failed = append(v.apisOff, k.api), nil, outer
		} else {
			v.failed = outer
			v.fail(inner)
		}
		for _, s := range found {
			s.failed = outer
		}
	}()

	look := k.survey
	if look == nil {
		look = everyItem
	}
	for _, n := range look(v, k) {
		if s := v.of(n); s.live.Exists() {
			found = append(found, s)
		}
	}
	return found
}

// everyItem lists a Compute kind.
func everyItem(v *survey, k *kind) (found []*node) {
	for _, q := range v.listsOf(k) {
		for _, path := range slices.Sorted(maps.Keys(v.list(q))) {
			// A list may hold more sorts than the kind is for, such as regional disks.
			if n := v.stack.nodeOf(k.name, path); n != nil && n.fits(k) {
				found = append(found, n.foundBy(q))
			}
		}
	}
	return found
}

// foundBy returns the node as one that is read by the list that found it, if it is not declared.
func (n *node) foundBy(q engine.Query) *node {
	if !n.declared() {
		n.listedBy = &q
	}
	return n
}

func (v *survey) listsOf(k *kind) []engine.Query {
	if len(v.locations) == 0 || k.scope == global {
		return []engine.Query{k.listQuery(v.project, global, nil)}
	}
	var lists []engine.Query
	if locations := v.locationsOf(k.scope); len(locations) > 0 {
		lists = append(lists, k.listQuery(v.project, k.scope, locations))
	}
	if k.field("global") != nil {
		lists = append(lists, k.listQuery(v.project, global, []string{""}))
	}
	return lists
}

// locationsOf returns the survey's zones, or its regions.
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
			if parent.kind.madeByOthers != nil && parent.kind.madeByOthers(parent) != "" {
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
