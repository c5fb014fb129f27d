// Package rpc holds the conventions of Google's newer APIs: errors, lists, long-running operations and IAM policies.
package rpc

import (
	"net/http"

	"salmon/internal/sandbox/core"
)

func InvalidArgument(format string, args ...any) *core.Error {
	return core.NewError(http.StatusBadRequest, "INVALID_ARGUMENT", format, args...)
}

func NotFound(format string, args ...any) *core.Error {
	return core.NewError(http.StatusNotFound, "NOT_FOUND", format, args...)
}

func NotNow(format string, args ...any) *core.Error {
	return core.NewError(http.StatusBadRequest, "FAILED_PRECONDITION", format, args...)
}

func Exists(format string, args ...any) *core.Error {
	return core.NewError(http.StatusConflict, "ALREADY_EXISTS", format, args...)
}
