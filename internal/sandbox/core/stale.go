package core

import (
	"path"
	"slices"
	"time"
)

// A former is an old version of a resource, which lists show until a time. It is nil before a create.
type former struct {
	resource Resource
	until    time.Time
}

// KeepStale is called before the T at a path is created, changed or removed, if its list is eventually consistent.
func KeepStale[T any](s *Server, at string) {
	if s.Options.ListLag == 0 {
		return
	}
	was := former{until: s.Clock.Now().Add(s.Options.ListLag)}
	if found := Find[T](s.Store, at); found != nil {
		was.resource = new(*found)
	}
	s.formers[at] = append(s.formers[at], was)
	s.Clock.At(was.until, func() {
		if s.formers[at] = s.formers[at][1:]; len(s.formers[at]) == 0 {
			delete(s.formers, at)
		}
	})
}

// StaleView gives a resource as a list shows it, or nil.
func (s *Server) StaleView(at string) Resource {
	if was := s.formers[at]; len(was) > 0 {
		return was[0].resource
	}
	return s.Store.View(at)
}

// StalePaths gives a collection's members as a list shows them, in order.
func (s *Server) StalePaths(collection string) []string {
	paths := slices.Clone(s.Store.Paths(collection))
	for at := range s.formers {
		if path.Dir(at) == collection {
			paths = append(paths, at)
		}
	}
	slices.Sort(paths)
	return slices.DeleteFunc(slices.Compact(paths), func(at string) bool { return s.StaleView(at) == nil })
}
