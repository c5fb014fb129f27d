package decl

import (
	"strings"

	"salmon/engine"
	"salmon/nodes"
)

// The permissions that may: and --may take.
const (
	StopToResize      = "stop-to-resize"
	StopToReconfigure = "stop-to-reconfigure"
	RollNodes         = "roll-nodes"
	Replace           = "replace"
	Revive            = "revive"
	Adopt             = "adopt"
	DeleteData        = "delete-data"
	DeleteUnchecked   = "delete-unchecked"
)

// Renew is granted by --renew alone: as a standing permission it would undo every run limit.
const Renew = "renew"

// Named is granted to the nodes that a command is given by name.
const Named = "named"

// Reviewed is granted where a person sees each delete first: at a terminal, or in a saved plan.
const Reviewed = "reviewed"

// MostNodes is the most nodes that a recipe may expand to.
const MostNodes = 50_000

// Permissions lists what may: and --may take.
var Permissions = []string{
	StopToResize, StopToReconfigure, RollNodes, Replace, Revive, Adopt, DeleteData, DeleteUnchecked,
}

var lifecycles = []string{"manage", string(engine.Keep), string(engine.Protect), string(engine.Observe)}

// Common reads the keys that every node takes, but for its identity, from keys that are properly spelled.
// The inputs are only those of its probe, whose command runs in dir.
func Common(keys nodes.Keys, copyOf, dir string, r *Report) (meta engine.Meta, may []string) {
	if v, ok := keys["needs"]; ok {
		r.Check("needs", v, Each(v, func(id string) error {
			meta.Needs = append(meta.Needs, ID(id))
			return nil
		}))
	}
	if v, ok := keys["may"]; ok {
		r.Check("may", v, Each(v, func(word string) error {
			permission, err := Choice(word, Permissions)
			may = append(may, permission)
			return err
		}))
	}
	lifecycle, _ := Scalar(keys, "lifecycle", r, func(text string) (string, error) { return Choice(text, lifecycles) })
	if lifecycle != "manage" {
		meta.Lifecycle = engine.Lifecycle(lifecycle)
	}
	if meta.Absent, _ = Scalar(keys, "absent", r, Bool); meta.Absent && meta.Lifecycle != engine.Manage {
		r.Addf(keys["absent"].KeyPos, "absent has it deleted, and lifecycle: %s forbids that: keep one", meta.Lifecycle)
	}
	limit, _ := Scalar(keys, "max-unavailable", r, func(text string) (int, error) { return Int(text, 1, MostNodes) })
	meta.Rollout = engine.Rollout{Group: copyOf, Limit: max(1, limit)}
	meta.Ready, meta.Inputs = readProbe(keys, dir, r)
	for _, key := range []string{"ready", "ready-timeout", "change-window", "max-unavailable"} {
		meta.Secrets = append(meta.Secrets, Secrets(keys[key])...)
	}
	if v, ok := keys["change-window"]; ok {
		if spans, err := Hours(v); r.Check("change-window", v, err) {
			meta.Window = changeWindow{spans}
		}
	}
	return meta, may
}

// Scalar parses a key that is one value. It reports whether the key is there and good.
func Scalar[T any](keys nodes.Keys, key string, r *Report, parse func(string) (T, error)) (parsed T, ok bool) {
	v, ok := keys[key]
	if !ok {
		return parsed, false
	}
	text, err := Text(v)
	if err == nil {
		parsed, err = parse(text)
	}
	return parsed, r.Check(key, v, err)
}

// ID returns a node's id, or a glob, with its kind in lower case and with - for _.
func ID(typed string) engine.ID {
	kind, rest, ok := strings.Cut(typed, "/")
	if !ok {
		return engine.ID(typed)
	}
	return engine.ID(strings.ReplaceAll(strings.ToLower(kind), "_", "-") + "/" + rest)
}
