package core

import (
	"cmp"
	"net/http"
	"path"
	"regexp"
	"strings"
)

// faultError words a fault's error as the API that was called would.
func (s *Server) faultError(r *Request) *Error {
	f, e := r.Fault, UsualFaultError(r)
	if f.Error == "quota-project" {
		// The API is off in the project that the caller's credentials bill, whatever the call is about.
		e = s.serviceDisabled(r.service.host(), "764086051850")
	} else if word := r.service.FaultError; word != nil {
		e = cmp.Or(word(r), e)
	}
	// Google's front end reports a bad token, a rate quota and a disabled API, so these have a status in every API.
	if r.service.Older && e.Code != http.StatusUnauthorized && e.Details == nil {
		e.Status = ""
	}
	e.Message = cmp.Or(f.Message, e.Message)
	if f.Message != "" || f.Reason != "" {
		e.Details = nil
		return e.WithReason(e.Errors[0].Domain, cmp.Or(f.Reason, e.Errors[0].Reason))
	}
	return e
}

// UsualFaultError words a fault's error as most APIs do.
func UsualFaultError(r *Request) *Error {
	code, project, service := r.Fault.Status, SegmentAfter(r.URL.Path, "projects"), r.service.host()
	worded := func(status, reason, message string) *Error {
		return NewError(code, status, "%s", message).WithReason("global", reason)
	}
	switch {
	case r.Fault.Error == "in-progress":
		code = http.StatusConflict
		return worded("ABORTED", "operationInProgress",
			"Operation failed because another operation was already in progress.")
	case r.Fault.Error == "rate-quota" || code == http.StatusTooManyRequests:
		return NewError(http.StatusTooManyRequests, "RESOURCE_EXHAUSTED", "Quota exceeded for quota metric 'Queries' "+
			"and limit 'Queries per minute' of service '%s' for consumer 'project:%s'.", service, project).
			WithReason("usageLimits", "rateLimitExceeded").
			WithInfo("RATE_LIMIT_EXCEEDED", map[string]string{"service": service, "consumer": "projects/" + project})
	case code == http.StatusBadRequest:
		return worded("INVALID_ARGUMENT", "invalid", "Request contains an invalid argument.")
	case code == http.StatusPreconditionFailed:
		return worded("FAILED_PRECONDITION", "conditionNotMet", "Precondition Failed")
	case code == http.StatusGatewayTimeout:
		return worded("DEADLINE_EXCEEDED", "backendError", "The request timed out.")
	case code == http.StatusUnauthorized:
		return worded("UNAUTHENTICATED", "authError", "Request had invalid authentication credentials. "+
			"Expected OAuth 2 access token, login cookie or other valid authentication credential. "+
			"See https://developers.google.com/identity/sign-in/web/devconsole-project.")
	case code == http.StatusForbidden:
		return worded("PERMISSION_DENIED", "forbidden",
			"Permission '"+r.Permission()+"' denied on 'projects/"+project+"'")
	case code == http.StatusNotFound:
		return worded("NOT_FOUND", "notFound", "Not found: projects/"+project+".")
	case code == http.StatusConflict:
		return worded("ALREADY_EXISTS", "alreadyExists", "The resource '"+Relative(r.URL.Path)+"' already exists.")
	case code == http.StatusInternalServerError:
		return worded("INTERNAL", "backendError", "Internal error encountered.")
	case code == http.StatusServiceUnavailable:
		return worded("UNAVAILABLE", "backendError", "The service is currently unavailable.")
	}
	return worded("UNKNOWN", "failed", http.StatusText(code))
}

// badGatewayPage comes from Google's front end, which answers in HTML.
const badGatewayPage = `<!DOCTYPE html><html lang=en><title>Error 502 (Server Error)!!1</title>
<p><b>502.</b> <ins>That's an error.</ins>
<p>The server encountered a temporary error and could not complete your request.<p>Please try again in 30 seconds.`

var customVerb = regexp.MustCompile(
	`^(start|stop|suspend|resume|resize|wait)$|^(set|get|add|remove|list|attach|detach|expand|enable|disable)[A-Z]`)

// Permission names the permission that a call needs, such as compute.instances.list.
func (r *Request) Permission() string {
	target, verb, _ := strings.Cut(Relative(r.URL.Path), ":")
	target = strings.NewReplacer("/global/", "/", "/aggregated/", "/").Replace(target)
	collection := path.Base(target)
	switch onCollection := strings.Count(target, "/")%2 == 0; {
	case !onCollection:
		byMethod := map[string]string{http.MethodGet: "get", http.MethodDelete: "delete"}
		collection, verb = path.Base(path.Dir(target)), cmp.Or(verb, byMethod[r.Method], "update")
	case customVerb.MatchString(collection):
		collection, verb = path.Base(path.Dir(path.Dir(target))), collection
	case r.Method == http.MethodGet:
		verb = "list"
	default:
		verb = cmp.Or(verb, "create")
	}
	return r.service.Name + "." + collection + "." + verb
}
