package sandbox

import (
	"slices"
	"strings"
)

type listReply[Items any] struct {
	Kind          string   `json:"kind"`
	ID            string   `json:"id"`
	Items         Items    `json:"items,omitempty"`
	NextPageToken string   `json:"nextPageToken,omitempty"`
	SelfLink      string   `json:"selfLink"`
	Unreachables  []string `json:"unreachables,omitempty"`
}

func (s *Server) list(r *request, name, kind string) (any, error) {
	return listOf(r, kind+"List", s.store.paths(r.scopePath()+"/"+name), s.store.view)
}

func listOf(r *request, kind string, paths []string, view func(string) resource) (any, error) {
	p, err := newComputePage(r)
	if err != nil {
		return nil, err
	}
	at, items := relative(r.url.Path), p.take(paths, view)
	return listReply[[]resource]{Kind: "compute#" + kind, ID: at, Items: items, NextPageToken: p.nextToken, SelfLink: computeURL(at)}, nil
}

type scopeWarning struct {
	Code    string     `json:"code"`
	Message string     `json:"message"`
	Data    []keyValue `json:"data"`
}

type keyValue struct {
	Key   string `json:"key"`
	Value string `json:"value"`
}

// scopedList is one location's part of an aggregated list. Its items go under
// the collection's name, which differs for each.
type scopedList struct {
	Warning *scopeWarning `json:"warning,omitempty"`
	Items   unknownFields `json:"-"`
}

func aggregatedList(
	r *request, name, kind string, scopes []string, pathsIn func(string) []string, view func(string) resource,
) (any, error) {
	p, err := newComputePage(r)
	if err != nil {
		return nil, err
	}
	project, at := "projects/"+r.vars["project"]+"/", relative(r.url.Path)
	answer := listReply[map[string]scopedList]{
		Kind: "compute#" + kind + "AggregatedList", ID: at, Items: map[string]scopedList{}, SelfLink: computeURL(at),
	}
	for _, scope := range locationsIn(scopes) {
		if _, location, _ := strings.Cut(scope, "/"); slices.Contains(r.fault.Unreachable, location) {
			answer.Unreachables = append(answer.Unreachables, scope)
		} else if items := p.take(pathsIn(project+scope+"/"+name), view); len(items) > 0 {
			answer.Items[scope] = scopedList{Items: unknownFields{name: encode(items)}}
		} else {
			message := "There are no results for scope '" + scope + "' on this page."
			answer.Items[scope] = scopedList{Warning: &scopeWarning{"NO_RESULTS_ON_PAGE", message, []keyValue{{"scope", scope}}}}
		}
	}
	answer.NextPageToken = p.nextToken
	return answer, nil
}

// locationsIn gives "global", "regions/R" and "zones/Z", in the order of the paths under them.
func locationsIn(scopes []string) []string {
	var locations []string
	if slices.Contains(scopes, global) {
		locations = append(locations, "global")
	}
	for _, region := range regions {
		if slices.Contains(scopes, regional) {
			locations = append(locations, "regions/"+region.name)
		}
		if slices.Contains(scopes, zonal) {
			for _, zone := range zonesOf(region.name) {
				locations = append(locations, "zones/"+zone)
			}
		}
	}
	slices.Sort(locations)
	return locations
}
