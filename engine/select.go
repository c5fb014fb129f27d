package engine

import (
	"fmt"
	"slices"
)

// Match returns the nodes that ids or globs name. A pattern that matches nothing is an error.
// In a glob, * matches slashes too, and the place after an id's last @ may be left out.
func (g *Graph) Match(patterns ...string) ([]ID, error) {
	found, err := g.matchAll(patterns)
	return idsOf(found), err
}

// Select returns the graph with only the named nodes selected, or all if none is named,
// and with them their dependencies on the way up, their dependents on the way down.
// An excluded node, and what needs it, is left alone.
func (g *Graph) Select(goal Goal, include, exclude []string) (*Graph, error) {
	named, err := g.matchAll(include)
	if err != nil {
		return nil, err
	}
	if len(include) == 0 {
		named = g.order
	}
	unwanted, err := g.matchAll(exclude)
	if err != nil {
		return nil, err
	}
	left := reach(unwanted, Down.before)
	wanted := reach(slices.DeleteFunc(slices.Clone(named), func(v *vertex) bool { return left[v] }), goal.before)

	selection := *g
	selection.selected, selection.excluded = nil, nil
	for _, v := range g.order {
		if left[v] {
			selection.excluded = append(selection.excluded, v)
		} else if wanted[v] {
			selection.selected = append(selection.selected, v)
		}
	}
	return &selection, nil
}

// before returns the nodes that must be done before v starts.
func (goal Goal) before(v *vertex) []*vertex {
	if goal == Down {
		return v.dependents
	}
	return v.needs
}

// after returns the nodes that wait for v.
func (goal Goal) after(v *vertex) []*vertex {
	if goal == Down {
		return v.needs
	}
	return v.dependents
}

// reach returns the vertices, and all that next leads to from them.
func reach(from []*vertex, next func(*vertex) []*vertex) map[*vertex]bool {
	seen := map[*vertex]bool{}
	for queue := slices.Clone(from); len(queue) > 0; queue = queue[1:] {
		if v := queue[0]; !seen[v] {
			seen[v] = true
			queue = append(queue, next(v)...)
		}
	}
	return seen
}

func (g *Graph) matchAll(patterns []string) ([]*vertex, error) {
	var all []*vertex
	for _, pattern := range patterns {
		found := g.match(pattern)
		if len(found) == 0 {
			return nil, fmt.Errorf("you named %q, %s", pattern, g.noSuchNode(pattern))
		}
		all = append(all, found...)
	}
	return all, nil
}

func (g *Graph) match(pattern string) []*vertex {
	if v := g.byID[ID(pattern)]; v != nil {
		return []*vertex{v}
	}
	return matching(pattern, g.order)
}

// staying says, for each node that a down must leave, why.
func (g *Graph) staying() map[*vertex]string {
	why := map[*vertex]string{}
	var servers []*vertex
	for _, v := range g.order {
		if v.Serves != nil {
			servers = append(servers, v)
		}
	}
	var stay func(v *vertex, reason string, served bool)
	stay = func(v *vertex, reason string, served bool) {
		if why[v] != "" {
			return
		}
		why[v] = reason
		for _, need := range v.needs {
			stay(need, fmt.Sprintf("%s stays, and needs it", v.ID), served)
		}
		for _, server := range servers {
			if served && why[server] == "" && server.Serves(v.ID) {
				stay(server, fmt.Sprintf("it serves %s, which stays", v.ID), served)
			}
		}
	}
	for _, v := range g.order {
		if v.Lifecycle == Keep || v.Lifecycle == Protect {
			stay(v, "its lifecycle is "+string(v.Lifecycle), true)
		}
	}
	for _, v := range g.excluded {
		stay(v, "it is excluded", true)
	}
	// What is only observed is somebody else's, so what merely serves it may go.
	for _, v := range g.order {
		if v.Lifecycle == Observe {
			stay(v, "it is only observed", false)
		}
	}
	return why
}
