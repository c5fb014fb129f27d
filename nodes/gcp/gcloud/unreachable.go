package gcloud

import (
	"regexp"
	"slices"
	"strings"

	"salmon/engine"
)

const logHTTP = "CLOUDSDK_CORE_LOG_HTTP=true"

// AcrossLocations makes a list fail if GCP says that a location did not answer. Most of gcloud's commands drop
// that part of the reply, so it is read from gcloud's log of its requests.
func AcrossLocations(q engine.Query) engine.Query {
	q.Env = append(slices.Clone(q.Env), logHTTP, "CLOUDSDK_CORE_LOG_HTTP_REDACT_TOKEN=true")
	return q
}

func logsHTTP(q engine.Query) bool { return slices.Contains(q.Env, logHTTP) }

// splitHTTPLog separates the log, which may hold secrets, from gcloud's other output. Its threads' entries may overlap.
func splitHTTPLog(stderr string) (log, rest string) {
	var logged, others strings.Builder
	open := 0
	for line := range strings.Lines(stderr) {
		switch strings.TrimSpace(line) {
		case "=======================", "----------------------":
		case "==== request start ====", "---- response start ----":
			open++
		case "==== request end ====", "---- response end ----":
			open--
		default:
			// One thread may warn in the middle of another's entry. No line of JSON starts like that.
			if open > 0 && !strings.HasPrefix(line, "WARNING: ") && !strings.HasPrefix(line, "ERROR: ") {
				logged.WriteString(line)
			} else {
				others.WriteString(line)
			}
		}
	}
	return logged.String(), others.String()
}

// saysUnreachable has the ways in which a reply says that a location did not answer. Within a user's text the quotes
// are escaped, and do not match.
var saysUnreachable = []*regexp.Regexp{
	regexp.MustCompile(`"unreachable(?:s|Locations)?":\s*\[\s*("[^\]]*)\]`),
	// Cloud SQL warns, and a list of TPUs may have a stand-in for the zone.
	regexp.MustCompile(`"REGION_UNREACHABLE"(?:[^{}]*"region":\s*("[^"]*"))?`),
	regexp.MustCompile(`/locations/([-a-z0-9]+)/nodes/-"`),
}

// unreachableIn returns nil if the replies in the log are complete.
func unreachableIn(log string) error {
	for _, pattern := range saysUnreachable {
		found := pattern.FindStringSubmatch(log)
		if found == nil {
			continue
		}
		where := flatten(strings.ReplaceAll(found[1], `"`, ""))
		if where == "" {
			where = "a region"
		}
		return &engine.Failure{Class: engine.Passing, Reason: "unavailable",
			Message: "the list is incomplete, since " + where + " did not answer: try again later"}
	}
	return nil
}
