package keys

import (
	"slices"
	"strings"

	"salmon/nodes/gcp/internal/kind"
)

// FamilyOf returns the n2 of n2-standard-4.
func FamilyOf(machineType string) string {
	family, _, _ := strings.Cut(machineType, "-")
	if family == "custom" {
		return "n1"
	}
	return family
}

func ComesWithGPUs(machineType string) bool {
	return slices.Contains([]string{"a2", "a3", "a4", "a4x", "g2", "g4"}, FamilyOf(machineType))
}

// NeverMigrates reports whether GCP takes the machine type only with the maintenance policy TERMINATE.
func NeverMigrates(machineType string) bool {
	family := FamilyOf(machineType)
	return ComesWithGPUs(machineType) || family == "h3" || family == "h4d" || strings.HasSuffix(machineType, "-metal")
}

// TakesStandardDisks lists the families that do, since no newer one does.
func TakesStandardDisks(machineType string) bool {
	families := []string{"a2", "c2", "c2d", "e2", "f1", "g1", "m1", "m2", "n1", "n2", "n2d", "t2a", "t2d"}
	return slices.Contains(families, FamilyOf(machineType)) && !strings.HasPrefix(machineType, "a2-ultragpu")
}

// OrBuiltInGPUs wraps an accelerator's Same, so that declaring none matches the GPUs built into the machine type.
func OrBuiltInGPUs(
	same func(kind.Observed, kind.Value, kind.Value) bool,
) func(kind.Observed, kind.Value, kind.Value) bool {
	return func(o kind.Observed, live, declared kind.Value) bool {
		return same(o, live, declared) || declared.Empty() && ComesWithGPUs(o.Live("machine-type").Text())
	}
}

// GKE covers the resources that it creates, since their cluster uses the same network, subnet and account.
var GKE = kind.Manager{Name: "GKE", Covers: true}
