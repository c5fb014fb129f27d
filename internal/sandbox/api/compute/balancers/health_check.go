package balancers

import (
	"cmp"
	"strings"

	"salmon/internal/sandbox/api/compute/gce"
	"salmon/internal/sandbox/core"
)

type healthCheck struct {
	gce.Header
	probeTiming
	Type    string `json:"type"`
	HTTP    *probe `json:"httpHealthCheck,omitempty"`
	HTTPS   *probe `json:"httpsHealthCheck,omitempty"`
	HTTP2   *probe `json:"http2HealthCheck,omitempty"`
	TCP     *probe `json:"tcpHealthCheck,omitempty"`
	SSL     *probe `json:"sslHealthCheck,omitempty"`
	GRPC    *probe `json:"grpcHealthCheck,omitempty"`
	GRPCTLS *probe `json:"grpcTlsHealthCheck,omitempty"`
}

type probeTiming struct {
	Interval           int `json:"checkIntervalSec"`
	Timeout            int `json:"timeoutSec"`
	HealthyThreshold   int `json:"healthyThreshold"`
	UnhealthyThreshold int `json:"unhealthyThreshold"`
}

type probe struct {
	Port              int          `json:"port,omitempty"`
	PortName          string       `json:"portName,omitempty"`
	PortSpecification string       `json:"portSpecification,omitempty"`
	RequestPath       string       `json:"requestPath,omitempty"`
	ProxyHeader       string       `json:"proxyHeader,omitempty"`
	Unknown           core.Unknown `json:",embed"`
}

// A legacyHealthCheck is the only sort that a target pool takes.
type legacyHealthCheck struct {
	gce.Header
	probeTiming
	Port        int    `json:"port"`
	RequestPath string `json:"requestPath"`
	ProxyHeader string `json:"proxyHeader"`
}

func (s *API) serveHealthChecks() {
	gce.Collection[healthCheck]{
		Name: "healthChecks", Kind: "healthCheck", Scopes: []string{gce.Regional, gce.Global},
		Complete: completeHealthCheck,
	}.Serve(s.Base)
	for kind, port := range map[string]int{"httpHealthCheck": 80, "httpsHealthCheck": 443} {
		gce.Collection[legacyHealthCheck]{
			Name: kind + "s", Kind: kind, Scopes: []string{gce.Global},
			Complete: func(h, _ *legacyHealthCheck) error {
				h.Port, h.RequestPath = cmp.Or(h.Port, port), cmp.Or(h.RequestPath, "/")
				h.ProxyHeader = cmp.Or(h.ProxyHeader, "NONE")
				return core.FirstError(h.complete(), gce.CheckPort("resource.port", h.Port))
			},
		}.Serve(s.Base)
	}
}

func completeHealthCheck(h, _ *healthCheck) error {
	probes := map[string]*probe{
		"HTTP": h.HTTP, "HTTPS": h.HTTPS, "HTTP2": h.HTTP2, "TCP": h.TCP, "SSL": h.SSL,
		"GRPC": h.GRPC, "GRPC_WITH_TLS": h.GRPCTLS,
	}
	mismatch := gce.Invalid("resource.type", h.Type,
		"Exactly one protocol's health check must be set, and match the type.")
	if probes[h.Type] == nil {
		return mismatch
	}
	for protocol, other := range probes {
		if other != nil && protocol != h.Type {
			return mismatch
		}
	}
	return core.FirstError(h.complete(), probes[h.Type].complete(h.Type))
}

func (t *probeTiming) complete() error {
	t.Interval, t.Timeout = cmp.Or(t.Interval, 5), cmp.Or(t.Timeout, 5)
	t.HealthyThreshold, t.UnhealthyThreshold = cmp.Or(t.HealthyThreshold, 2), cmp.Or(t.UnhealthyThreshold, 2)
	if t.Timeout > t.Interval {
		return gce.Invalid("resource.timeoutSec", t.Timeout, "TimeoutSec should be less than checkIntervalSec.")
	}
	return core.FirstError(
		gce.CheckBetween("resource.checkIntervalSec", t.Interval, 1, 300),
		gce.CheckBetween("resource.healthyThreshold", t.HealthyThreshold, 1, 10),
		gce.CheckBetween("resource.unhealthyThreshold", t.UnhealthyThreshold, 1, 10))
}

func (p *probe) complete(protocol string) error {
	field := "resource." + strings.ToLower(protocol) + "HealthCheck."
	if !strings.HasPrefix(protocol, "GRPC") {
		p.ProxyHeader = cmp.Or(p.ProxyHeader, "NONE")
	}
	if strings.HasPrefix(protocol, "HTTP") {
		if p.RequestPath = cmp.Or(p.RequestPath, "/"); !strings.HasPrefix(p.RequestPath, "/") {
			return gce.Invalid(field+"requestPath", p.RequestPath, "Must start with a /.")
		}
	}
	switch {
	case p.PortSpecification == "USE_SERVING_PORT" && (p.Port != 0 || p.PortName != ""),
		p.PortSpecification == "USE_NAMED_PORT" && (p.Port != 0 || p.PortName == ""),
		p.PortSpecification == "USE_FIXED_PORT" && p.PortName != "":
		return gce.Invalid(field+"portSpecification", p.PortSpecification, "It does not agree with port and portName.")
	case p.PortSpecification == "USE_SERVING_PORT" || p.PortName != "":
		return nil
	}
	p.Port = cmp.Or(p.Port, map[string]int{"HTTP": 80, "TCP": 80, "HTTPS": 443, "HTTP2": 443, "SSL": 443}[protocol])
	return gce.CheckPort(field+"port", p.Port)
}
