package sql

import (
	"encoding/json"
	"slices"

	"github.com/tidwall/gjson"

	"salmon/engine"
	"salmon/nodes/gcp/internal/kind"
)

type childLocator struct{ kind.Listed }

// instanceIsCreated reports whether the node's instance exists and has been created successfully.
func instanceIsCreated(r kind.Reader) bool {
	instance := r.Of(r.Parent())
	return instance.Exists() && !slices.Contains([]string{"PENDING_CREATE", "FAILED"}, instance.Get("state").Str)
}

func (l childLocator) Observe(r kind.Reader) (gjson.Result, error) {
	switch {
	case !instanceIsCreated(r):
		return gjson.Result{}, nil
	case inStoppedInstance(r):
		return asDeclared(r), nil
	}
	return l.Listed.Observe(r)
}

func inStoppedInstance(r kind.Reader) bool { return r.Of(r.Parent()).Get("state").Str == stopped }

// asDeclared fakes the JSON of a child that cannot be read. The child counts as existing, so that a down needs its
// permission, and as unchanged, so that no replacement is planned.
func asDeclared(r kind.Reader) gjson.Result {
	item := map[string]string{"name": r.Name()}
	for _, f := range r.Kind().Fields {
		if f.Path != "" && r.Value(f.Key).Text() != "" {
			item[f.Path] = r.Value(f.Key).Text()
		}
	}
	text, _ := json.Marshal(item) // It holds only text.
	return gjson.ParseBytes(text)
}

// child is the behavior that databases and users share.
type child struct{ kind.Default }

func (child) State(o kind.Observed) kind.State {
	if inStoppedInstance(o) {
		return kind.State{Verdict: engine.Refused, Reason: "stopped",
			Message: "it cannot be read while its instance is stopped: " + howToStart}
	}
	return kind.Steady
}

// Discover skips an instance that is not running, and a replica, whose children belong to its primary.
func (l childLocator) Discover(r kind.Reader, locations []string) []kind.Declared {
	if instance := r.Of(r.Parent()); instance.Get("state").Str != "RUNNABLE" ||
		instance.Get("masterInstanceName").Exists() {
		return nil
	}
	return l.Listed.Discover(r, locations)
}
