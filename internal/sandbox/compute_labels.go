package sandbox

import (
	"maps"
	"regexp"
	"slices"
)

// labelled is embedded in the resources that take labels. It is also the body of setLabels.
type labelled struct {
	Labels           map[string]string `json:"labels,omitempty"`
	LabelFingerprint string            `json:"labelFingerprint,omitempty"`
}

var (
	validLabelKey   = regexp.MustCompile(`^[\p{Ll}\p{Lo}][\p{Ll}\p{Lo}\p{N}_-]{0,62}$`)
	validLabelValue = regexp.MustCompile(`^[\p{Ll}\p{Lo}\p{N}_-]{0,63}$`)
)

func (l *labelled) deriveLabelFingerprint() { l.LabelFingerprint = fingerprint(l.Labels) }

func (l *labelled) checkLabels() error {
	const rule = "can only contain lowercase letters, numeric characters, underscores and dashes, and can be at most 63 characters long."
	if len(l.Labels) > 64 {
		return invalid("resource.labels", "", "A resource can have at most 64 labels.")
	}
	for _, key := range slices.Sorted(maps.Keys(l.Labels)) {
		if !validLabelKey.MatchString(key) {
			return invalid("resource.labels", "", "Label key '%s' violates format constraints. The key must start with a lowercase character, %s", key, rule)
		}
		if !validLabelValue.MatchString(l.Labels[key]) {
			return invalid("resource.labels", "", "Label value '%s' violates format constraints. The value %s", l.Labels[key], rule)
		}
	}
	return nil
}

func (l *labelled) setLabels(r *request) (change, error) {
	var sent labelled
	if err := r.decode(&sent); err != nil {
		return change{}, err
	}
	if sent.LabelFingerprint != l.LabelFingerprint {
		return change{}, staleFingerprint("Labels fingerprint either invalid or resource labels have changed")
	}
	return change{begin: func() { l.Labels = sent.Labels }}, sent.checkLabels()
}
