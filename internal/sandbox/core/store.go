package core

import (
	"maps"
	"path"
	"slices"
)

// A Resource is a pointer to a struct that encodes as its REST JSON.
type Resource any

// A User is a resource that depends on others, which then cannot be deleted.
type User interface {
	// Uses gives the paths of those resources, and keys for anything else
	// that it holds, such as IP addresses.
	Uses() []string
}

// A Deriver is a resource with fields that follow from other resources.
type Deriver interface {
	Derive(*Store)
}

// Store holds the resources of every API by path, from "projects/" on.
// Operations are not resources: each API keeps its own.
type Store struct {
	resources map[string]Resource
	children  index // collection → paths
	users     index // what is used → paths
	used      map[string][]string
	// BuiltIn marks what every project starts with.
	BuiltIn map[string]bool
	// OnRemove is called for each removed path, to clean up state that is kept outside the store.
	OnRemove []func(at string)
}

func newStore() *Store {
	return &Store{
		resources: map[string]Resource{},
		children:  index{},
		users:     index{},
		used:      map[string][]string{},
		BuiltIn:   map[string]bool{},
	}
}

func (st *Store) Put(at string, r Resource) {
	st.resources[at] = r
	st.children.add(path.Dir(at), at)
	st.Reindex(at)
}

// Reindex must follow a change to what a resource uses.
func (st *Store) Reindex(at string) {
	st.release(at)
	if u, ok := st.resources[at].(User); ok {
		st.used[at] = slices.DeleteFunc(u.Uses(), func(key string) bool { return key == "" })
		for _, key := range st.used[at] {
			st.users.add(key, at)
		}
	}
}

func (st *Store) Remove(at string) {
	st.release(at)
	st.children.remove(path.Dir(at), at)
	delete(st.resources, at)
	delete(st.BuiltIn, at)
	for _, tell := range st.OnRemove {
		tell(at)
	}
}

// RemoveAll empties a collection.
func (st *Store) RemoveAll(collection string) {
	for _, at := range slices.Clone(st.Paths(collection)) {
		st.Remove(at)
	}
}

func (st *Store) release(at string) {
	for _, key := range st.used[at] {
		st.users.remove(key, at)
	}
	delete(st.used, at)
}

func (st *Store) Has(at string) bool { return st.resources[at] != nil }

// Paths gives a collection's members in order. The caller must not change the slice.
func (st *Store) Paths(collection string) []string { return st.children.sorted(collection) }

// UsersOf gives the resources that use key, in order. The caller must not change the slice.
func (st *Store) UsersOf(key string) []string { return st.users.sorted(key) }

// View gives a resource as a client should see it, or nil.
func (st *Store) View(at string) Resource {
	if d, ok := st.resources[at].(Deriver); ok {
		d.Derive(st)
	}
	return st.resources[at]
}

// Find gives the T at a path, or nil.
func Find[T any](st *Store, at string) *T {
	found, _ := st.resources[at].(*T)
	return found
}

// FindAll gives the Ts of a collection, by name.
func FindAll[T any](st *Store, collection string) []*T { return FindEach[T](st, st.Paths(collection)) }

// UsersOfType gives the Ts that use key.
func UsersOfType[T any](st *Store, key string) []*T { return FindEach[T](st, st.UsersOf(key)) }

func FindEach[T any](st *Store, paths []string) []*T {
	var all []*T
	for _, at := range paths {
		if found := Find[T](st, at); found != nil {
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
