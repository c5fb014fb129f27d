package lb

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"salmon/nodes/gcp/internal/kind"
)

var healthCheckKind = &kind.Kind{
	Name: "health-check", Doc: "A probe of backends, for a load balancer or a managed group. " + globalOrRegional,
	Example: `- kind: health-check
  name: web
  protocol: http
  port: 80
  request-path: /healthz
`,
	Notes: []string{"Probes come from 35.191.0.0/16 and 130.211.0.0/22: let those in with a firewall-rule."},
	Roles: roles,
	API:   kind.ComputeAPI, Command: "compute health-checks", Collection: "healthChecks", Scope: kind.GlobalOrRegional,
	Merges: []string{"delete"},
	Owner:  kind.Owner{Mark: kind.InDescription},
	Delete: kind.Delete{Data: kind.NoData, Guarded: true},
	Fields: slices.Concat([]kind.Field{
		{Key: "protocol", Path: "type", Type: kind.OneOf(protocols...), Change: kind.Fixed, Required: true,
			CreateFlags: kind.NoFlags,
			Doc:         "How it probes."},
		ofProbe("port", kind.Field{Key: "port", Type: kind.Number(1, kind.LastPort), Export: unlessNamed,
			Reset: kind.ResetTo(usualPort).Unless("port-name", "use-serving-port"),
			Doc:   "The port that it probes."}),
		ofProbe("portName", kind.Field{Key: "port-name", Type: kind.ResourceName,
			Reset: kind.ResetTo(), UpdateFlags: portNameFlag,
			Doc: "The groups' named port that it probes."}),
		ofProbe("portSpecification", kind.Field{Key: "use-serving-port", Type: servingPort, Absent: "false",
			UpdateFlags: servingPortFlag, WhyNot: needsAnotherPort,
			Doc: "Probes the port on which each backend serves."}),
		ofProbe("requestPath", kind.Field{Key: "request-path", Type: requestPath, Absent: "/",
			Doc: "The path that an HTTP probe asks for."}),
		ofProbe("host", kind.Field{Key: "host", Type: kind.FreeText, Reset: kind.ResetTo(),
			Doc: "The Host header of an HTTP probe."}),
		ofProbe("request", kind.Field{Key: "request", Type: kind.FreeText, Reset: kind.ResetTo(),
			Doc: "What a TCP or SSL probe sends."}),
		ofProbe("response", kind.Field{Key: "response", Type: kind.FreeText, Reset: kind.ResetTo(),
			Doc: "What a healthy reply holds."}),
		ofProbe("grpcServiceName", kind.Field{Key: "grpc-service-name", Type: kind.FreeText, Reset: kind.ResetTo(),
			Doc: "The service that a gRPC probe asks about."}),
		{Key: "enable-logging", Path: "logConfig.enable", Type: kind.Boolean, Change: kind.Live, Absent: "false",
			Doc: "Logs each change of a backend's health."},
	}, timingFields, []kind.Field{healthCheckDescription()}),
	Outputs: selfLink,
	AlsoReads: []string{
		"httpHealthCheck", "httpsHealthCheck", "http2HealthCheck", "tcpHealthCheck", "sslHealthCheck",
		"grpcHealthCheck",
	},
	Unsaid: []string{
		"sourceRegions", "httpHealthCheck.proxyHeader=NONE", "httpsHealthCheck.proxyHeader=NONE",
		"http2HealthCheck.proxyHeader=NONE", "tcpHealthCheck.proxyHeader=NONE", "sslHealthCheck.proxyHeader=NONE",
	},
	Locator: kind.Compute{}, Behavior: healthCheck{},
}

var protocols = []string{"http", "https", "http2", "tcp", "ssl", "grpc"}

var timingFields = []kind.Field{
	{Key: "check-interval", Path: "checkIntervalSec", Type: kind.Duration(time.Second, 5*time.Minute),
		Change: kind.Live, Absent: "5s",
		Doc: "The time between probes."},
	{Key: "timeout", Path: "timeoutSec", Type: kind.Duration(time.Second, 5*time.Minute), Change: kind.Live,
		Absent: "5s",
		Doc:    "How long a probe may take. At most check-interval."},
	{Key: "healthy-threshold", Path: "healthyThreshold", Type: kind.Number(1, 10), Change: kind.Live,
		Absent: "2",
		Doc:    "The successes in a row that make a backend healthy."},
	{Key: "unhealthy-threshold", Path: "unhealthyThreshold", Type: kind.Number(1, 10), Change: kind.Live,
		Absent: "2",
		Doc:    "The failures in a row that make it unhealthy."},
}

var (
	requestPath = kind.Matching("path", `/\S*`, "write one such as /healthz")

	servingPort = func() kind.Type {
		t := kind.Boolean
		t.FromJSON = func(specification string) (string, error) {
			return strconv.FormatBool(specification == "USE_SERVING_PORT"), nil
		}
		return t
	}()
)

// ofProbe completes a field that GCP keeps in an object named after the protocol.
func ofProbe(path string, f kind.Field) kind.Field {
	f.Path, f.Change = "type", kind.Live
	f.Read = func(o kind.Observed) (kind.Value, error) {
		protocol := strings.ToLower(o.Get("type").Str)
		if !slices.Contains(protocols, protocol) {
			return kind.Value{}, nil
		}
		return f.Type.ReadValue(o.Get(protocol + "HealthCheck." + path))
	}
	return f
}

func unlessNamed(o kind.Observed, port kind.Value) kind.Value {
	if !o.Live("port-name").Empty() || o.Live("use-serving-port").Text() == "true" {
		return kind.Value{}
	}
	return port
}

// usualPort is the one that gcloud gives a probe of any protocol.
const usualPort = "80"

var portKeys = []string{"port", "port-name", "use-serving-port"}

func servingPortFlag(o kind.Observed, c kind.Change) []string {
	if c.Declared.Text() == "true" {
		return []string{"--use-serving-port"}
	}
	return otherPortFlag(o)
}

func portNameFlag(o kind.Observed, c kind.Change) []string {
	if c.Declared.Empty() {
		return otherPortFlag(o)
	}
	return c.Field.Flags(o, c.Declared)
}

// otherPortFlag ends one way of choosing the port by giving another, unless the recipe does that.
func otherPortFlag(o kind.Observed) []string {
	if o.Has("port") {
		return o.CreateFlags("port")
	}
	if o.Text("port-name") != "" || o.IsTrue("use-serving-port") {
		return nil
	}
	return []string{"--port=" + usualPort}
}

func needsAnotherPort(o kind.Observed, c kind.Change) string {
	if c.Declared.Text() == "false" && !o.Has("port") && !o.Has("port-name") && !o.LeavesOut(portKeys...) {
		return "it would have no port to probe: declare port or port-name"
	}
	return ""
}

func healthCheckDescription() kind.Field {
	f := kind.DescriptionField(kind.Live)
	f.Mend = func(o kind.Observed, c kind.Change) []kind.Call { return updateProbe(o, kind.Changes{c}) }
	return f
}

func updateProbe(o kind.Observed, cs kind.Changes) []kind.Call {
	if len(cs) == 0 {
		return nil
	}
	call := kind.UpdateCall(o, cs)
	call.Verb, call.Holder = "update", o.Live("protocol").Text()
	return []kind.Call{call}
}

type healthCheck struct{ part }

func (healthCheck) Validate(d kind.Declared) []kind.Flaw {
	is := func(protocols ...string) bool {
		return d.Waits("protocol") || slices.Contains(protocols, d.Text("protocol"))
	}
	ports := []string{"port", "port-name"}
	if d.IsTrue("use-serving-port") {
		ports = append(ports, "use-serving-port")
	}
	flaws := slices.Concat(kind.Exclusive(d, ports...), checkTiming(d),
		onlyFor(d, is("http", "https", "http2"), "http, https and http2", "request-path", "host"),
		onlyFor(d, is("tcp", "ssl"), "tcp and ssl", "request"),
		onlyFor(d, is("grpc"), "grpc", "grpc-service-name"),
		onlyFor(d, d.Text("protocol") != "grpc", "other protocols than grpc", "response", "port-name"))
	if d.Text("protocol") == "grpc" && !slices.ContainsFunc(ports, d.Has) {
		return append(flaws,
			kind.Flaw{Key: "protocol", Message: "grpc has no usual port: add port or use-serving-port"})
	}
	return flaws
}

func checkTiming(d kind.Declared) []kind.Flaw {
	if interval := d.Value("check-interval").Duration(); interval > 0 && !d.Waits("timeout") &&
		cmp.Or(d.Value("timeout").Duration(), 5*time.Second) > interval {
		return []kind.Flaw{{Key: "check-interval",
			Message: "check-interval is shorter than timeout, which is 5s unless declared: declare a shorter timeout"}}
	}
	return nil
}

func (healthCheck) Create(o kind.Observed) kind.Decision {
	call := o.CreateCall("create")
	call.Holder = cmp.Or(o.Text("protocol"), "PROTOCOL")
	return kind.Do(call)
}

func (healthCheck) Update(o kind.Observed, all kind.Changes) kind.Decision {
	return kind.Mend(all, updateProbe(o, all)...)
}

// Preflight covers the timeout that a replacement takes the usual interval for.
func (healthCheck) Preflight(o kind.Observed, _ kind.Upheaval) kind.Objection {
	if !o.Has("check-interval") && o.Value("timeout").Duration() > 5*time.Second {
		return kind.Objection{Reason: "incompatible",
			Message: "timeout is above the usual check-interval: declare that too"}
	}
	return kind.Objection{}
}
