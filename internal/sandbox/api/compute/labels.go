package compute

import (
	"errors"

	"salmon/internal/sandbox/core"
	"salmon/internal/sandbox/rpc"
)

// labelled is embedded in the resources that take labels. It is also the body of setLabels.
type labelled struct {
	Labels           map[string]string `json:"labels,omitempty"`
	LabelFingerprint string            `json:"labelFingerprint,omitempty"`
}

func (l *labelled) deriveLabelFingerprint() { l.LabelFingerprint = fingerprint(l.Labels) }

func (l *labelled) checkLabels() error {
	if refusal, ok := errors.AsType[*core.Error](rpc.CheckLabels(l.Labels)); ok {
		return invalid("resource.labels", "", "%s", refusal.Message)
	}
	return nil
}

func (l *labelled) setLabels(r *core.Request) (change, error) {
	var sent labelled
	if err := r.Decode(&sent); err != nil {
		return change{}, err
	}
	if sent.LabelFingerprint != l.LabelFingerprint {
		return change{}, staleFingerprint("Labels fingerprint either invalid or resource labels have changed")
	}
	return change{begin: func() { l.Labels = sent.Labels }}, sent.checkLabels()
}
