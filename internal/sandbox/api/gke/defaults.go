package gke

import (
	"cmp"
	"fmt"

	"github.com/go-json-experiment/json/jsontext"

	"salmon/internal/sandbox/core"
)

const noReadOnlyPort = `{"insecureKubeletReadonlyPortEnabled":false}`

// addInertDefaults fills in settings that GKE reports of every cluster, and that do nothing in the sandbox.
func (s *API) addInertDefaults(c *Cluster) {
	fillIn(&c.Unknown, map[string]string{
		"anonymousAuthenticationConfig": `{"mode":"ENABLED"}`,
		"autoscaling":                   `{"autoscalingProfile":"BALANCED"}`,
		"binaryAuthorization":           `{}`,
		"databaseEncryption":            `{"state":"DECRYPTED","currentState":"CURRENT_STATE_DECRYPTED"}`,
		"enterpriseConfig":              `{"clusterTier":"STANDARD"}`,
		"etag":                          fmt.Sprintf("%q", s.NewHex(16)),
		"legacyAbac":                    `{}`,
		"nodePoolAutoConfig":            `{"nodeKubeletConfig":` + noReadOnlyPort + `}`,
		"nodePoolDefaults": `{"nodeConfigDefaults":{"nodeKubeletConfig":` + noReadOnlyPort +
			`,"loggingConfig":{"variantConfig":{"variant":"DEFAULT"}}}}`,
		"notificationConfig": `{"pubsub":{}}`,
		"podAutoscaling":     `{"hpaProfile":"PERFORMANCE"}`,
		"rbacBindingConfig": `{"enableInsecureBindingSystemAuthenticated":true,` +
			`"enableInsecureBindingSystemUnauthenticated":true}`,
		"securityPostureConfig": `{"mode":"BASIC","vulnerabilityMode":"VULNERABILITY_MODE_UNSPECIFIED"}`,
	})
	fillIn(&c.NetworkConfig.Unknown, map[string]string{"defaultSnatStatus": `{}`, "serviceExternalIpsConfig": `{}`})
	ranges := &c.IPAllocationPolicy
	fillIn(&ranges.Unknown, map[string]string{
		"clusterIpv4Cidr":  fmt.Sprintf("%q", ranges.ClusterIPv4CIDRBlock),
		"servicesIpv4Cidr": fmt.Sprintf("%q", ranges.ServicesIPv4CIDRBlock),
	})
	c.ControlPlaneEndpointsConfig.DNS = cmp.Or(c.ControlPlaneEndpointsConfig.DNS, &DNSEndpoint{})
	c.ControlPlaneEndpointsConfig.DNS.Endpoint = fmt.Sprintf("gke-%s.%s.gke.goog", c.ID[:20], c.Location)
}

func (n *NodeConfig) addInertDefaults() {
	fillIn(&n.Unknown, map[string]string{
		"effectiveCgroupMode": `"EFFECTIVE_CGROUP_MODE_V2"`,
		"kubeletConfig":       `{"maxParallelImagePulls":2,"insecureKubeletReadonlyPortEnabled":false}`,
	})
}

func fillIn(members *core.Unknown, defaults map[string]string) {
	if *members == nil {
		*members = core.Unknown{}
	}
	for name, value := range defaults {
		if (*members)[name] == nil {
			(*members)[name] = jsontext.Value(value)
		}
	}
}
