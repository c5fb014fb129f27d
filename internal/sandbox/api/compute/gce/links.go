package gce

import (
	"path"
	"slices"
	"strings"

	"salmon/internal/sandbox/core"
)

// CollectionOf gives "urlMaps" for a link to a URL map.
func CollectionOf(link string) string { return path.Base(path.Dir(link)) }

// CompleteLink turns one of owner's links into a full URL. It must name a ready resource of one of the collections.
func (s *Base) CompleteLink(owner *Header, field string, link *string, collections ...string) error {
	at := s.ByProjectID(Resolve(owner.Project(), *link))
	switch {
	case !strings.Contains(*link, "/") || !slices.Contains(collections, CollectionOf(at)):
		return Invalid(field, *link, "The URL is malformed.")
	case !s.Store.Has(at):
		return NotFound(at)
	case s.ComingOrGoing(at):
		return NotReady(at)
	}
	*link = URL(at)
	return nil
}

// CompleteLocalLink is CompleteLink for a link that must be global if owner is, and otherwise in owner's region.
func (s *Base) CompleteLocalLink(owner *Header, field string, link *string, collections ...string) error {
	if err := s.CompleteLink(owner, field, link, collections...); err != nil {
		return err
	}
	if RegionOfLink(*link) != core.RegionOf(owner.Location()) {
		return Invalid(field, *link, "Scope of the referenced resource doesn't match the scope of '%s'.", owner.Name)
	}
	return nil
}

// CompleteLocalLinks is CompleteLocalLink for each of a list.
func (s *Base) CompleteLocalLinks(owner *Header, field string, links []string, collections ...string) error {
	for i := range links {
		if err := s.CompleteLocalLink(owner, field, &links[i], collections...); err != nil {
			return err
		}
	}
	return CheckUnique(field, links)
}

// CompleteOptionalLink is CompleteLocalLink for a link that may be empty.
func (s *Base) CompleteOptionalLink(owner *Header, field string, link *string, collections ...string) error {
	if *link == "" {
		return nil
	}
	return s.CompleteLocalLink(owner, field, link, collections...)
}

// RegionOfLink is "" for a global resource.
func RegionOfLink(link string) string {
	return core.RegionOf(core.SegmentAfter(link, "zones") + core.SegmentAfter(link, "regions"))
}

func Relatives(links ...string) []string {
	var paths []string
	for _, link := range links {
		paths = append(paths, core.Relative(link))
	}
	return paths
}

// Linked gives the T at a link, or nil.
func Linked[T any](st *core.Store, link string) *T { return core.Find[T](st, core.Relative(link)) }

// A Reference is a link in the form that some lists give it.
type Reference struct {
	Reference string `json:"reference"`
}

func ReferencesTo(st *core.Store, at string) []Reference {
	var users []Reference
	for _, user := range st.UsersOf(at) {
		users = append(users, Reference{URL(user)})
	}
	return users
}
