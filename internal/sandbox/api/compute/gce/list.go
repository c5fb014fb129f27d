package gce

import (
	"slices"
	"strings"

	"salmon/internal/sandbox/core"
)

type listReply[Items any] struct {
	Kind          string   `json:"kind"`
	ID            string   `json:"id"`
	Items         Items    `json:"items,omitempty"`
	NextPageToken string   `json:"nextPageToken,omitempty"`
	SelfLink      string   `json:"selfLink"`
	Unreachables  []string `json:"unreachables,omitempty"`
}

func (s *Base) list(r *core.Request, name, kind string) (any, error) {
	return ListOf(r, kind+"List", s.Store.Paths(ScopePath(r)+"/"+name), s.Store.View)
}

func ListOf(r *core.Request, kind string, paths []string, view func(string) core.Resource) (any, error) {
	p, err := newPage(r)
	if err != nil {
		return nil, err
	}
	at, items := core.Relative(r.URL.Path), p.Take(paths, view)
	return listReply[[]core.Resource]{
		Kind: "compute#" + kind, ID: at, Items: items, NextPageToken: p.NextToken, SelfLink: URL(at),
	}, nil
}

type scopeWarning struct {
	Code    string     `json:"code"`
	Message string     `json:"message"`
	Data    []KeyValue `json:"data"`
}

type KeyValue struct {
	Key   string `json:"key"`
	Value string `json:"value"`
}

// scopedList is one location's part of an aggregated list. Its items go under
// the collection's name, which differs for each.
type scopedList struct {
	Warning *scopeWarning `json:"warning,omitempty"`
	Items   core.Unknown  `json:",embed"`
}

func aggregatedList(
	r *core.Request, name, kind string, scopes []string, pathsIn func(string) []string, view func(string) core.Resource,
) (any, error) {
	p, err := newPage(r)
	if err != nil {
		return nil, err
	}
	project, at := "projects/"+r.Vars["project"]+"/", core.Relative(r.URL.Path)
	answer := listReply[map[string]scopedList]{
		Kind: "compute#" + kind + "AggregatedList", ID: at, Items: map[string]scopedList{}, SelfLink: URL(at),
	}
	for _, scope := range locationsIn(scopes) {
		if _, location, _ := strings.Cut(scope, "/"); slices.Contains(r.Fault.Unreachable, location) {
			answer.Unreachables = append(answer.Unreachables, scope)
		} else if items := p.Take(pathsIn(project+scope+"/"+name), view); len(items) > 0 {
			answer.Items[scope] = scopedList{Items: core.Unknown{name: core.Encode(items)}}
		} else {
			message := "There are no results for scope '" + scope + "' on this page."
			answer.Items[scope] = scopedList{
				Warning: &scopeWarning{"NO_RESULTS_ON_PAGE", message, []KeyValue{{"scope", scope}}},
			}
		}
	}
	answer.NextPageToken = p.NextToken
	return answer, nil
}

// locationsIn gives "global", "regions/R" and "zones/Z", in the order of the paths under them.
func locationsIn(scopes []string) []string {
	var locations []string
	if slices.Contains(scopes, Global) {
		locations = append(locations, "global")
	}
	for _, region := range core.Regions {
		if slices.Contains(scopes, Regional) {
			locations = append(locations, "regions/"+region.Name)
		}
		if slices.Contains(scopes, Zonal) {
			for _, zone := range core.ZonesOf(region.Name) {
				locations = append(locations, "zones/"+zone)
			}
		}
	}
	slices.Sort(locations)
	return locations
}

// newPage holds up to 500 resources that pass the request's filter.
func newPage(r *core.Request) (*core.Page, error) {
	p, err := core.NewPage(r, "maxResults", 500, 500)
	if err == nil {
		p.Keep, err = parseFilter(r.Query.Get("filter"))
	}
	return p, err
}
