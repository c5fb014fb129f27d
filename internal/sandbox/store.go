package sandbox

import (
	"maps"
	"path"
	"slices"
)

// A resource is a pointer to a struct that encodes as its REST JSON.
type resource any

// A user is a resource that depends on others, which then cannot be deleted.
type user interface {
	// uses gives the paths of those resources, and keys for anything else
	// that it holds, such as IP addresses.
	uses() []string
}

// A deriver is a resource with fields that follow from other resources.
type deriver interface {
	derive(*store)
}

// store holds the resources of every API by path, from "projects/" on.
// Operations are not resources: each API keeps its own.
type store struct {
	resources map[string]resource
	children  index // collection → paths
	users     index // what is used → paths
	used      map[string][]string
	builtIn   map[string]bool
}

func newStore() store {
	return store{
		resources: map[string]resource{},
		children:  index{},
		users:     index{},
		used:      map[string][]string{},
		builtIn:   map[string]bool{},
	}
}

func (st *store) put(at string, r resource) {
	st.resources[at] = r
	st.children.add(path.Dir(at), at)
	st.reindex(at)
}

// reindex must follow a change to what a resource uses.
func (st *store) reindex(at string) {
	st.release(at)
	if u, ok := st.resources[at].(user); ok {
		st.used[at] = slices.DeleteFunc(u.uses(), func(key string) bool { return key == "" })
		for _, key := range st.used[at] {
			st.users.add(key, at)
		}
	}
}

func (st *store) remove(at string) {
	st.release(at)
	st.children.remove(path.Dir(at), at)
	delete(st.resources, at)
	delete(st.builtIn, at)
}

func (st *store) release(at string) {
	for _, key := range st.used[at] {
		st.users.remove(key, at)
	}
	delete(st.used, at)
}

func (st *store) has(at string) bool { return st.resources[at] != nil }

// paths gives a collection's members in order. The caller must not change the slice.
func (st *store) paths(collection string) []string { return st.children.sorted(collection) }

// usersOf gives the resources that use key, in order. The caller must not change the slice.
func (st *store) usersOf(key string) []string { return st.users.sorted(key) }

// view gives a resource as a client should see it, or nil.
func (st *store) view(at string) resource {
	if d, ok := st.resources[at].(deriver); ok {
		d.derive(st)
	}
	return st.resources[at]
}

// find gives the T at a path, or nil.
func find[T any](st *store, at string) *T {
	found, _ := st.resources[at].(*T)
	return found
}

// findAll gives the Ts of a collection, by name.
func findAll[T any](st *store, collection string) []*T { return findEach[T](st, st.paths(collection)) }

// usersOfType gives the Ts that use key.
func usersOfType[T any](st *store, key string) []*T { return findEach[T](st, st.usersOf(key)) }

func findEach[T any](st *store, paths []string) []*T {
	var all []*T
	for _, at := range paths {
		if found := find[T](st, at); found != nil {
			all = append(all, found)
		}
	}
	return all
}

// index maps keys to sets of strings, and sorts a set only when it is read.
type index map[string]*sortedSet

type sortedSet struct {
	members map[string]bool
	order   []string
}

func (x index) add(key, member string) {
	if x[key] == nil {
		x[key] = &sortedSet{members: map[string]bool{}}
	}
	if set := x[key]; !set.members[member] {
		set.members[member], set.order = true, nil
	}
}

func (x index) remove(key, member string) {
	if set := x[key]; set != nil {
		delete(set.members, member)
		set.order = nil
		if len(set.members) == 0 {
			delete(x, key)
		}
	}
}

func (x index) sorted(key string) []string {
	set := x[key]
	if set == nil {
		return nil
	}
	if set.order == nil {
		set.order = slices.Sorted(maps.Keys(set.members))
	}
	return set.order
}
