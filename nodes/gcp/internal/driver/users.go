package driver

import (
	"slices"

	"salmon/engine"
	"salmon/nodes/gcp/internal/kind"
)

// usersInTheWay returns what keeps the resource from being deleted. In a down, the run's own nodes go first.
func (s *situation) usersInTheWay(purpose kind.Purpose) (paths []string) {
	switch {
	case s.kind.Delete.UsersAt != "" && purpose == kind.ForReplace:
		return kind.LinksIn(s, s.kind.Delete.UsersAt)
	case s.kind.Delete.UsersAt != "":
		return kind.Undeclared(s.stack, kind.LinksIn(s, s.kind.Delete.UsersAt))
	case purpose == kind.ForReplace || purpose == kind.ForDown && !s.kind.Delete.Guarded:
		for _, user := range s.users() {
			if purpose == kind.ForReplace || !s.outlasts(user.node) {
				paths = append(paths, user.path)
			}
		}
	}
	return paths // prune has looked for users already
}

// outlasts reports whether a down waits for the user, or for its parent, and goes on only once that is gone.
func (s *situation) outlasts(user *node) bool {
	declared := s.stack.byPath[user.path]
	if declared != nil && s.stack.needs(declared.meta.ID, s.meta.ID, map[engine.ID]bool{}) {
		return true
	}
	return user.parent != nil && s.outlasts(user.parent)
}

func (st *stack) needs(id, target engine.ID, seen map[engine.ID]bool) bool {
	n := st.byID[id]
	if n == nil || seen[id] {
		return false
	}
	seen[id] = true
	leadsThere := func(need engine.ID) bool { return need == target || st.needs(need, target, seen) }
	return slices.ContainsFunc(n.meta.Needs, leadsThere)
}

// users finds them in the whole project, by the fields that can name the resource.
// A kind that the caller may not list is passed over.
func (s *situation) users() (users []*situation) {
	whole := s.stack.emptyStack(s.stack.name)
	whole.surveyed = map[string][]string{s.Project(): nil}
	v := newSurvey(s.beside(&node{stack: whole}), s.Project())
	own := append([]string{s.path}, s.links().Provides...)
	for _, k := range s.stack.kinds {
		pins := func(f kind.Field) bool {
			return !f.Loose && f.Relation < kind.PartOf && f.Key != k.Parent && slices.Contains(f.Type.Refers, s.kind.Name)
		}
		if !slices.ContainsFunc(k.Fields, pins) {
			continue
		}
		for _, user := range v.find(k) {
			names := func(name string) bool { return slices.Contains(own, name) }
			if !user.maker().Answers && slices.ContainsFunc(user.liveReferences(user.asFound()), names) {
				users = append(users, user)
			}
		}
	}
	return users
}

func inUseBy(users []string) kind.Objection {
	if len(users) == 0 {
		return kind.Objection{}
	}
	return kind.Objection{Reason: "in-use", Message: kind.SomeOf(users) + " uses it: take that down first"}
}
