package lb

import (
	"fmt"
	"regexp"
	"strings"

	"salmon/nodes/gcp/gcloud"
	"salmon/nodes/gcp/internal/keys"
	"salmon/nodes/gcp/internal/kind"
)

var roles = []string{"roles/compute.loadBalancerAdmin"}

const globalOrRegional = "It is global, unless the node itself has a region."

var selfLink = []kind.Output{{
	Name: "self-link", Doc: "Its URL.", Known: func(d kind.Declared) string { return keys.URLs(d.Path()) },
}}

var scheme = kind.OneOf("EXTERNAL_MANAGED", "INTERNAL_MANAGED", "EXTERNAL", "INTERNAL", "INTERNAL_SELF_MANAGED")

// migrateScheme is the InPlace of a scheme. Only the classic global load balancer and its successor change into
// each other, in stages that a person should watch.
func migrateScheme(o kind.Observed, c kind.Change) string {
	if o.Place().Region != "" || kind.Set(c.Live.Text(), c.Declared.Text()).Text() != "EXTERNAL,EXTERNAL_MANAGED" {
		return ""
	}
	return o.Call("update", c.Field.Flags(o, c.Declared)...).String() +
		", after the stages of Google's guide to migrating from the classic load balancer"
}

// byURL has a field name its resources by URL in every flag.
func byURL(f kind.Field) kind.Field {
	flag := f.FlagName()
	f.CreateFlags = func(_ kind.Observed,
		v kind.Value) []string {
		return kind.OptionalFlag(flag, keys.URLs(v.Items...))
	}
	if f.UpdateFlags == nil {
		f.UpdateFlags = kind.AtUpdate(f.CreateFlags)
	}
	return f
}

// urlsOr is the UpdateFlags of a list of resources that has a flag of its own for none.
func urlsOr(flag, ifNone string) func(kind.Observed, kind.Change) []string {
	return func(_ kind.Observed, c kind.Change) []string {
		if c.Declared.Empty() {
			return []string{ifNone}
		}
		return []string{flag + "=" + keys.URLs(c.Declared.Items...)}
	}
}

// refAmong is the type of a link at a path that can also hold links to other kinds, which it reads as no value.
func refAmong(kindName, collection string) kind.Type {
	t := kind.RefTo(kindName)
	t.FromJSON = inCollection(collection)
	return t
}

func inCollection(collection string) func(link string) (string, error) {
	return func(link string) (string, error) {
		if path := gcloud.ResourcePath(link); strings.HasSuffix(path, "/"+collection+"/"+kind.BaseName(path)) {
			return path, nil
		}
		return "", nil
	}
}

// sameScope is the flaw of a node whose keys name something global though it is regional, or the reverse.
func sameScope(d kind.Declared, names ...string) (flaws []kind.Flaw) {
	for _, key := range names {
		t := d.Kind().Field(key).Type
		for _, item := range d.Value(key).Items {
			for _, path := range t.Names(d, item) {
				if target := t.Target(d.Stack(), path); target != nil && target.Place().Region != d.Place().Region {
					flaws = append(flaws, kind.Flaw{Key: key, Message: fmt.Sprintf(
						"%s: %s is %s, and this node is %s: give both the same region, or make both global",
						key, target.Name(), scopeOf(target), scopeOf(d))})
				}
			}
		}
	}
	return flaws
}

func scopeOf(d kind.Declared) string {
	if d.Place().Region == "" {
		return "global"
	}
	return "in " + d.Place().Region
}

// onlyFor is the flaws of the keys that a node has, if they do not apply to it.
func onlyFor(d kind.Declared, applies bool, what string, names ...string) (flaws []kind.Flaw) {
	for _, key := range names {
		if !applies && (d.Waits(key) || !d.Value(key).Empty() && d.Text(key) != "false") {
			flaws = append(flaws, kind.Flaw{Key: key, Message: key + " is only for " + what + ": remove it"})
		}
	}
	return flaws
}

// GKE's controllers give their load balancers' parts these names, or a description that names what they serve.
var gkeName = regexp.MustCompile(`^(k8s[12]?-|gkegw1-|gkemcg1-|mcrt-)`)

// part is the behavior that the parts of a load balancer share.
type part struct{ kind.Default }

func (part) MadeBy(o kind.Observed) kind.Maker {
	if o.Claim().Owner == "" && strings.Contains(o.Get("description").Str, `kubernetes.io/service-name"`) {
		return keys.GKE
	}
	return keys.MadeByGKE(o, gkeName)
}
