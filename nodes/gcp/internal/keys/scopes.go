package keys

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"salmon/internal/suggest"
	"salmon/nodes/gcp/internal/kind"
)

const scopePrefix = "https://www.googleapis.com/auth/"

// scopeAliases are gcloud's, each with the ends of its URIs.
var scopeAliases = map[string]string{
	"bigquery": "bigquery", "cloud-platform": "cloud-platform", "cloud-source-repos": "source.full_control",
	"cloud-source-repos-ro": "source.read_only", "compute-ro": "compute.readonly", "compute-rw": "compute",
	"datastore": "datastore", "logging-write": "logging.write", "monitoring": "monitoring",
	"monitoring-read": "monitoring.read", "monitoring-write": "monitoring.write", "pubsub": "pubsub",
	"service-control": "servicecontrol", "service-management": "service.management.readonly", "sql": "sqlservice",
	"sql-admin": "sqlservice.admin", "storage-full": "devstorage.full_control", "storage-ro": "devstorage.read_only",
	"storage-rw": "devstorage.read_write", "taskqueue": "taskqueue", "trace": "trace.append",
	"userinfo-email": "userinfo.email",
	"default": "devstorage.read_only logging.write monitoring.write pubsub service.management.readonly " +
		"servicecontrol trace.append",
	"gke-default": "devstorage.read_only logging.write monitoring service.management.readonly servicecontrol " +
		"trace.append",
}

var scopeURI = regexp.MustCompile(`^(https://[-._/a-zA-Z0-9]+|openid|email|profile)$`)

// Scopes is a set of URIs. gcloud gets those, since it does not expand aliases for every kind.
var Scopes = kind.Tidied(kind.SetOf(kind.Scalar("scope alias or URI", func(text string) (string, error) {
	if scopeURI.MatchString(text) {
		return text, nil
	}
	alias := strings.ReplaceAll(strings.ToLower(text), "_", "-")
	if _, known := scopeAliases[alias]; !known {
		return "", fmt.Errorf("%q is not a valid scope alias: %s", text, suggest.Or(alias,
			slices.Sorted(maps.Keys(scopeAliases)), "write one such as cloud-platform, or a whole URI"))
	}
	return alias, nil
})), expandScopes)

// DefaultScopes are those that gcloud gives an instance.
var DefaultScopes = kind.Set(expandScopes([]string{"default"})...)

func expandScopes(written []string) (uris []string) {
	for _, scope := range written {
		ends, isAlias := scopeAliases[scope]
		if !isAlias {
			uris = append(uris, scope)
		}
		for end := range strings.FieldsSeq(ends) {
			uris = append(uris, scopePrefix+end)
		}
	}
	return uris
}

// ScopesAnd is the Same of scopes to which GCP adds some, given by the ends of their URIs.
func ScopesAnd(added ...string) func(kind.Observed, kind.Value, kind.Value) bool {
	return func(o kind.Observed, live, declared kind.Value) bool {
		return kind.Includes(o, live, declared) && !slices.ContainsFunc(live.Minus(declared), func(uri string) bool {
			return !slices.Contains(added, strings.TrimPrefix(uri, scopePrefix))
		})
	}
}

// ExportScopes writes aliases where there are some.
func ExportScopes(_ kind.Observed, v kind.Value) kind.Value {
	rest, aliases := v, []string(nil)
	for _, alias := range append([]string{"default", "gke-default"}, slices.Sorted(maps.Keys(scopeAliases))...) {
		if uris := kind.Set(expandScopes([]string{alias})...); kind.Includes(nil, rest, uris) {
			rest, aliases = kind.Set(rest.Minus(uris)...), append(aliases, alias)
		}
	}
	return kind.Value{Items: append(aliases, rest.Items...)}
}
