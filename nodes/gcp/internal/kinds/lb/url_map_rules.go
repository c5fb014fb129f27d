package lb

import (
	"slices"

	"github.com/tidwall/gjson"

	"salmon/internal/suggest"
	"salmon/nodes/gcp/internal/keys"
	"salmon/nodes/gcp/internal/kind"
)

// The shapes of a URL map's parts, as in the API's UrlMap message.
var (
	text    = keys.Leaf(kind.FreeText)
	texts   = keys.SetOf(text)
	number  = keys.Leaf(count)
	toggle  = keys.Leaf(kind.Boolean).Usually("false")
	percent = keys.Leaf(decimal(100))
	// int64Text is a number that the API writes as a string.
	int64Text = keys.Leaf(kind.Matching("whole number", `-?\d{1,18}`, "write digits alone"))
	span      = keys.Object(keys.Fields{"seconds": int64Text.Usually("0"), "nanos": number.Usually("0")})
	comment   = text.Usually("")

	serviceRef = keys.Leaf(kind.RefTo("backend-service"))
	backendRef = keys.Leaf(kind.RefTo("backend-service", "backend-bucket"))

	redirect = keys.Object(keys.Fields{
		"hostRedirect": text, "pathRedirect": text, "prefixRedirect": text, "httpsRedirect": toggle,
		"stripQuery": toggle,
		"redirectResponseCode": keys.Leaf(kind.OneOf(
			"MOVED_PERMANENTLY_DEFAULT", "FOUND", "SEE_OTHER", "TEMPORARY_REDIRECT", "PERMANENT_REDIRECT",
		)).Usually("MOVED_PERMANENTLY_DEFAULT"),
	})

	newHeaders = keys.SetOf(keys.Object(keys.Fields{
		"headerName": text.Required(), "headerValue": text, "replace": toggle,
	}))
	headerAction = keys.Object(keys.Fields{
		"requestHeadersToAdd": newHeaders, "requestHeadersToRemove": texts,
		"responseHeadersToAdd": newHeaders, "responseHeadersToRemove": texts,
	})

	routeAction = keys.Object(keys.Fields{
		"weightedBackendServices": keys.SetOf(keys.Object(keys.Fields{
			"backendService": serviceRef.Required(), "weight": number.Required(), "headerAction": headerAction,
		})),
		"urlRewrite": keys.Object(keys.Fields{
			"hostRewrite": text, "pathPrefixRewrite": text, "pathTemplateRewrite": text,
		}),
		"timeout": span, "maxStreamDuration": span,
		"retryPolicy": keys.Object(keys.Fields{
			"retryConditions": texts, "numRetries": number.Usually("1"), "perTryTimeout": span,
		}),
		"requestMirrorPolicy": keys.Object(keys.Fields{"backendService": serviceRef.Required()}),
		"corsPolicy": keys.Object(keys.Fields{
			"allowOrigins": texts, "allowOriginRegexes": texts, "allowMethods": texts, "allowHeaders": texts,
			"exposeHeaders": texts, "maxAge": number, "allowCredentials": toggle, "disabled": toggle,
		}),
		"faultInjectionPolicy": keys.Object(keys.Fields{
			"delay": keys.Object(keys.Fields{"fixedDelay": span, "percentage": percent}),
			"abort": keys.Object(keys.Fields{"httpStatus": number, "percentage": percent}),
		}),
	})

	errorPolicy = keys.Object(keys.Fields{
		"errorService": keys.Leaf(kind.RefTo("backend-bucket")),
		"errorResponseRules": keys.SetOf(keys.Object(keys.Fields{
			"matchResponseCodes": texts, "path": text, "overrideResponseCode": number,
		})),
	})

	matchRule = keys.Object(keys.Fields{
		"prefixMatch": text, "fullPathMatch": text, "regexMatch": text, "pathTemplateMatch": text, "ignoreCase": toggle,
		"headerMatches": keys.SetOf(keys.Object(keys.Fields{
			"headerName": text.Required(), "exactMatch": text, "regexMatch": text, "prefixMatch": text,
			"suffixMatch": text, "presentMatch": keys.Leaf(kind.Boolean), "invertMatch": toggle,
			"rangeMatch": keys.Object(keys.Fields{"rangeStart": int64Text, "rangeEnd": int64Text}),
		})),
		"queryParameterMatches": keys.SetOf(keys.Object(keys.Fields{
			"name": text.Required(), "exactMatch": text, "regexMatch": text, "presentMatch": keys.Leaf(kind.Boolean),
		})),
		"metadataFilters": keys.SetOf(keys.Object(keys.Fields{
			"filterMatchCriteria": keys.Leaf(kind.OneOf("MATCH_ALL", "MATCH_ANY")),
			"filterLabels":        keys.SetOf(keys.Object(keys.Fields{"name": text, "value": text})),
		})),
	})

	hostRule = keys.Object(keys.Fields{
		"hosts": texts.Required(), "pathMatcher": keys.Leaf(kind.ResourceName).Required(), "description": comment,
	})

	rulePath    = kind.Matching("path", `/([^*?#]*|([^*?#]*/)?\*)`, "start with /, and put a * only after a final /")
	pathMatcher = keys.Object(keys.Fields{
		"name": keys.Leaf(kind.ResourceName).Required(), "description": comment, "headerAction": headerAction,
		"defaultService": backendRef, "defaultUrlRedirect": redirect, "defaultRouteAction": routeAction,
		"defaultCustomErrorResponsePolicy": errorPolicy,
		"pathRules": keys.SetOf(keys.Object(keys.Fields{
			"paths":   keys.SetOf(keys.Leaf(rulePath)).Required(),
			"service": backendRef, "urlRedirect": redirect, "routeAction": routeAction,
			"customErrorResponsePolicy": errorPolicy,
		})),
		"routeRules": keys.SetOf(keys.Object(keys.Fields{
			"priority": number.Required(), "description": comment, "matchRules": keys.SetOf(matchRule),
			"service": backendRef, "urlRedirect": redirect, "routeAction": routeAction,
			"headerAction": headerAction, "customErrorResponsePolicy": errorPolicy,
		})).SortedBy("priority"),
	})
)

func checkRules(d kind.Declared) (errs []kind.FieldError) {
	var names []string
	for _, item := range d.Value("path-matchers").Items {
		matcher := gjson.Parse(item)
		name := matcher.Get("name").Str
		why := matcherError(matcher)
		if slices.Contains(names, name) {
			why = "is there twice: keep one"
		}
		if names = append(names, name); why != "" {
			errs = append(errs, kind.Invalid("path-matchers", "path-matchers: "+name+" "+why)...)
		}
	}
	for _, rule := range d.Value("host-rules").Items {
		if name := gjson.Get(rule, "pathMatcher").Str; !slices.Contains(names, name) &&
			!d.Value("path-matchers").Waits() {
			errs = append(errs, kind.Invalid("host-rules", "host-rules: no path matcher is named "+name+
				": "+suggest.Or(name, names, "add it to path-matchers"))...)
		}
	}
	return errs
}

func matcherError(matcher gjson.Result) string {
	hasOne := func(rule gjson.Result, service, redirect, action string) bool {
		set := []bool{rule.Get(service).Exists(), rule.Get(redirect).Exists(), isWeighted(rule.Get(action))}
		return len(slices.DeleteFunc(set, func(is bool) bool { return !is })) == 1
	}
	paths, routes := matcher.Get("pathRules").Array(), matcher.Get("routeRules").Array()
	switch {
	case !hasOne(matcher, "defaultService", "defaultUrlRedirect", "defaultRouteAction"):
		return "needs exactly one of defaultService, defaultUrlRedirect and weighted services"
	case len(paths) > 0 && len(routes) > 0:
		return "has pathRules and routeRules: keep one"
	case slices.ContainsFunc(append(paths, routes...), func(rule gjson.Result) bool {
		return !hasOne(rule, "service", "urlRedirect", "routeAction")
	}):
		return "has a rule without exactly one of service, urlRedirect and weighted services"
	}
	return ""
}
