package gce

import (
	"cmp"
	"fmt"
	"net/http"

	"salmon/internal/sandbox/core"
)

const internalErrorMessage = "Internal error. Please try again or contact Google Support. (Code: " +
	"'5F2B7C1D9E0A4.6A1B2C3.D4E5F607')"

// An OperationFailure is how an operation ends badly, in Compute's words.
// The other APIs quote these when a VM of theirs cannot be made.
type OperationFailure struct {
	httpStatus int
	Code       string
	Message    string
}

// FailureAsked gives the failure that an injected fault asks for in this call's operation in a zone, or nil.
func FailureAsked(r *core.Request, zone string) *OperationFailure {
	var failure OperationFailure
	switch r.Fault.Operation {
	case "":
		return nil
	case "stockout":
		failure = OperationFailure{http.StatusServiceUnavailable, "ZONE_RESOURCE_POOL_EXHAUSTED", fmt.Sprintf(
			"The zone 'projects/%s/zones/%s' does not have enough resources available to fulfill the request.  "+
				"Try a different zone, or try again later.", r.Vars["project"], zone)}
	case "quota":
		failure = OperationFailure{http.StatusForbidden, "QUOTA_EXCEEDED",
			fmt.Sprintf("Quota 'CPUS' exceeded.  Limit: 24.0 in region %s.", core.RegionOf(zone))}
	default:
		failure = OperationFailure{http.StatusServiceUnavailable, r.Fault.Operation, internalErrorMessage}
	}
	failure.Message = cmp.Or(r.Fault.Message, failure.Message)
	return &failure
}

// Failed is a refusal that GCP reports through the operation, not the reply.
func Failed(code, message string) error {
	return &OperationFailure{http.StatusBadRequest, code, message}
}

func (f *OperationFailure) Error() string { return f.Message }

// FaultError gives the injected errors that Compute words differently from the other APIs.
func FaultError(r *core.Request) *core.Error {
	at, project := core.Relative(r.URL.Path), "projects/"+core.SegmentAfter(r.URL.Path, "projects")
	switch code := r.Fault.Status; {
	case r.Fault.Error == "in-progress":
		return core.ReasonError(http.StatusBadRequest, "resourceNotReady", "The resource '%s' is not ready", at)
	case r.Fault.Error == "rate-quota":
		e := core.UsualFaultError(r)
		e.Code, e.Status = http.StatusForbidden, "PERMISSION_DENIED"
		return e
	case code == http.StatusUnauthorized || code == http.StatusTooManyRequests:
		return nil
	case code == http.StatusForbidden:
		return core.ReasonError(code, "forbidden", "Required '%s' permission for '%s'", r.Permission(), project)
	case code == http.StatusNotFound:
		return core.ReasonError(code, "notFound", "The resource '%s' was not found", project)
	case code == http.StatusConflict:
		return core.ReasonError(code, "alreadyExists", "The resource '%s' already exists", at)
	case code == http.StatusInternalServerError || code == http.StatusServiceUnavailable:
		return core.ReasonError(code, "backendError", internalErrorMessage)
	default:
		return core.ReasonError(code, "failed", "%s", http.StatusText(code))
	}
}
