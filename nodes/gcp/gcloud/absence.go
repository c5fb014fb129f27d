package gcloud

import (
	"regexp"
	"strings"

	"salmon/engine"
)

var (
	saysAbsent = regexp.MustCompile(
		`NOT_FOUND|(?i:not found)|HTTPError 404|code=404|Cannot find \w+ \[|matched no objects`)
	// "Not found" may also be about the caller's account, a file or a part of gcloud.
	ofTheCaller = regexp.MustCompile(
		`(?i)impersonat|Gaia id|credential|Unable to read file|No such file|gcloud crashed`)
)

// WhyNotAbsent judges a gcloud call that has failed. It returns nil if its error says that the resource was not
// found, and otherwise an [engine.Failure].
func WhyNotAbsent(stderr string, exit int) error {
	if at := strings.LastIndex(stderr, "ERROR: "); at >= 0 {
		stderr = stderr[at:] // a warning may be about something else
	}
	failure, text := classify(engine.Step{}, stderr, exit), flatten(stderr)
	noOtherCause := failure.Reason == NotFound || failure.Reason == AccountUnknown || failure.Reason == "gcloud-failed"
	if exit == 1 && noOtherCause && saysAbsent.MatchString(text) && !ofTheCaller.MatchString(text) {
		return nil
	}
	return failure
}
