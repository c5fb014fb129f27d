package compute

import (
	"cmp"
	"slices"

	"salmon/internal/sandbox/core"
)

// A proxy is a target proxy of any protocol. Those for TCP and SSL lead to a service, the others to a URL map.
type proxy struct {
	Header
	URLMap         string   `json:"urlMap,omitempty"`
	Service        string   `json:"service,omitempty"`
	Certificates   []string `json:"sslCertificates,omitempty"`
	CertificateMap string   `json:"certificateMap,omitempty"`
	SSLPolicy      string   `json:"sslPolicy,omitempty"`
	QUICOverride   string   `json:"quicOverride,omitempty"`
	TLSEarlyData   string   `json:"tlsEarlyData,omitempty"`
	ProxyHeader    string   `json:"proxyHeader,omitempty"`
	Fingerprint    string   `json:"fingerprint,omitempty"`
}

var proxyCollections = []string{
	"targetHttpProxies", "targetHttpsProxies", "targetGrpcProxies", "targetTcpProxies", "targetSslProxies",
}

func (p *proxy) Uses() []string {
	return relatives(append([]string{p.URLMap, p.Service, p.SSLPolicy}, p.Certificates...)...)
}

func (p *proxy) Derive(*core.Store) {
	p.Fingerprint = ""
	p.Fingerprint = fingerprint(p)
}

func (s *API) serveProxies() {
	both := []string{regional, global}
	s.serveProxy("targetHttp", both, "setUrlMap")
	s.serveProxy("targetHttps", both,
		"setUrlMap", "setSslCertificates", "setCertificateMap", "setSslPolicy", "setQuicOverride")
	s.serveProxy("targetGrpc", []string{global})
	s.serveProxy("targetTcp", both, "setBackendService", "setProxyHeader")
	s.serveProxy("targetSsl", []string{global},
		"setBackendService", "setProxyHeader", "setSslCertificates", "setCertificateMap", "setSslPolicy")
}

// proxySetters says what each verb takes from its request.
var proxySetters = map[string]func(next, sent *proxy){
	"setUrlMap":          func(next, sent *proxy) { next.URLMap = sent.URLMap },
	"setBackendService":  func(next, sent *proxy) { next.Service = sent.Service },
	"setSslCertificates": func(next, sent *proxy) { next.Certificates = sent.Certificates },
	"setCertificateMap":  func(next, sent *proxy) { next.CertificateMap = sent.CertificateMap },
	"setSslPolicy":       func(next, sent *proxy) { next.SSLPolicy = sent.SSLPolicy },
	"setQuicOverride":    func(next, sent *proxy) { next.QUICOverride = sent.QUICOverride },
	"setProxyHeader":     func(next, sent *proxy) { next.ProxyHeader = sent.ProxyHeader },
}

func (s *API) serveProxy(prefix string, scopes []string, verbs ...string) {
	proxies := collection[proxy]{
		name: prefix + "Proxies", kind: prefix + "Proxy", scopes: scopes, complete: s.completeProxy,
	}.serve(s)
	proxies.scopes = append(slices.Clone(scopes), "") // The oldest verbs of a global proxy have no /global.
	for _, verb := range verbs {
		proxies.action(verb, func(r *core.Request, p *proxy) (change, error) {
			var sent proxy
			next, err := *p, r.Decode(&sent)
			proxySetters[verb](&next, &sent)
			return replacing(s, p, &next), core.FirstError(err, s.completeProxy(&next, p))
		})
	}
}

func (s *API) completeProxy(p, _ *proxy) error {
	var target, certificates error
	switch collectionOf(p.SelfLink) {
	case "targetTcpProxies", "targetSslProxies":
		p.ProxyHeader = cmp.Or(p.ProxyHeader, "NONE")
		target = s.completeLocalLink(&p.Header, "resource.service", &p.Service, "backendServices")
	default:
		target = s.completeLocalLink(&p.Header, "resource.urlMap", &p.URLMap, "urlMaps")
	}
	switch collectionOf(p.SelfLink) {
	case "targetHttpsProxies":
		p.QUICOverride, p.TLSEarlyData = cmp.Or(p.QUICOverride, "NONE"), cmp.Or(p.TLSEarlyData, "DISABLED")
		fallthrough
	case "targetSslProxies":
		certificates = s.completeProxyCertificates(p)
	}
	return core.FirstError(target, certificates,
		s.completeOptionalLink(&p.Header, "resource.sslPolicy", &p.SSLPolicy, "sslPolicies"))
}

// completeProxyCertificates takes what Certificate Manager holds to exist.
func (s *API) completeProxyCertificates(p *proxy) error {
	const field = "resource.sslCertificates"
	switch {
	case len(p.Certificates) == 0 && p.CertificateMap == "" && p.Unknown["serverTlsPolicy"] == nil:
		return invalid(field, "", "Certificate Map or at least 1 SSL certificate must be specified.")
	case len(p.Certificates) > 0 && collectionOf(p.Certificates[0]) == "certificates":
		return nil
	case len(p.Certificates) > 15:
		return invalid(field, "", "At most 15 SSL certificates can be specified.")
	}
	return s.completeLocalLinks(&p.Header, field, p.Certificates, "sslCertificates")
}

// services gives the backend services that a proxy leads to.
func (p *proxy) services(st *core.Store) []*backendService {
	if m := linked[urlMap](st, p.URLMap); m != nil {
		return core.FindEach[backendService](st, m.Uses())
	}
	return core.FindEach[backendService](st, relatives(p.Service))
}
