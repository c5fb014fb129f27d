package network

import (
	"slices"

	"salmon/nodes/gcp/internal/kind"
)

var logMetadata = kind.Enum(map[string]string{
	"INCLUDE_ALL_METADATA": "include-all", "EXCLUDE_ALL_METADATA": "exclude-all",
}, "include-all", "exclude-all")

// onlyIf is the Export of a key that counts only while a switch is on.
func onlyIf(key string) func(kind.Observed, kind.Value) kind.Value {
	return func(o kind.Observed, v kind.Value) kind.Value {
		if o.Live(key).Text() != "true" {
			return kind.Value{}
		}
		return v
	}
}

// needsSwitch is the flaw of keys that are declared without the switch that they depend on.
func needsSwitch(d kind.Declared, key string, others ...string) []kind.Flaw {
	if i := slices.IndexFunc(others, d.Has); i >= 0 && !d.IsTrue(key) && !d.Waits(key) {
		return []kind.Flaw{{Key: others[i], Message: others[i] + " does nothing alone: add " + key + ": true"}}
	}
	return nil
}

var flowLogKeys = []string{
	"enable-flow-logs", "logging-aggregation-interval", "logging-flow-sampling", "logging-metadata",
}

func flowLogField(key, path string, t kind.Type, usual, doc string) kind.Field {
	return kind.Field{
		Key: key, Path: "logConfig." + path, Type: t, Change: kind.Live, Group: "logs",
		Doc: doc, Export: onlyIf(flowLogKeys[0]),
		UpdateFlags: kind.Restated(flowLogKeys...),
		Reset:       kind.ResetTo(usual).While(flowLogKeys[0]),
	}
}

var flowLogFields = []kind.Field{
	{Key: flowLogKeys[0], Path: "logConfig.enable", Type: kind.Boolean, Change: kind.Live, Group: "logs",
		Absent: "false",
		Doc:    "Logs a sample of its traffic."},
	flowLogField(flowLogKeys[1], "aggregationInterval",
		kind.OneOf("interval-5-sec", "interval-30-sec", "interval-1-min", "interval-5-min", "interval-10-min",
			"interval-15-min"), "interval-5-sec", "How long a flow is summed for one entry."),
	flowLogField(flowLogKeys[2], "flowSampling", kind.Fraction, "0.5", "The share of entries that is kept."),
	flowLogField(flowLogKeys[3], "metadata", logMetadata, "exclude-all",
		"Whether entries say which instances and networks."),
}
