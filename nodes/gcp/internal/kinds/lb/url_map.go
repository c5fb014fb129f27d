package lb

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"salmon/engine"
	"salmon/nodes/gcp/internal/keys"
	"salmon/nodes/gcp/internal/kind"
)

var urlMapKind = &kind.Kind{
	Name: "url-map", Doc: "Which backend serves which host and path. " + globalOrRegional,
	Example: `- kind: url-map
  name: web
  default-service: web
  host-rules: [{hosts: [www.example.com], pathMatcher: site}]
  path-matchers:
    - name: site
      defaultService: web
      pathRules: [{paths: [/static/*], service: assets}]
`,
	Notes: []string{
		"Rules have the shape that gcloud compute url-maps export prints, with names in place of URLs. " +
			"The order of lists does not count. Route rules go by their priority.",
		"Each change is one write of the whole map, in which what the recipe leaves out stays as it is. " +
			"A key is not changed while it holds a field that salmon does not know.",
		"gcloud erases timeouts and retry counts from default-route-action whenever it changes a map, " +
			"so a map that has them there is never changed. Put them in a path matcher's defaultRouteAction.",
	},
	Roles: roles,
	API:   kind.ComputeAPI, Command: "compute url-maps", Collection: "urlMaps", Scope: kind.GlobalOrRegional,
	Merges: []string{"delete"},
	Owner:  kind.Owner{Mark: kind.InDescription},
	Delete: kind.Delete{Data: kind.NoData, Guarded: true},
	Fields: []kind.Field{
		inMap("default-service", "defaultService", refAmong("backend-service", "backendServices"),
			"The backend service of requests that no rule matches."),
		inMap("default-backend-bucket", "defaultService", refAmong("backend-bucket", "backendBuckets"),
			"A backend bucket in its place."),
		inMap("default-url-redirect", "defaultUrlRedirect", keys.Document("redirect", redirect),
			"A redirect in its place, such as {httpsRedirect: true}."),
		inMap("default-route-action", "defaultRouteAction", keys.Document("route action", routeAction),
			"Rewrites, retries and so on for those requests, or weightedBackendServices in place of the service."),
		inMap("host-rules", "hostRules", keys.Document("host rule", keys.SetOf(hostRule)),
			"Which path matcher each host has."),
		inMap("path-matchers", "pathMatchers", keys.Document("path matcher", keys.SetOf(pathMatcher)),
			"Named sets of path rules or route rules, each with a default of its own."),
		inMap("header-action", "headerAction", keys.Document("header action", headerAction),
			"Headers to add to all requests and responses, or to remove."),
		inMap("description", "description", kind.FreeText, kind.DescriptionField(kind.Live).Doc),
	},
	Outputs: selfLink,
	Unsaid:  []string{"tests", "defaultCustomErrorResponsePolicy"},
	Locator: kind.Compute{}, Behavior: urlMap{},
}

// inMap is a field at the top of the document that gcloud imports.
func inMap(key, path string, t kind.Type, doc string) kind.Field {
	reset := kind.ResetTo()
	if slices.Contains(defaultKeys, key) {
		reset = kind.ResetElsewhere
	}
	return kind.Field{
		Key: key, Path: path, Type: t, Change: kind.Live, Doc: doc, CreateFlags: kind.NoFlags,
		Relation: kind.InFront, Reset: reset,
		Same: func(o kind.Observed, live, declared kind.Value) bool {
			return kind.SameItems(o, live, declared) || path == defaultAction && live.Empty() && declared.Text() == "{}"
		},
		Mend: func(o kind.Observed, c kind.Change) []kind.Call {
			if decision := (urlMap{}).Update(o, kind.Changes{c}); !decision.Refused() {
				return decision.Calls
			}
			return nil
		},
	}
}

type urlMap struct{ part }

var defaultKeys = []string{"default-service", "default-backend-bucket", "default-url-redirect"}

func (urlMap) Validate(d kind.Declared) []kind.Flaw {
	if len(d.ExtraArgs()) > 0 {
		return []kind.Flaw{{Key: "extra-args", Message: "extra-args: a URL map is written whole: remove them"}}
	}
	targets := defaultKeys
	if d.Waits("default-route-action") && slices.ContainsFunc(targets, d.Has) {
		return nil
	} else if d.Waits("default-route-action") || isWeighted(gjson.Parse(d.Text("default-route-action"))) {
		targets = append(slices.Clone(targets), "default-route-action")
	}
	if !slices.ContainsFunc(targets, d.Has) {
		return []kind.Flaw{{Key: "name", Message: "it has no default: add one of " + strings.Join(defaultKeys, ", ")}}
	}
	return slices.Concat(kind.Exclusive(d, targets...),
		kind.Exclusive(d, "default-url-redirect", "default-route-action"),
		checkRules(d),
		sameScope(d, "default-service", "default-backend-bucket", "default-route-action", "path-matchers"))
}

func isWeighted(routeAction gjson.Result) bool {
	return routeAction.Get("weightedBackendServices.0").Exists()
}

func (urlMap) Create(o kind.Observed) kind.Decision {
	var all kind.Changes
	for i := range o.Kind().Fields {
		c := kind.Change{Field: &o.Kind().Fields[i], Declared: o.Value(o.Kind().Fields[i].Key)}
		if c.Field.Key == "description" {
			c.Declared = o.Kind().Owner.Mark.Write(c, true, o.OwnClaim())
		}
		if !c.Declared.Empty() {
			all = append(all, c)
		}
	}
	return kind.Do(importMap(o, all))
}

func (urlMap) Update(o kind.Observed, all kind.Changes) kind.Decision {
	if len(all) == 0 {
		return kind.Decision{}
	}
	call := importMap(o, all)
	if why := whyImportFails(o.Get(defaultAction), gjson.Get(call.File, defaultAction)); why != "" {
		return kind.RefuseFor(all, all, kind.Objection{Reason: kind.WouldDrop, Message: why})
	}
	return kind.Mend(all, call)
}

const defaultAction = "defaultRouteAction"

// whyImportFails judges the default route action that an import would send. gcloud patches a map that exists,
// with a list of fields to clear that has some which are set, and lacks others.
func whyImportFails(live, next gjson.Result) string {
	erased := slices.DeleteFunc(
		[]string{"timeout", "retryPolicy.perTryTimeout", "faultInjectionPolicy.delay.fixedDelay"},
		func(path string) bool {
			return next.Get(path+".seconds").Int() == 0 && next.Get(path+".nanos").Int() == 0
		})
	if next.Get("retryPolicy.numRetries").Int() > 1 {
		erased = append(erased, "retryPolicy.numRetries")
	}
	if len(erased) > 0 {
		return "gcloud would erase " + strings.Join(erased, ", ") + " from default-route-action, as it does at each " +
			"change of a map: declare that key without them, and put them in the defaultRouteAction of a path " +
			`matcher for the host "*"`
	}
	for _, path := range []string{
		"maxStreamDuration.seconds", "maxStreamDuration.nanos", "urlRewrite.pathTemplateRewrite",
	} {
		held := live.Get(path).String()
		patched := next.Exists() && (next.Get("urlRewrite").Exists() || !strings.HasPrefix(path, "urlRewrite"))
		if patched && held != "" && held != "0" && !next.Get(path).Exists() {
			return "gcloud cannot take " + path + " out of default-route-action: " +
				"run up with default-route-action: {} first, and then with the rest of it"
		}
	}
	return ""
}

// importMap starts from the live map, since gcloud clears whatever its document lacks.
func importMap(o kind.Observed, changes kind.Changes) kind.Call {
	document := map[string]json.RawMessage{"name": asJSON(o.Name())}
	for _, path := range o.Kind().Projection() {
		if live := o.Get(path); live.Exists() {
			document[path] = json.RawMessage(live.Raw)
		}
	}
	for _, c := range changes {
		for _, rival := range displacedBy(o, c) {
			delete(document, rival)
		}
	}
	for _, c := range changes {
		switch path := c.Field.Path; {
		case c.Declared.Empty(), path == defaultAction && c.Declared.Text() == "{}" &&
			o.Get(defaultAction+".maxStreamDuration").Exists():
			delete(document, path)
		case c.Field.Type.ParseWhole == nil:
			document[path] = asJSON(c.Declared.Text())
		case path == "hostRules" || path == "pathMatchers":
			document[path] = json.RawMessage("[" + c.Declared.Text() + "]")
		default:
			document[path] = json.RawMessage(c.Declared.Text())
		}
	}
	text, err := json.Marshal(document)
	o.Fail(err)
	call := o.Call("import", "--source="+engine.StepFile)
	call.File = quotedNumber.ReplaceAllString(string(text), "$1$2")
	return call
}

// quotedNumber finds the numbers that gcloud prints as strings, and does not take back as such.
var quotedNumber = regexp.MustCompile(`("(?:seconds|rangeStart|rangeEnd)":)"(-?\d+)"`)

// displacedBy names the parts of the live map that cannot stand beside a new default.
func displacedBy(o kind.Observed, c kind.Change) []string {
	switch key := c.Field.Key; {
	case key == "default-url-redirect":
		return []string{"defaultService", "defaultRouteAction"}
	case key == "default-route-action" && isWeighted(gjson.Parse(c.Declared.Text())):
		return []string{"defaultService", "defaultUrlRedirect"}
	case !slices.Contains(defaultKeys, key):
		return nil
	case isWeighted(o.Get("defaultRouteAction")):
		return []string{"defaultRouteAction"}
	}
	return []string{"defaultUrlRedirect"}
}

func asJSON(text string) json.RawMessage {
	quoted, _ := json.Marshal(text) // a string always encodes
	return quoted
}
