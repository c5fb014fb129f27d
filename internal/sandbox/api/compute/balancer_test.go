package compute_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"salmon/internal/sandbox"
	"salmon/internal/sandbox/apitest"
)

const (
	inGlobal = apitest.Global + "/"
	inRegion = apitest.Region + "/"
	inZone   = apitest.Zone + "/"
)

func newCompute(t *testing.T) apitest.Client {
	return apitest.New(t, apitest.Compute, sandbox.Options{})
}

// addSite makes a global load balancer, all of whose parts are named web.
func addSite(c apitest.Client) {
	c.OK("POST", inZone+"instanceGroups", `{"name":"web"}`)
	for _, part := range [][2]string{
		{"healthChecks", `"type":"HTTP","httpHealthCheck":{}`},
		{"backendServices", `"loadBalancingScheme":"EXTERNAL_MANAGED","healthChecks":["global/healthChecks/web"],
			"backends":[{"group":"` + inZone + `instanceGroups/web"}]`},
		{"urlMaps", `"defaultService":"global/backendServices/web"`},
		{"sslCertificates", `"type":"MANAGED","managed":{"domains":["example.com"]}`},
		{"targetHttpsProxies", `"urlMap":"global/urlMaps/web","sslCertificates":["global/sslCertificates/web"]`},
		{"addresses", `"description":""`},
		{"forwardingRules", siteRule + `"portRange":"443"`},
	} {
		c.OK("POST", inGlobal+part[0], `{"name":"web",`+part[1]+`}`)
	}
}

const siteRule = `"loadBalancingScheme":"EXTERNAL_MANAGED","target":"global/targetHttpsProxies/web",
	"IPAddress":"global/addresses/web",`

func TestAClassicRuleMayLeadToAManagedService(t *testing.T) {
	c := newCompute(t)
	addSite(c)
	c.OK("POST", inGlobal+"forwardingRules",
		`{"name":"classic","target":"global/targetHttpsProxies/web","portRange":"443"}`)
}

func TestBalancerComesDownOnlyFromTheFront(t *testing.T) {
	c := newCompute(t)
	addSite(c)
	parts := []string{
		inGlobal + "forwardingRules", inGlobal + "addresses", inGlobal + "targetHttpsProxies", inGlobal +
			"sslCertificates",
		inGlobal + "urlMaps", inGlobal + "backendServices", inGlobal + "healthChecks", inZone + "instanceGroups",
	}
	for _, held := range parts[1:] {
		c.Refused("DELETE", held+"/web", "", 400, "is already being used by")
	}
	for _, part := range parts {
		c.OK("DELETE", part+"/web", "")
	}
	assert.Empty(t, c.Resources())
}

func TestBalancerGetsItsDefaults(t *testing.T) {
	c := newCompute(t)
	addSite(c)
	assert.JSONEq(t, `["UTILIZATION",1,0.8]`,
		c.Field(inGlobal+"backendServices/web", "backends.0.[balancingMode,capacityScaler,maxUtilization]"))
	assert.Equal(t, "PROVISIONING", c.Field(inGlobal+"sslCertificates/web", "managed.status"))
	assert.Equal(t, c.Field(inGlobal+"addresses/web", "address"), c.Field(inGlobal+"forwardingRules/web", "IPAddress"))
	// A group that serves can still gain members, and an IP another port.
	c.OK("POST", inZone+"instanceGroups/web/addInstances", `{"instances":[{"instance":"`+c.AddVM("a")+`"}]}`)
	c.OK("POST", inGlobal+"forwardingRules", `{"name":"other",`+siteRule+`"portRange":"8443"}`)
}

func TestBalancerRefusals(t *testing.T) {
	c := newCompute(t)
	addSite(c)
	c.OK("POST", inRegion+"networkEndpointGroups",
		`{"name":"run","networkEndpointType":"SERVERLESS","cloudRun":{"service":"app"}}`)
	const serverless = `"backends":[{"group":"` + inRegion + `networkEndpointGroups/run"}]`
	for _, refused := range []struct{ collection, fields, text string }{
		{inGlobal + "healthChecks", `"type":"TCP","httpHealthCheck":{}`, "match the type"},
		{inGlobal + "healthChecks", `"type":"TCP","tcpHealthCheck":{},"timeoutSec":9`, "less than checkIntervalSec"},
		{inGlobal + "backendServices", `"backends":[{"group":"` + inZone + `instanceGroups/web"}]`,
			"At least one health"},
		{inGlobal + "backendServices", serverless + `,"timeoutSec":60`, "Timeout sec is not supported"},
		{inGlobal + "backendServices", serverless + `,"healthChecks":["global/healthChecks/web"]`,
			"health check is not"},
		{inGlobal + "backendServices", `"loadBalancingScheme":"INTERNAL"`, "loadBalancingScheme"},
		{inRegion + "backendServices",
			`"loadBalancingScheme":"INTERNAL_MANAGED","healthChecks":["global/healthChecks/web"]`,
			"doesn't match the scope"},
		{inRegion + "urlMaps", `"defaultService":"global/backendServices/web"`, "doesn't match the scope"},
		{inGlobal + "urlMaps", `"description":""`, "Exactly one of"},
		{inGlobal + "sslCertificates", `"type":"MANAGED","managed":{"domains":["*.example.com"]}`, "Wildcard"},
		{inGlobal + "targetHttpsProxies", `"urlMap":"global/urlMaps/web"`, "at least 1 SSL certificate"},
		{inGlobal + "forwardingRules", siteRule + `"portRange":"443"`, "in-use"},
		{inGlobal + "forwardingRules", siteRule + `"portRange":"80-90"`, "exactly one port"},
		{inGlobal + "forwardingRules",
			`"loadBalancingScheme":"INTERNAL_SELF_MANAGED","target":"global/targetHttpsProxies/web","portRange":"443"`,
			"does not match the scheme"},
		{inRegion + "targetPools", `"healthChecks":["global/healthChecks/web"]`, "malformed"},
	} {
		c.Refused("POST", refused.collection, `{"name":"new",`+refused.fields+`}`, 400, refused.text)
	}
	c.Refused("POST", inGlobal+"urlMaps", `{"name":"new","defaultService":"global/backendServices/no"}`, 404,
		"was not found")
	c.Refused("PATCH", inGlobal+"backendServices/web", `{"fingerprint":"old"}`, 412, "fingerprint")
	c.Refused("PATCH", inGlobal+"backendServices/web", `{"loadBalancingScheme":"EXTERNAL"}`, 400, "cannot be changed")
}

func TestRepointingReleasesTheOldTarget(t *testing.T) {
	c := newCompute(t)
	addSite(c)
	c.OK("POST", inGlobal+"urlMaps", `{"name":"next","defaultUrlRedirect":{"httpsRedirect":true}}`)
	c.OK("POST", apitest.Project+"/targetHttpsProxies/web/setUrlMap", `{"urlMap":"global/urlMaps/next"}`)
	c.OK("DELETE", inGlobal+"urlMaps/web", "")
	c.OK("POST", inGlobal+"targetHttpProxies", `{"name":"next","urlMap":"global/urlMaps/next"}`)
	c.OK("POST", inGlobal+"forwardingRules/web/setTarget", `{"target":"global/targetHttpProxies/next"}`)
	c.OK("DELETE", inGlobal+"targetHttpsProxies/web", "")
}

func TestRegionalProxyNeedsAndHoldsAProxyOnlySubnet(t *testing.T) {
	c := newCompute(t)
	c.OK("POST", inRegion+"urlMaps", `{"name":"web","defaultUrlRedirect":{"httpsRedirect":true}}`)
	c.OK("POST", inRegion+"targetHttpProxies", `{"name":"web","urlMap":"`+inRegion+`urlMaps/web"}`)
	const rule = `{"name":"web","loadBalancingScheme":"INTERNAL_MANAGED","portRange":"80",
		"target":"` + inRegion + `targetHttpProxies/web"}`
	c.Refused("POST", inRegion+"forwardingRules", rule, 400, "proxy-only subnetwork is required")
	c.OK("POST", inRegion+"subnetworks",
		`{"name":"proxies","ipCidrRange":"10.0.0.0/24","purpose":"REGIONAL_MANAGED_PROXY","role":"ACTIVE"}`)
	c.OK("POST", inRegion+"forwardingRules", rule)
	c.Refused("DELETE", inRegion+"subnetworks/proxies", "", 400, "forwardingRules/web")
}

func TestAttachmentDecidesOnItsEndpoints(t *testing.T) {
	c := newCompute(t)
	const attachment, endpoint = inRegion + "serviceAttachments/db", inRegion + "forwardingRules/client"
	c.OK("POST", inRegion+"backendServices", `{"name":"db","loadBalancingScheme":"INTERNAL"}`)
	c.OK("POST", inRegion+"forwardingRules",
		`{"name":"db","loadBalancingScheme":"INTERNAL","ports":["5432"],
		"backendService":"`+inRegion+`backendServices/db"}`)
	c.OK("POST", inRegion+"subnetworks",
		`{"name":"nat","ipCidrRange":"10.0.0.0/24","purpose":"PRIVATE_SERVICE_CONNECT"}`)
	const manual = `{"name":"db","connectionPreference":"ACCEPT_MANUAL","targetService":"` + inRegion +
		`forwardingRules/db",
		"natSubnets":["` + inRegion + `subnetworks/`
	c.Refused("POST", inRegion+"serviceAttachments", manual+`default"]}`, 400, "PRIVATE_SERVICE_CONNECT")
	c.OK("POST", inRegion+"serviceAttachments", manual+`nat"]}`)
	c.OK("POST", inRegion+"addresses", `{"name":"client","addressType":"INTERNAL"}`)
	c.OK("POST", inRegion+"forwardingRules",
		`{"name":"client","IPAddress":"`+inRegion+`addresses/client","target":"`+attachment+`"}`)
	assert.Equal(t, "PENDING", c.Field(endpoint, "pscConnectionStatus"))

	c.OK("PATCH", attachment, `{"consumerAcceptLists":[{"projectIdOrNum":"demo","connectionLimit":1}]}`)
	assert.Equal(t, "ACCEPTED", c.Field(attachment, "connectedEndpoints.0.status"))
	c.OK("DELETE", attachment, "")
	assert.Equal(t, "CLOSED", c.Field(endpoint, "pscConnectionStatus"))
}
