package kind

import (
	"errors"
	"regexp"
	"strings"

	"github.com/tidwall/gjson"

	"salmon/engine"
)

var ProjectInPath = regexp.MustCompile(`^((?:.*[/=])?projects/)([^/]+)(/.*)$`)

func IsProjectNumber(project string) bool {
	return project != "" && strings.Trim(project, "0123456789") == ""
}

// idAndNumber returns the projects of two names that differ only in that one has an id where the other has a number.
func idAndNumber(a, b string) (id, number string, ok bool) {
	if !strings.Contains(a, "projects/") || BaseName(a) != BaseName(b) {
		return "", "", false
	}
	first, second := ProjectInPath.FindStringSubmatch(a), ProjectInPath.FindStringSubmatch(b)
	if first == nil || second == nil || first[1] != second[1] || first[3] != second[3] {
		return "", "", false
	}
	if id, number = first[2], second[2]; IsProjectNumber(id) {
		id, number = number, id
	}
	return id, number, IsProjectNumber(number) && !IsProjectNumber(id)
}

// SameItem reports whether two paths may name the same resource, assuming that any project number matches any id. Use
// it for edges, and for checks that only warn or refuse. A comparison needs [Observed.Live] or [CompareProjects].
func SameItem(a, b string) bool {
	if a == b {
		return true
	}
	_, _, ok := idAndNumber(a, b)
	return ok
}

func ProjectQuery(project string) engine.Query {
	return NewQuery("projects describe", "", []string{"projectId", "projectNumber"}, project)
}

// ProvenSame is SameItem with the number looked up, for where a wrong guess would grant or revoke access.
func ProvenSame(r Reader, a, b string) bool {
	id, number, ok := idAndNumber(a, b)
	return a == b || ok && gjson.Get(r.List(ProjectQuery(id))[""], "projectNumber").String() == number
}

// CompareProjects says whether two projects, each by id or by number, are the same. That is unknown if one is an id,
// the other a number, and the caller may read neither.
func CompareProjects(r Reader, a, b string) (same, known bool) {
	if a == b || IsProjectNumber(a) == IsProjectNumber(b) {
		return a == b, true
	}
	if IsProjectNumber(a) {
		a, b = b, a
	}
	for _, project := range []string{a, b} {
		q := ProjectQuery(project)
		listing := r.Peek(q)
		if found := gjson.Parse(listing.Items[""]); found.Get("projectNumber").Exists() {
			return found.Get("projectNumber").String() == b && (project == a || found.Get("projectId").Str == a), true
		}
		if failure, ok := errors.AsType[*engine.Failure](listing.Err); ok && failure.Class != engine.Final {
			r.List(q) // the failure may be temporary, so make the plan unknown
			break
		}
	}
	return false, false
}
