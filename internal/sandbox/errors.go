package sandbox

import (
	"errors"
	"fmt"
	"net/http"
)

// apiError is an error reply. Compute's carry a reason and the newer APIs' a
// status; those from the front end that they share carry both.
type apiError struct {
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

func (e *apiError) Error() string { return fmt.Sprintf("%d: %s", e.Code, e.Message) }

// rpcError is an error of the newer APIs, with a status such as NOT_FOUND.
func rpcError(code int, status, format string, args ...any) *apiError {
	return &apiError{Code: code, Status: status, Message: fmt.Sprintf(format, args...)}
}

// computeError is an error of Compute, with a reason such as notFound.
func computeError(code int, reason, format string, args ...any) *apiError {
	return rpcError(code, "", format, args...).withReason("global", reason)
}

func (e *apiError) withReason(domain, reason string) *apiError {
	e.Errors = []errorItem{{Message: e.Message, Domain: domain, Reason: reason}}
	return e
}

func (e *apiError) withInfo(reason string, metadata map[string]string) *apiError {
	e.Details = []errorDetail{{"type.googleapis.com/google.rpc.ErrorInfo", reason, "googleapis.com", metadata}}
	return e
}

func invalidArgument(format string, args ...any) *apiError {
	return rpcError(http.StatusBadRequest, "INVALID_ARGUMENT", format, args...)
}

func badJSON(err error) *apiError {
	return rpcError(http.StatusBadRequest, "INVALID_ARGUMENT", "Invalid JSON payload received. %v", err).
		withReason("global", "parseError")
}

// notImitated is not a 404, which a client would take for absence, nor a 5xx, which gcloud would retry.
func notImitated(format string, args ...any) *apiError {
	return rpcError(http.StatusBadRequest, "UNIMPLEMENTED", "The sandbox does not imitate "+format+".", args...).
		withReason("global", "notImplemented")
}

// A reply is an HTTP status and a JSON body.
type reply struct {
	status int
	body   []byte
}

func replyWith(value any, err error) reply {
	if err == nil {
		return reply{http.StatusOK, encode(value)}
	}
	var failure *apiError
	if !errors.As(err, &failure) {
		failure = rpcError(http.StatusInternalServerError, "INTERNAL", "%v", err)
	}
	return reply{failure.Code, encode(struct {
		Error *apiError `json:"error"`
	}{failure})}
}
