package gce

import (
	"errors"

	"salmon/internal/sandbox/core"
	"salmon/internal/sandbox/rpc"
)

// Labelled is embedded in the resources that take labels. It is also the body of setLabels.
type Labelled struct {
	Labels           map[string]string `json:"labels,omitempty"`
	LabelFingerprint string            `json:"labelFingerprint,omitempty"`
}

func (l *Labelled) DeriveLabelFingerprint() { l.LabelFingerprint = Fingerprint(l.Labels) }

func (l *Labelled) CheckLabels() error {
	if refusal, ok := errors.AsType[*core.Error](rpc.CheckLabels(l.Labels)); ok {
		return Invalid("resource.labels", "", "%s", refusal.Message)
	}
	return nil
}

func (l *Labelled) SetLabels(r *core.Request) (Change, error) {
	var sent Labelled
	if err := r.Decode(&sent); err != nil {
		return Change{}, err
	}
	if sent.LabelFingerprint != l.LabelFingerprint {
		return Change{}, StaleFingerprint("Labels fingerprint either invalid or resource labels have changed")
	}
	return Change{Begin: func() { l.Labels = sent.Labels }}, sent.CheckLabels()
}
