package lb

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"salmon/nodes/gcp/internal/keys"
	"salmon/nodes/gcp/internal/kind"
)

var backendServiceKind = &kind.Kind{
	Name: "backend-service", Doc: "The groups over which a load balancer spreads traffic. " + globalOrRegional,
	Example: `- kind: backend-service
  name: web
  load-balancing-scheme: EXTERNAL_MANAGED
  protocol: HTTP
  port-name: http
  health-checks: [web]
  backends: [{instance-group: web}]
`,
	Notes: []string{
		"New backends are added first. One that serves is drained or removed only once each that is to take " +
			"traffic has a healthy VM. Apart from that, their health is no part of ok.",
	},
	Roles: roles,
	API:   kind.ComputeAPI, Command: "compute backend-services", Collection: "backendServices",
	Scope:  kind.GlobalOrRegional,
	Merges: []string{"delete"},
	Owner:  kind.Owner{Mark: kind.InDescription},
	Delete: kind.Delete{Data: kind.NoData, Guarded: true},
	Fields: []kind.Field{
		{Key: "load-balancing-scheme", Path: "loadBalancingScheme", Type: scheme, Change: kind.Fixed,
			Required: true, InPlace: migrateScheme,
			Doc: "The sort of load balancer. EXTERNAL is the classic one if global, and passthrough if regional."},
		{Key: "backends", Path: "backends", Type: backends, Change: kind.Live, Same: sameBackends,
			Relation:    kind.InFront,
			CreateFlags: kind.NoFlags, Mend: mendBackends, Reset: kind.ResetTo(),
			Doc: "All its groups, each with flags of add-backend. Of a group's settings, only those declared count."},
		byURL(kind.Field{Key: "health-checks", Path: "healthChecks", Change: kind.Live,
			Type:        kind.SetOf(kind.RefTo("health-check", "http-health-check")),
			UpdateFlags: urlsOr("--health-checks", "--no-health-checks"),
			Reset:       kind.ResetTo(),
			Doc:         "Its one health check. Groups of instances need one, and serverless backends take none."}),
		{Key: "protocol", Path: "protocol", Change: kind.Live,
			Type:  kind.Enum(nil, "HTTP", "HTTPS", "HTTP2", "H2C", "GRPC", "TCP", "SSL", "UDP", "UNSPECIFIED"),
			Reset: resetProtocol,
			Doc:   "What it speaks to the backends. A new one has HTTP, or TCP if it is passthrough."},
		{Key: "port-name", Path: "portName", Type: kind.ResourceName, Change: kind.Live, Reset: resetPortName,
			Doc: "The groups' named port that a proxy sends to. " +
				"A new global one has its protocol's name, such as https."},
		{Key: "timeout", Path: "timeoutSec", Type: kind.Duration(time.Second, math.MaxInt32*time.Second),
			Change: kind.Live, Absent: "30s",
			Doc: "How long a backend may take to answer."},
		{Key: "connection-draining-timeout", Path: "connectionDraining.drainingTimeoutSec",
			Type: kind.Duration(0, time.Hour), Change: kind.Live, Absent: "0s",
			Doc: "How long a backend that is removed may finish its requests."},
		{Key: "session-affinity", Path: "sessionAffinity", Change: kind.Live, Absent: "NONE",
			Type: kind.OneOf("NONE", "CLIENT_IP", "CLIENT_IP_PROTO", "CLIENT_IP_PORT_PROTO", "CLIENT_IP_NO_DESTINATION",
				"GENERATED_COOKIE", "HEADER_FIELD", "HTTP_COOKIE", "STRONG_COOKIE_AFFINITY"),
			Doc: "What keeps a client on one backend."},
		enableCDNField("enableCDN"), cacheModeField, defaultTTLField,
		{Key: "enable-logging", Path: "logConfig.enable", Type: kind.Boolean, Change: kind.Live, Absent: "false",
			Doc: "Logs its requests."},
		headersField("custom-request-header", "customRequestHeaders", "Headers to add to each request."),
		headersField("custom-response-header", "customResponseHeaders", "Headers to add to each response."),
		{Key: "security-policy", Path: "securityPolicy", Type: nameOrNone("security policy"), Change: kind.Live,
			Absent: kind.None, CreateFlags: kind.NoFlags, Group: "security",
			UpdateFlags: kind.AtUpdate(kind.FlagsOrNone("--security-policy", "--security-policy=")),
			Doc:         "The Cloud Armor policy that guards it, or none."},
		{Key: "network", Path: "network", Type: kind.RefTo("network"), Change: kind.Fixed, Reset: kind.NotReset,
			Doc: "The network of an INTERNAL one."},
		kind.DescriptionField(kind.Live),
	},
	Outputs: selfLink,
	Unsaid: append([]string{
		"affinityCookieTtlSec", "backends.#.preference", "circuitBreakers", "compressionMode=DISABLED",
		"connectionTrackingPolicy", "consistentHash", "edgeSecurityPolicy", "failoverPolicy", "iap.enabled",
		"ipAddressSelectionPolicy=IPV4_ONLY", "localityLbPolicy=ROUND_ROBIN", "logConfig.sampleRate=1",
		"logConfig.optionalFields", "outlierDetection", "serviceLbPolicy", "subsetting.policy=NONE",
	}, unsaidOfCDN...),
	Locator: kind.Compute{}, Behavior: backendService{},
}

func nameOrNone(what string) kind.Type { return kind.CatalogName(what+" or none", "strict") }

type backendService struct{ part }

func (backendService) Validate(d kind.Declared) []kind.Flaw {
	scheme, regional := d.Text("load-balancing-scheme"), d.Place().Region != ""
	switch {
	case scheme == "":
		return nil // it waits for an output
	case scheme == "INTERNAL" && !regional:
		return []kind.Flaw{{Key: "load-balancing-scheme", Message: "an INTERNAL service is regional: add region"}}
	case len(d.Value("health-checks").Items) > 1:
		return []kind.Flaw{{Key: "health-checks", Message: "health-checks: GCP takes only one: keep one"}}
	}
	flaws := slices.Concat(checkCDN(d), checkBackends(d),
		onlyFor(d, scheme == "INTERNAL", "the scheme INTERNAL", "network"),
		onlyFor(d, !regional && strings.HasPrefix(scheme, "EXTERNAL"), "a global external service", "enable-cdn"),
		onlyFor(d, !passesThrough(d), "a service behind a proxy", "port-name"))
	if protocol := d.Text("protocol"); passesThrough(d) &&
		!slices.Contains([]string{"", "TCP", "UDP", "UNSPECIFIED"}, protocol) {
		flaws = append(flaws, kind.Flaw{Key: "protocol", Message: "protocol: a regional " + scheme +
			" service passes packets through: write TCP or UDP, or use the scheme " + scheme + "_MANAGED"})
	}
	if name := d.Text("port-name"); name != "" && name != usualPortName && hasServerless(d) {
		flaws = append(flaws,
			kind.Flaw{Key: "port-name", Message: "port-name: serverless backends have no named port: remove it"})
	}
	if scheme != "INTERNAL" {
		flaws = append(flaws, sameScope(d, "health-checks")...)
	}
	return flaws
}

func passesThrough(service kind.Declared) bool {
	scheme := service.Text("load-balancing-scheme")
	return service.Place().Region != "" && (scheme == "INTERNAL" || scheme == "EXTERNAL")
}

// Create guards a service with its policy before it has anything to serve.
func (backendService) Create(o kind.Observed) kind.Decision {
	var implied []string
	if !o.Has("protocol") && !passesThrough(o) {
		implied = []string{"--protocol=HTTP"} // gcloud gives a regional one TCP, which no URL map takes
	}
	if !o.Has("port-name") && hasServerless(o) && portNameOf(o) != usualPortName {
		implied = append(implied, "--port-name="+usualPortName)
	}
	calls := []kind.Call{o.CreateCall("create", implied...)}
	if policy := o.Text("security-policy"); policy != "" && policy != kind.None {
		calls = append(calls, o.Call("update", "--security-policy="+policy))
	}
	decision := kind.Do(append(calls, mendBackends(o, kind.Change{Declared: o.Value("backends")})...)...)
	if !o.Has("health-checks") && hasGroups(o.Value("backends"), instanceGroupKey) {
		return decision.Unless(kind.Objection{Reason: "incompatible", Message: needsHealthCheck})
	}
	if why := lacksNamedPort(o, o.Value("backends").Items); why != "" {
		return decision.Unless(kind.Objection{Reason: "incompatible", Message: why})
	}
	return decision
}

// Update changes settings first, which new backends may need. Only a health check has to outlast the old ones.
func (backendService) Update(o kind.Observed, all kind.Changes) kind.Decision {
	affected := slices.DeleteFunc(slices.Clone(kind.Expected(o, "backends").Items), func(backend string) bool {
		return !all.Has("port-name") && backendFor(o.Live("backends"), backend) != ""
	})
	if why := lacksNamedPort(o, affected); why != "" {
		return kind.Refuse(all, all.OfKeys("port-name", "backends"), why)
	}
	first, last := all.Without("backends"), all.OfKeys("backends")
	if all.Has("health-checks") && o.Value("health-checks").Empty() {
		first, last = last, first
	}
	calls := append(kind.UpdateCalls(o, first), kind.UpdateCalls(o, last)...)
	if name := portNameOf(o); all.Has("backends") && hasServerless(o) && name != "" && name != usualPortName {
		calls = slices.Insert(calls, 0, o.Call("update", "--port-name="+usualPortName))
	}
	return withWait(kind.Mend(all, calls...))
}

// usualPortName is the only one that GCP takes beside serverless backends.
const usualPortName = "http"

// portNameOf returns the name that the service will send to.
func portNameOf(o kind.Observed) string {
	if o.Has("port-name") || o.Exists() {
		return kind.Expected(o, "port-name").Text()
	}
	return firstPortName(o)
}

// firstPortName is the one that gcloud gives a new service. That of a global one is named after its protocol.
func firstPortName(o kind.Observed) string {
	switch protocol := kind.Expected(o, "protocol").Text(); {
	case o.Waits("protocol"):
		return ""
	case o.Place().Region == "" && slices.Contains([]string{"HTTPS", "HTTP2", "SSL", "TCP"}, protocol):
		return strings.ToLower(protocol)
	}
	return usualPortName
}

func resetPortName(o kind.Observed) (kind.Value, bool) {
	if hasServerless(o) {
		return kind.One(usualPortName), true
	}
	return kind.One(firstPortName(o)), !passesThrough(o) && !o.Waits("protocol")
}

func resetProtocol(o kind.Observed) (kind.Value, bool) {
	if passesThrough(o) {
		return kind.One("TCP"), true
	}
	return kind.One("HTTP"), !o.Waits("load-balancing-scheme")
}

// lacksNamedPort keeps traffic from being sent to a port that a declared group does not have.
func lacksNamedPort(o kind.Observed, backends []string) string {
	if len(backends) == 0 || passesThrough(o) {
		return ""
	}
	name := portNameOf(o)
	for _, backend := range backends {
		group := o.Stack().Provider(kind.SubKeyOf(backend, instanceGroupKey))
		if name == "" || group == nil || group.Waits("named-ports") {
			continue
		}
		ports := group.Value("named-ports")
		if !group.Has("named-ports") {
			ports = kind.Expected(o.Of(group), "named-ports")
		}
		// A group that names no port is reached on 80.
		if !slices.Contains(keys.PortNames(ports).Items, name) && (name != usualPortName || !ports.Empty()) {
			return fmt.Sprintf("%s has no port named %s, so it would serve nothing: "+
				"add that to its named-ports, or declare another port-name", group.ID(), name)
		}
	}
	return ""
}
