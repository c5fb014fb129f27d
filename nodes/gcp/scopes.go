package gcp

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"salmon/internal/suggest"
)

const scopePrefix = "https://www.googleapis.com/auth/"

// scopeAliases are gcloud's, each with the ends of its URIs.
var scopeAliases = map[string]string{
	"bigquery": "bigquery", "cloud-platform": "cloud-platform", "cloud-source-repos": "source.full_control",
	"cloud-source-repos-ro": "source.read_only", "compute-ro": "compute.readonly", "compute-rw": "compute", "datastore": "datastore",
	"logging-write": "logging.write", "monitoring": "monitoring", "monitoring-read": "monitoring.read", "monitoring-write": "monitoring.write",
	"pubsub": "pubsub", "service-control": "servicecontrol", "service-management": "service.management.readonly",
	"sql": "sqlservice", "sql-admin": "sqlservice.admin", "storage-full": "devstorage.full_control", "storage-ro": "devstorage.read_only",
	"storage-rw": "devstorage.read_write", "taskqueue": "taskqueue", "trace": "trace.append", "userinfo-email": "userinfo.email",
	"default":     "devstorage.read_only logging.write monitoring.write pubsub service.management.readonly servicecontrol trace.append",
	"gke-default": "devstorage.read_only logging.write monitoring service.management.readonly servicecontrol trace.append",
}

var scopeURI = regexp.MustCompile(`^(https://[-._/a-zA-Z0-9]+|openid|email|profile)$`)

// scopes is a set of URIs. gcloud gets those, since it does not expand aliases for every kind.
var scopes = func() valueType {
	t := setOf(scalar("scope alias or URI", func(text string) (string, error) {
		if scopeURI.MatchString(text) {
			return text, nil
		}
		alias := strings.ReplaceAll(strings.ToLower(text), "_", "-")
		if _, known := scopeAliases[alias]; !known {
			return "", fmt.Errorf("%q is no scope alias: %s", text,
				suggest.Or(alias, slices.Sorted(maps.Keys(scopeAliases)), "write one such as cloud-platform, or a whole URI"))
		}
		return alias, nil
	}))
	t.tidy = expandScopes
	return t
}()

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

// scopesAnd is the same of scopes to which GCP adds some, given by the ends of their URIs.
func scopesAnd(added ...string) func(*situation, value, value) bool {
	return func(s *situation, live, declared value) bool {
		return includes(s, live, declared) && !slices.ContainsFunc(live.minus(declared), func(uri string) bool {
			return !slices.Contains(added, strings.TrimPrefix(uri, scopePrefix))
		})
	}
}

// exportScopes writes aliases where there are some.
func exportScopes(_ *situation, v value) value {
	rest, aliases := v, []string(nil)
	for _, alias := range append([]string{"default", "gke-default"}, slices.Sorted(maps.Keys(scopeAliases))...) {
		if uris := set(expandScopes([]string{alias})...); includes(nil, rest, uris) {
			rest, aliases = set(rest.minus(uris)...), append(aliases, alias)
		}
	}
	return value{items: append(aliases, rest.items...)}
}
