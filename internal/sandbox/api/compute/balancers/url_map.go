package balancers

import (
	"regexp"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"salmon/internal/sandbox/api/compute/gce"
	"salmon/internal/sandbox/core"
)

type urlMap struct {
	gce.Header
	defaultTarget
	HostRules    []hostRule    `json:"hostRules,omitempty"`
	PathMatchers []pathMatcher `json:"pathMatchers,omitempty"`
	Fingerprint  string        `json:"fingerprint,omitempty"`
}

// defaultTarget and ruleTarget are the same fields under two sets of names.
type defaultTarget struct {
	Service  string         `json:"defaultService,omitempty"`
	Redirect jsontext.Value `json:"defaultUrlRedirect,omitempty"`
	Action   *routeAction   `json:"defaultRouteAction,omitempty"`
	Errors   jsontext.Value `json:"defaultCustomErrorResponsePolicy,omitempty"`
}

type ruleTarget struct {
	Service  string         `json:"service,omitempty"`
	Redirect jsontext.Value `json:"urlRedirect,omitempty"`
	Action   *routeAction   `json:"routeAction,omitempty"`
	Errors   jsontext.Value `json:"customErrorResponsePolicy,omitempty"`
}

type routeAction struct {
	Weighted []struct {
		Service string       `json:"backendService"`
		Unknown core.Unknown `json:",embed"`
	} `json:"weightedBackendServices,omitempty"`
	Unknown core.Unknown `json:",embed"`
}

type hostRule struct {
	Hosts       []string     `json:"hosts"`
	PathMatcher string       `json:"pathMatcher"`
	Unknown     core.Unknown `json:",embed"`
}

type pathMatcher struct {
	Name string `json:"name"`
	defaultTarget
	PathRules  []routingRule `json:"pathRules,omitempty"`
	RouteRules []routingRule `json:"routeRules,omitempty"`
	Unknown    core.Unknown  `json:",embed"`
}

// A routingRule is a path rule, with paths, or a route rule, with a priority.
type routingRule struct {
	ruleTarget
	Paths    []string     `json:"paths,omitempty"`
	Priority *int         `json:"priority,omitempty"`
	Unknown  core.Unknown `json:",embed"`
}

func (s *API) serveURLMaps() {
	gce.Collection[urlMap]{
		Name: "urlMaps", Kind: "urlMap", Scopes: []string{gce.Regional, gce.Global}, Complete: s.completeURLMap,
	}.Serve(s.Base)
}

func (m *urlMap) targets() []*ruleTarget {
	targets := []*ruleTarget{(*ruleTarget)(&m.defaultTarget)}
	for i, matcher := range m.PathMatchers {
		targets = append(targets, (*ruleTarget)(&m.PathMatchers[i].defaultTarget))
		for _, rules := range [][]routingRule{matcher.PathRules, matcher.RouteRules} {
			for j := range rules {
				targets = append(targets, &rules[j].ruleTarget)
			}
		}
	}
	return targets
}

// backends gives the links of a target, to be read or rewritten.
func (r *ruleTarget) backends() []*string {
	var links []*string
	if r.Service != "" {
		links = append(links, &r.Service)
	}
	if r.Action != nil {
		for i := range r.Action.Weighted {
			links = append(links, &r.Action.Weighted[i].Service)
		}
	}
	return links
}

func (m *urlMap) Uses() []string {
	var used []string
	for _, r := range m.targets() {
		for _, link := range r.backends() {
			used = append(used, core.Relative(*link))
		}
	}
	return used
}

func (m *urlMap) Derive(*core.Store) {
	m.Fingerprint = ""
	m.Fingerprint = gce.Fingerprint(m)
}

func (s *API) completeURLMap(m, _ *urlMap) error {
	for _, r := range m.targets() {
		links := r.backends()
		if len(links) == 0 && r.Redirect == nil && r.Errors != nil {
			continue // The recordings show that GCP accepts an error policy alone.
		}
		if (len(links) > 0) == (r.Redirect != nil) || r.Service != "" && len(links) > 1 {
			return gce.Invalid("resource", m.Name,
				"Exactly one of a service, weighted backend services and a URL redirect must be specified.")
		}
		for _, link := range links {
			if err := s.CompleteLocalLink(&m.Header, "resource.service", link, "backendServices",
				"backendBuckets"); err != nil {
				return err
			}
		}
	}
	return m.checkRules()
}

var validRulePath = regexp.MustCompile(`^/([^*?#]*|([^*?#]*/)?\*)$`)

func (m *urlMap) checkRules() error {
	var names, hosts []string
	for _, matcher := range m.PathMatchers {
		names = append(names, matcher.Name)
		if err := matcher.check(); err != nil {
			return err
		}
	}
	for _, rule := range m.HostRules {
		hosts = append(hosts, rule.Hosts...)
		if !slices.Contains(names, rule.PathMatcher) {
			return gce.Invalid("resource.hostRules.pathMatcher", rule.PathMatcher, "No path matcher has this name.")
		}
	}
	return core.FirstError(gce.CheckUnique("resource.pathMatchers.name", names),
		gce.CheckUnique("resource.hostRules.hosts", hosts))
}

func (matcher pathMatcher) check() error {
	const field = "resource.pathMatchers."
	if len(matcher.PathRules) > 0 && len(matcher.RouteRules) > 0 {
		return gce.Invalid(field+"routeRules", matcher.Name, "Only one of pathRules and routeRules can be set.")
	}
	var paths []string
	var priorities []int
	for _, rule := range matcher.PathRules {
		paths = append(paths, rule.Paths...)
	}
	for _, rule := range matcher.RouteRules {
		priorities = append(priorities, *core.OrDefault(rule.Priority, 0))
	}
	if i := slices.IndexFunc(paths, func(p string) bool { return !validRulePath.MatchString(p) }); i >= 0 {
		return gce.Invalid(field+"pathRules.paths", paths[i],
			"Must start with /, and can have a * only after a final /.")
	}
	return core.FirstError(gce.CheckName(field+"name", matcher.Name),
		gce.CheckUnique(field+"pathRules.paths", paths), gce.CheckUnique(field+"routeRules.priority", priorities))
}
