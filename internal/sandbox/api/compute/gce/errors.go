package gce

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"

	"salmon/internal/sandbox/core"
)

func NotFound(at string) error {
	return core.ReasonError(http.StatusNotFound, "notFound", "The resource '%s' was not found", at)
}

func AlreadyExists(at string) error {
	return core.ReasonError(http.StatusConflict, "alreadyExists", "The resource '%s' already exists", at)
}

func NotReady(at string) error {
	return core.ReasonError(http.StatusBadRequest, "resourceNotReady", "The resource '%s' is not ready", at)
}

func Invalid(field string, value any, format string, args ...any) error {
	return core.ReasonError(http.StatusBadRequest, "invalid", "Invalid value for field '%s': '%v'. %s",
		field, value, fmt.Sprintf(format, args...))
}

func BadRequest(format string, args ...any) error {
	return core.ReasonError(http.StatusBadRequest, "badRequest", format, args...)
}

func StaleFingerprint(message string) error {
	return core.ReasonError(http.StatusPreconditionFailed, "conditionNotMet", "%s", message)
}

func InUse(kind, at, by string) *core.Error {
	return core.ReasonError(http.StatusBadRequest, "resourceInUseByAnotherResource",
		"The %s resource '%s' is already being used by '%s'", kind, at, by)
}

func CrossProject(field, link string) error {
	return Invalid(field, link, "Cross-project references for this resource are not allowed.")
}

func CheckEnum(field, value string, allowed ...string) error {
	if !slices.Contains(allowed, value) {
		return Invalid(field, value, "Must be one of %v.", allowed)
	}
	return nil
}

func CheckUnique[T comparable](field string, values []T) error {
	seen := map[T]bool{}
	for _, value := range values {
		if seen[value] {
			return Invalid(field, value, "Duplicate values are not allowed.")
		}
		seen[value] = true
	}
	return nil
}

func CheckBetween[T cmp.Ordered](field string, value, least, most T) error {
	if value < least || value > most {
		return Invalid(field, value, "Must be between %v and %v.", least, most)
	}
	return nil
}

func CheckPort(field string, port int) error { return CheckBetween(field, port, 1, 65535) }

func CheckUnchanged[T comparable](field string, next, current T) error {
	if next != current {
		return Invalid(field, next, "This field cannot be changed once the resource is created.")
	}
	return nil
}
