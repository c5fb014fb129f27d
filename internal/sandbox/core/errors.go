package core

import (
	"errors"
	"fmt"
	"net/http"
)

// Error is an error reply. The older APIs' carry a reason and the newer ones' a
// status; those from the front end that they share carry both.
type Error struct {
	Code    int           `json:"code"`
	Message string        `json:"message"`
	Errors  []errorItem   `json:"errors,omitempty"`
	Status  string        `json:"status,omitempty"`
	Details []errorDetail `json:"details,omitempty"`
}

type errorItem struct {
	Message string `json:"message"`
	Domain  string `json:"domain"`
	Reason  string `json:"reason"`
}

type errorDetail struct {
	Type     string            `json:"@type"`
	Reason   string            `json:"reason"`
	Domain   string            `json:"domain"`
	Metadata map[string]string `json:"metadata,omitempty"`
}

func (e *Error) Error() string { return fmt.Sprintf("%d: %s", e.Code, e.Message) }

// NewError is an error of the newer APIs, with a status such as NOT_FOUND.
func NewError(code int, status, format string, args ...any) *Error {
	return &Error{Code: code, Status: status, Message: fmt.Sprintf(format, args...)}
}

// ReasonError is an error of the older APIs, with a reason such as notFound.
func ReasonError(code int, reason, format string, args ...any) *Error {
	return NewError(code, "", format, args...).WithReason("global", reason)
}

func (e *Error) WithReason(domain, reason string) *Error {
	e.Errors = []errorItem{{Message: e.Message, Domain: domain, Reason: reason}}
	return e
}

func (e *Error) WithInfo(reason string, metadata map[string]string) *Error {
	e.Details = []errorDetail{{"type.googleapis.com/google.rpc.ErrorInfo", reason, "googleapis.com", metadata}}
	return e
}

func badJSON(err error) *Error {
	return NewError(http.StatusBadRequest, "INVALID_ARGUMENT", "Invalid JSON payload received. %v", err).
		WithReason("global", "parseError")
}

// NotImitated is not a 404, which a client would take for absence, nor a 5xx, which gcloud would retry.
func NotImitated(format string, args ...any) *Error {
	return NewError(http.StatusBadRequest, "UNIMPLEMENTED", "The sandbox does not imitate "+format+".", args...).
		WithReason("global", "notImplemented")
}

// A Reply is an HTTP status and a body, which is JSON unless a handler says otherwise.
type Reply struct {
	Status int
	Body   []byte
}

func replyWith(value any, err error) Reply {
	if ready, isReply := value.(Reply); err == nil && isReply {
		return ready
	} else if err == nil {
		return Reply{http.StatusOK, Encode(value)}
	}
	var failure *Error
	if !errors.As(err, &failure) {
		failure = NewError(http.StatusInternalServerError, "INTERNAL", "%v", err)
	}
	return Reply{failure.Code, Encode(struct {
		Error *Error `json:"error"`
	}{failure})}
}

// NoContent is the reply to a delete in some of the older APIs.
var NoContent = Reply{Status: http.StatusNoContent}
