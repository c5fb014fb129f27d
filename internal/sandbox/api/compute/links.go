package compute

import (
	"path"
	"slices"
	"strings"

	"salmon/internal/sandbox/core"
)

// collectionOf gives "urlMaps" for a link to a URL map.
func collectionOf(link string) string { return path.Base(path.Dir(link)) }

// completeLink spells a link of owner's in full. It must name a ready resource of one of the collections.
func (s *API) completeLink(owner *Header, field string, link *string, collections ...string) error {
	at := s.ByProjectID(resolve(owner.Project(), *link))
	switch {
	case !strings.Contains(*link, "/") || !slices.Contains(collections, collectionOf(at)):
		return invalid(field, *link, "The URL is malformed.")
	case !s.Store.Has(at):
		return notFound(at)
	case s.comingOrGoing(at):
		return notReady(at)
	}
	*link = URL(at)
	return nil
}

// completeLocalLink is completeLink for what must be global if owner is, and else in owner's region.
func (s *API) completeLocalLink(owner *Header, field string, link *string, collections ...string) error {
	if err := s.completeLink(owner, field, link, collections...); err != nil {
		return err
	}
	if regionOfLink(*link) != core.RegionOf(owner.Location()) {
		return invalid(field, *link, "Scope of the referenced resource doesn't match the scope of '%s'.", owner.Name)
	}
	return nil
}

// completeLocalLinks is completeLocalLink for each of a list.
func (s *API) completeLocalLinks(owner *Header, field string, links []string, collections ...string) error {
	for i := range links {
		if err := s.completeLocalLink(owner, field, &links[i], collections...); err != nil {
			return err
		}
	}
	return checkUnique(field, links)
}

// completeOptionalLink is completeLocalLink for a link that may be empty.
func (s *API) completeOptionalLink(owner *Header, field string, link *string, collections ...string) error {
	if *link == "" {
		return nil
	}
	return s.completeLocalLink(owner, field, link, collections...)
}

// regionOfLink is "" for a global resource.
func regionOfLink(link string) string {
	return core.RegionOf(core.SegmentAfter(link, "zones") + core.SegmentAfter(link, "regions"))
}

func relatives(links ...string) []string {
	var paths []string
	for _, link := range links {
		paths = append(paths, core.Relative(link))
	}
	return paths
}

// linked gives the T at a link, or nil.
func linked[T any](st *core.Store, link string) *T { return core.Find[T](st, core.Relative(link)) }

// A reference is a link in the form that some lists give it.
type reference struct {
	Reference string `json:"reference"`
}

func referencesTo(st *core.Store, at string) []reference {
	var users []reference
	for _, user := range st.UsersOf(at) {
		users = append(users, reference{URL(user)})
	}
	return users
}
