package rpc

import (
	"maps"
	"regexp"
	"slices"
)

var (
	validLabelKey   = regexp.MustCompile(`^[\p{Ll}\p{Lo}][\p{Ll}\p{Lo}\p{N}_-]{0,62}$`)
	validLabelValue = regexp.MustCompile(`^[\p{Ll}\p{Lo}\p{N}_-]{0,63}$`)
)

// CheckLabels holds labels to the rules that all APIs share.
func CheckLabels(labels map[string]string) error {
	const rule = "can only contain lowercase letters, numeric characters, underscores and dashes, " +
		"and can be at most 63 characters long."
	if len(labels) > 64 {
		return InvalidArgument("A resource can have at most 64 labels.")
	}
	for _, key := range slices.Sorted(maps.Keys(labels)) {
		if !validLabelKey.MatchString(key) {
			return InvalidArgument("Label key '%s' violates format constraints. "+
				"The key must start with a lowercase character, %s", key, rule)
		}
		if !validLabelValue.MatchString(labels[key]) {
			return InvalidArgument("Label value '%s' violates format constraints. The value %s", labels[key], rule)
		}
	}
	return nil
}
