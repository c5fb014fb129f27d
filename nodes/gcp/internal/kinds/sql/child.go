package sql

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"salmon/engine"
	"salmon/nodes/gcp/internal/kind"
)

var instanceField = kind.Field{
	Key: "instance", Type: kind.RefTo("sql-instance"), Change: kind.Fixed, Required: true,
	Doc: "The instance that it lives in.",
}

const childNote = "It belongs to the stack that owns its instance, where one that the recipe lacks is a stray. " +
	"While the instance is stopped it cannot be read, and check and up refuse it."

type childLocator struct{ kind.Listed }

// canHoldAny reports whether a node's instance is far enough along to be asked.
func canHoldAny(r kind.Reader) bool {
	instance := r.Of(r.Parent())
	return instance.Exists() && !slices.Contains([]string{"PENDING_CREATE", "FAILED"}, instance.Get("state").Str)
}

func (l childLocator) Observe(r kind.Reader) (gjson.Result, error) {
	switch {
	case !canHoldAny(r):
		return gjson.Result{}, nil
	case inStoppedInstance(r):
		return asDeclared(r), nil
	}
	return l.Listed.Observe(r)
}

func inStoppedInstance(r kind.Reader) bool { return r.Of(r.Parent()).Get("state").Str == stopped }

// asDeclared stands for a child that cannot be read. It is taken to exist, so that a down asks for its
// permission, and to differ in nothing, so that no replacement is planned.
func asDeclared(r kind.Reader) gjson.Result {
	item := map[string]string{"name": r.Name()}
	for _, f := range r.Kind().Fields {
		if f.Path != "" && r.Text(f.Key) != "" {
			item[f.Path] = r.Text(f.Key)
		}
	}
	text, _ := json.Marshal(item) // It holds only text.
	return gjson.ParseBytes(text)
}

func (l childLocator) Call(d kind.Declared, verb string) kind.Call {
	return l.Listed.Call(d, strings.Replace(verb, "update", "patch", 1))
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

// Survey passes over an instance that cannot be asked, and a replica, whose children are its primary's.
func (l childLocator) Survey(r kind.Reader, locations []string) []kind.Declared {
	if instance := r.Of(r.Parent()); instance.Get("state").Str != "RUNNABLE" ||
		instance.Get("masterInstanceName").Exists() {
		return nil
	}
	return l.Listed.Survey(r, locations)
}
