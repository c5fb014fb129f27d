package kind

import (
	"maps"
	"slices"
	"strings"
)

// LocationFlags say where a resource is, for the commands that take --location.
func (p Place) LocationFlags() []string {
	return []string{"--project=" + p.Project, "--location=" + p.Location()}
}

// Flags say where a Compute resource is.
func (p Place) Flags() []string {
	flags := []string{"--project=" + p.Project}
	if p.Zone != "" {
		return append(flags, "--zone="+p.Zone)
	}
	return append(flags, OptionalFlag("--region", p.Region)...)
}

func OptionalFlag(flag, text string) []string {
	if text == "" {
		return nil
	}
	return []string{flag + "=" + text}
}

func SwitchFlag(flag string, on bool) string {
	if on {
		return flag
	}
	return "--no-" + strings.TrimPrefix(flag, "--")
}

// JoinPairs writes a map as gcloud's flags take it.
func JoinPairs(pairs map[string]string) string {
	var joined []string
	for _, key := range slices.Sorted(maps.Keys(pairs)) {
		joined = append(joined, key+"="+pairs[key])
	}
	return strings.Join(joined, ",")
}
