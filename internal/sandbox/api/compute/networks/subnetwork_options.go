package networks

import (
	"cmp"
	"fmt"

	"salmon/internal/sandbox/api/compute/gce"
	"salmon/internal/sandbox/core"
)

type flowLogs struct {
	Enable   bool         `json:"enable"`
	Interval string       `json:"aggregationInterval,omitempty"`
	Sampling *float64     `json:"flowSampling,omitempty"`
	Metadata string       `json:"metadata,omitempty"`
	Unknown  core.Unknown `json:",embed"`
}

// completeFlowLogs keeps the old switch and the newer settings in step.
func (sub *Subnetwork) completeFlowLogs() error {
	if sub.LogConfig == nil && sub.EnableFlowLogs == nil {
		return nil
	}
	logs := core.OrDefault(sub.LogConfig, flowLogs{})
	logs.Enable = *core.OrDefault(sub.EnableFlowLogs, logs.Enable)
	sub.LogConfig, sub.EnableFlowLogs = logs, new(logs.Enable)
	if !logs.Enable {
		return nil
	}
	logs.Interval, logs.Metadata = cmp.Or(logs.Interval, "INTERVAL_5_SEC"),
		cmp.Or(logs.Metadata, "EXCLUDE_ALL_METADATA")
	logs.Sampling = core.OrDefault(logs.Sampling, 0.5)
	return gce.CheckBetween("resource.logConfig.flowSampling", *logs.Sampling, 0, 1)
}

// completeIPv6 gives a dual-stack subnet its range.
func (s *API) completeIPv6(sub *Subnetwork) error {
	const field = "resource.ipv6AccessType"
	sub.InternalIPv6Prefix, sub.ExternalIPv6Prefix = "", ""
	n := gce.Linked[Network](s.Store, sub.Network)
	switch {
	case sub.StackType != "IPV4_IPV6":
		sub.IPv6AccessType = ""
	case sub.IPv6AccessType == "EXTERNAL":
		sub.ExternalIPv6Prefix = fmt.Sprintf("2001:db8:1:%x:0:0:0:0/64", uint16(sub.ID))
	case sub.IPv6AccessType != "INTERNAL":
		return gce.Invalid(field, sub.IPv6AccessType, "A dual-stack subnetwork needs an IPv6 access type.")
	case n != nil && string(n.Unknown["enableUlaInternalIpv6"]) != "true":
		return gce.Invalid(field, sub.IPv6AccessType, "The network has no internal IPv6 range.")
	default:
		sub.InternalIPv6Prefix = fmt.Sprintf("fd20:0:1:%x:0:0:0:0/64", uint16(sub.ID))
	}
	return nil
}
