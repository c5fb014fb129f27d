package gcp

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"salmon/engine"
	"salmon/internal/decl"
	"salmon/nodes/gcp/gcloud"
)

func (s *situation) planReplacement(all changes) engine.Plan {
	cause := all.ofClass(fixed)
	why := cmp.Or(cause[0].whyFixed, "that cannot change on an existing "+s.kind.name)
	if !s.permitted(decl.Replace) {
		return s.refuse(all, cause, fmt.Sprintf("%s: declare the live value or, to %s, %s", why, s.whatReplacingDoes(), howToPermit(decl.Replace)))
	}
	plan := s.refuse(all, cause, why)
	return s.replace(plan)
}

func (s *situation) planRevival(st state) engine.Plan {
	plan := st.plan()
	if !s.permitted(decl.Revive) {
		plan.Message = fmt.Sprintf("%s: to %s, %s", plan.Message, s.whatReplacingDoes(), howToPermit(decl.Revive))
		return plan
	}
	return s.replace(plan)
}

func (s *situation) whatReplacingDoes() string {
	if s.kind.loses == "" {
		return "delete it and create it anew"
	}
	return "delete it and create it anew, which loses " + s.kind.loses
}

// replace turns a refusal into a delete and a create, unless either would fail or lose what must stay.
func (s *situation) replace(plan engine.Plan) engine.Plan {
	if o := s.objection(isKept, s.kind.whyNotDelete, s.kind.whyNotReplace, s.kind.whyNotCreate, cannotBeMadeAnew); o.message != "" {
		plan.Reasons, plan.Message = append(plan.Reasons, o.reason), sentence(plan.Message, "it cannot be replaced: "+o.message)
		return plan
	}
	plan.Verdict, plan.TakesTurn = engine.Differs, true
	plan.Message = sentence(plan.Message, "up will "+s.whatReplacingDoes())
	anew := *s
	anew.live = gjson.Result{}
	plan.Steps = slices.Concat(s.deleteSteps(), anew.createSteps())
	return plan
}

func cannotBeMadeAnew(s *situation) objection {
	if !s.mayChange() {
		return objection{}
	}
	return s.preflight(upheaval{anew: true})
}

// inUseBy is the objection to replacing something that has users.
func inUseBy(users []string) objection {
	if len(users) == 0 {
		return objection{}
	}
	return objection{"in-use", fmt.Sprintf("%s uses it: take that down first", someOf(users))}
}

// linksIn returns the paths in a JSON list of URLs.
func (s *situation) linksIn(path string) (paths []string) {
	for _, link := range s.live.Get(path).Array() {
		paths = append(paths, gcloud.ResourcePath(link.String()))
	}
	return paths
}

// undeclared returns the paths for which the stack has no node. The others go first in a down, or block it.
func (s *situation) undeclared(paths []string) []string {
	return slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return s.stack.byPath[path] != nil })
}

// usersAmong returns the resources of a kind, anywhere in the project, whose JSON names this one at a path.
func (s *situation) usersAmong(kindName, path string) (users []string) {
	items := s.list(kindsByName[kindName].listQuery(s.project, global, nil))
	for _, user := range slices.Sorted(maps.Keys(items)) {
		if slices.ContainsFunc(gjson.Get(items[user], path).Array(), func(link gjson.Result) bool { return gcloud.ResourcePath(link.Str) == s.path }) {
			users = append(users, user)
		}
	}
	return users
}

// someOf names a few of a list.
func someOf(names []string) string {
	const most = 3
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}

// childrenPermit is the objection to replacing a parent whose children, which go with it, do not all permit that.
func (s *situation) childrenPermit(kindName string, names []string) objection {
	for _, name := range names {
		child := s.stack.childOf(s.node, kindsByName[kindName], name)
		if !child.permits(s.Grants, decl.Replace) || child.kept() {
			return objection{"has-children", fmt.Sprintf(
				"its %s %s would go with it: declare that with may: [replace] and no lifecycle, or delete it first", kindName, name)}
		}
	}
	return objection{}
}
