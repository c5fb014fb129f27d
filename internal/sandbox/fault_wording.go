package sandbox

import (
	"cmp"
	"fmt"
	"net/http"
	"path"
	"regexp"
	"strings"
)

// errorFor words a fault's status as the API that was called would.
func (f Fault) errorFor(r *request) *apiError {
	e := usualError(f.Status, r)
	if f.Error != "" {
		e = namedErrors[f.Error](r)
	}
	e.Message = cmp.Or(f.Message, e.Message)
	if f.Message != "" || f.Reason != "" {
		e.Details = nil
		return e.withReason(e.Errors[0].Domain, cmp.Or(f.Reason, e.Errors[0].Reason))
	}
	return e
}

var namedErrors = map[string]func(*request) *apiError{
	"in-progress": inProgress,
	// Compute answers 403 where the other APIs answer 429.
	"rate-quota": func(r *request) *apiError {
		e := usualError(http.StatusTooManyRequests, r)
		if r.service() == "compute.googleapis.com" {
			e.Code, e.Status = http.StatusForbidden, "PERMISSION_DENIED"
		}
		return e
	},
	// The API is off in the project that the caller's credentials bill, whatever the call is about.
	"quota-project": func(r *request) *apiError { return serviceDisabled(r.service(), "764086051850") },
}

func inProgress(r *request) *apiError {
	switch r.service() {
	case "compute.googleapis.com":
		return computeError(http.StatusBadRequest, "resourceNotReady", "The resource '%s' is not ready", relative(r.url.Path))
	case "container.googleapis.com":
		return rpcNotNow("Operation operation-1700000000000-5f2b7c1d is currently upgrading cluster %s. "+
			"Please wait and try again once it is done.", segmentAfter(r.url.Path, "clusters")).
			withReason("global", "failedPrecondition")
	case "serviceusage.googleapis.com":
		return rpcNotNow("Another activation or deactivation is in progress for the following service(s) and project %s.",
			segmentAfter(r.url.Path, "projects")).withReason("global", "failedPrecondition")
	}
	return rpcError(http.StatusConflict, "ABORTED", "Operation failed because another operation was already in progress.").
		withReason("global", "operationInProgress")
}

// badGatewayPage comes from Google's front end, which knows no JSON.
const badGatewayPage = `<!DOCTYPE html><html lang=en><title>Error 502 (Server Error)!!1</title>
<p><b>502.</b> <ins>That's an error.</ins>
<p>The server encountered a temporary error and could not complete your request.<p>Please try again in 30 seconds.`

func usualError(code int, r *request) *apiError {
	project, service := segmentAfter(r.url.Path, "projects"), r.service()
	either := func(reason, fromCompute, status, fromOthers string) *apiError {
		if service == "compute.googleapis.com" {
			return computeError(code, reason, "%s", fromCompute)
		}
		return rpcError(code, status, "%s", fromOthers).withReason("global", reason)
	}
	switch code {
	case http.StatusUnauthorized:
		return rpcError(code, "UNAUTHENTICATED", "Request had invalid authentication credentials. "+
			"Expected OAuth 2 access token, login cookie or other valid authentication credential. "+
			"See https://developers.google.com/identity/sign-in/web/devconsole-project.").withReason("global", "authError")
	case http.StatusForbidden:
		needed := permissionFor(r)
		return either("forbidden", fmt.Sprintf("Required '%s' permission for 'projects/%s'", needed, project),
			"PERMISSION_DENIED", fmt.Sprintf("Permission '%s' denied on 'projects/%s'", needed, project))
	case http.StatusNotFound:
		return either("notFound", "The resource 'projects/"+project+"' was not found",
			"NOT_FOUND", "Not found: projects/"+project+".")
	case http.StatusConflict:
		return either("alreadyExists", "The resource '"+relative(r.url.Path)+"' already exists",
			"ALREADY_EXISTS", "Already exists: "+relative(r.url.Path)+".")
	case http.StatusTooManyRequests:
		return rpcError(code, "RESOURCE_EXHAUSTED", "Quota exceeded for quota metric 'Queries' and limit "+
			"'Queries per minute' of service '%s' for consumer 'project:%s'.", service, project).
			withReason("usageLimits", "rateLimitExceeded").
			withInfo("RATE_LIMIT_EXCEEDED", map[string]string{"service": service, "consumer": "projects/" + project})
	case http.StatusInternalServerError:
		return either("backendError", internalErrorMessage, "INTERNAL", "Internal error encountered.")
	case http.StatusServiceUnavailable:
		return either("backendError", internalErrorMessage, "UNAVAILABLE", "The service is currently unavailable.")
	}
	return either("failed", http.StatusText(code), "UNKNOWN", http.StatusText(code))
}

const internalErrorMessage = "Internal error. Please try again or contact Google Support. (Code: '5F2B7C1D9E0A4.6A1B2C3.D4E5F607')"

var customVerb = regexp.MustCompile(`^(start|stop|suspend|resume|resize|wait)$|^(set|get|add|remove|list|attach|detach|expand|enable|disable)[A-Z]`)

// permissionFor names the permission that a call needs, such as compute.instances.list.
func permissionFor(r *request) string {
	target, verb, _ := strings.Cut(relative(r.url.Path), ":")
	target = strings.NewReplacer("/global/", "/", "/aggregated/", "/").Replace(target)
	collection := path.Base(target)
	switch onCollection := strings.Count(target, "/")%2 == 0; {
	case !onCollection:
		byMethod := map[string]string{http.MethodGet: "get", http.MethodDelete: "delete"}
		collection, verb = path.Base(path.Dir(target)), cmp.Or(verb, byMethod[r.method], "update")
	case customVerb.MatchString(collection):
		collection, verb = path.Base(path.Dir(path.Dir(target))), collection
	case r.method == http.MethodGet:
		verb = "list"
	default:
		verb = cmp.Or(verb, "create")
	}
	return strings.TrimSuffix(r.service(), "googleapis.com") + collection + "." + verb
}

// An operationFailure is how an operation ends badly, in Compute's words.
// The other APIs quote these when a VM of theirs cannot be made.
type operationFailure struct {
	httpStatus int
	code       string
	message    string
}

// operationFailure gives the failure that a fault asks of this call's
// operation in a zone, or nil.
func (r *request) operationFailure(zone string) *operationFailure {
	var failure operationFailure
	switch r.fault.Operation {
	case "":
		return nil
	case "stockout":
		failure = operationFailure{http.StatusServiceUnavailable, "ZONE_RESOURCE_POOL_EXHAUSTED", fmt.Sprintf(
			"The zone 'projects/%s/zones/%s' does not have enough resources available to fulfill the request.  "+
				"Try a different zone, or try again later.", r.vars["project"], zone)}
	case "quota":
		failure = operationFailure{http.StatusForbidden, "QUOTA_EXCEEDED",
			fmt.Sprintf("Quota 'CPUS' exceeded.  Limit: 24.0 in region %s.", regionOf(zone))}
	default:
		failure = operationFailure{http.StatusServiceUnavailable, r.fault.Operation, internalErrorMessage}
	}
	failure.message = cmp.Or(r.fault.Message, failure.message)
	return &failure
}
