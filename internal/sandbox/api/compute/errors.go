package compute

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"

	"salmon/internal/sandbox/core"
)

func notFound(at string) error {
	return core.ReasonError(http.StatusNotFound, "notFound", "The resource '%s' was not found", at)
}

func alreadyExists(at string) error {
	return core.ReasonError(http.StatusConflict, "alreadyExists", "The resource '%s' already exists", at)
}

func notReady(at string) error {
	return core.ReasonError(http.StatusBadRequest, "resourceNotReady", "The resource '%s' is not ready", at)
}

func invalid(field string, value any, format string, args ...any) error {
	return core.ReasonError(http.StatusBadRequest, "invalid", "Invalid value for field '%s': '%v'. %s",
		field, value, fmt.Sprintf(format, args...))
}

func badRequest(format string, args ...any) error {
	return core.ReasonError(http.StatusBadRequest, "badRequest", format, args...)
}

func staleFingerprint(message string) error {
	return core.ReasonError(http.StatusPreconditionFailed, "conditionNotMet", "%s", message)
}

func inUse(kind, at, by string) *core.Error {
	return core.ReasonError(http.StatusBadRequest, "resourceInUseByAnotherResource",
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

func checkUnique[T comparable](field string, values []T) error {
	seen := map[T]bool{}
	for _, value := range values {
		if seen[value] {
			return invalid(field, value, "Duplicate values are not allowed.")
		}
		seen[value] = true
	}
	return nil
}

func checkBetween[T cmp.Ordered](field string, value, least, most T) error {
	if value < least || value > most {
		return invalid(field, value, "Must be between %v and %v.", least, most)
	}
	return nil
}

func checkPort(field string, port int) error { return checkBetween(field, port, 1, 65535) }

func checkUnchanged[T comparable](field string, next, current T) error {
	if next != current {
		return invalid(field, next, "This field cannot be changed once the resource is created.")
	}
	return nil
}
