package gcp

import (
	"slices"
	"strings"
)

// familyOf returns the n2 of n2-standard-4.
func familyOf(machineType string) string {
	family, _, _ := strings.Cut(machineType, "-")
	if family == "custom" {
		return "n1"
	}
	return family
}

func comesWithGPUs(machineType string) bool {
	return slices.Contains([]string{"a2", "a3", "a4", "a4x", "g2", "g4"}, familyOf(machineType))
}

// neverMigrates reports whether GCP takes the machine type only with the maintenance policy TERMINATE.
func neverMigrates(machineType string) bool {
	family := familyOf(machineType)
	return comesWithGPUs(machineType) || family == "h3" || family == "h4d" || strings.HasSuffix(machineType, "-metal")
}

// takesStandardDisks lists the families that do, since no newer one does.
func takesStandardDisks(machineType string) bool {
	families := []string{"a2", "c2", "c2d", "e2", "f1", "g1", "m1", "m2", "n1", "n2", "n2d", "t2a", "t2d"}
	return slices.Contains(families, familyOf(machineType)) && !strings.HasPrefix(machineType, "a2-ultragpu")
}

// orBuiltInGPUs is the same of an accelerator: to declare none says nothing against those of the machine type.
func orBuiltInGPUs(same func(*situation, value, value) bool) func(*situation, value, value) bool {
	return func(s *situation, live, declared value) bool {
		return same(s, live, declared) || declared.empty() && comesWithGPUs(s.liveValue("machine-type").text())
	}
}
