package keys

import (
	"regexp"

	"salmon/nodes/gcp/internal/kind"
)

// GlobalField is the key of a kind that is regional unless it says otherwise.
var GlobalField = kind.Field{
	Key: "global", Type: kind.Boolean, Absent: "false", Doc: "Makes it global instead of regional.",
	Export: func(o kind.Observed, _ kind.Value) kind.Value {
		if o.Place().Region == "" {
			return kind.One("true")
		}
		return kind.Value{}
	},
}

var NetworkTier = kind.Enum(
	map[string]string{"FIXED_STANDARD": "STANDARD", "STANDARD_OVERRIDES_FIXED_STANDARD": "STANDARD"},
	"PREMIUM", "STANDARD")

// GKEEndpointName is what GKE calls the address and the forwarding rule by which nodes reach their control plane.
var GKEEndpointName = regexp.MustCompile(`^gk[e3]-.*-pe$`)

// ProxySubnetName is how a network's proxy-only subnet in a region is known among a stack's nodes.
func ProxySubnetName(network, region string) string { return "proxies of " + network + " in " + region }

// PrivateAccessName is how a network's connection to Google's services is known among them.
func PrivateAccessName(network string) string { return network + "/privateServicesAccess" }
