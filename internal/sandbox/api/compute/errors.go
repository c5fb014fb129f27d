package compute

import (
	"fmt"
	"net/http"
	"slices"

	"salmon/internal/sandbox/core"
)

// newError is an error of Compute, with a reason such as notFound.
func newError(code int, reason, format string, args ...any) *core.Error {
	return core.NewError(code, "", format, args...).WithReason("global", reason)
}

func notFound(at string) error {
	return newError(http.StatusNotFound, "notFound", "The resource '%s' was not found", at)
}

func alreadyExists(at string) error {
	return newError(http.StatusConflict, "alreadyExists", "The resource '%s' already exists", at)
}

func notReady(at string) error {
	return newError(http.StatusBadRequest, "resourceNotReady", "The resource '%s' is not ready", at)
}

func invalid(field string, value any, format string, args ...any) error {
	return newError(http.StatusBadRequest, "invalid", "Invalid value for field '%s': '%v'. %s",
		field, value, fmt.Sprintf(format, args...))
}

func badRequest(format string, args ...any) error {
	return newError(http.StatusBadRequest, "badRequest", format, args...)
}

func staleFingerprint(message string) error {
	return newError(http.StatusPreconditionFailed, "conditionNotMet", "%s", message)
}

func inUse(kind, at, by string) *core.Error {
	return newError(http.StatusBadRequest, "resourceInUseByAnotherResource",
		"The %s resource '%s' is already being used by '%s'", kind, at, by)
}

func crossProject(field, link string) error {
	return invalid(field, link, "Cross-project references for this resource are not allowed.")
}

func checkEnum(field, value string, allowed ...string) error {
	if !slices.Contains(allowed, value) {
		return invalid(field, value, "Must be one of %v.", allowed)
	}
	return nil
}
