package tpu

import (
	"errors"
	"maps"
	"slices"

	"github.com/tidwall/gjson"

	"salmon/engine"
	"salmon/nodes/gcp/gcloud"
	"salmon/nodes/gcp/internal/kind"
)

type tpuLocator struct{ kind.Listed }

func (l tpuLocator) List(d kind.Declared, w kind.Where) engine.Query {
	in := func(zone string) engine.Query {
		return kind.NewQuery(commandFor(d)+" list", "name", w.Fields, "--project="+d.Place().Project, "--zone="+zone)
	}
	if w.Everywhere {
		return gcloud.AcrossLocations(in(l.AllLocations))
	}
	return in(d.Place().Zone)
}

// commandFor uses alpha only if boot-disk-kms-key is declared, since the GA track does not print that key.
func commandFor(d kind.Declared) string {
	if d.Has("boot-disk-kms-key") && !d.Options().Undeclared {
		return "alpha " + d.Kind().Command.Group
	}
	return d.Kind().Command.Group
}

// Observe does not trust an empty list, which is also what gcloud prints for a zone that did not answer.
func (tpuLocator) Observe(r kind.Reader) (gjson.Result, error) {
	listed := r.List(r.Query())
	answered := slices.ContainsFunc(slices.Collect(maps.Keys(listed)), func(path string) bool {
		return kind.BaseName(path) != "-"
	})
	if answered || r.Peek(r.Query()).Err != nil {
		return gjson.Parse(listed[r.Path()]), nil
	}
	describe := kind.NewQuery(commandFor(r)+" describe", "", r.Kind().Projection(),
		append([]string{r.Name()}, r.Place().Flags()...)...)
	if failure, ok := errors.AsType[*engine.Failure](r.Peek(describe).Err); ok && failure.Reason == gcloud.NotFound {
		return gjson.Result{}, nil
	}
	return gjson.Parse(r.List(describe)[""]), nil
}

// NodeOf leaves out the item that stands for a zone which did not answer.
func (l tpuLocator) NodeOf(d kind.Declared, key string) kind.Declared {
	if kind.BaseName(key) == "-" {
		return nil
	}
	return l.Listed.NodeOf(d, key)
}
