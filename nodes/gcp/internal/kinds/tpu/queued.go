package tpu

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"salmon/engine"
	"salmon/internal/decl"
	"salmon/nodes/gcp/internal/keys"
	"salmon/nodes/gcp/internal/kind"
)

var queuedKind = &kind.Kind{
	Name: "queued-resource",
	Doc:  "A request for TPUs, which GCP fills when it has room. It has most keys of a tpu, all fixed.",
	Example: `- kind: queued-resource
  name: train
  zone: us-central1-b
  accelerator-type: v2-8
  node-id: train
`,
	Notes: []string{
		"While it waits, which can take days, it is ok with the reason queued, and has no outputs.",
		"One that has failed, or whose TPUs were taken away, is refused. With may: " +
			"[revive] it is deleted and asked for anew.",
	},
	Roles: tpuKind.Roles,
	API:   tpuKind.API, Command: "compute tpus queued-resources", Collection: "queuedResources", Scope: kind.Zonal,
	Owner:  kind.Owner{Mark: kind.InLabel(kind.QueueLabel)},
	Delete: kind.Delete{Loses: "its place in the queue, and its TPUs", Data: kind.NoData},
	Fields: append(queuedFields(),
		kind.Field{Key: "node-id", Path: "nodeId", Type: kind.ResourceName, Change: kind.Fixed,
			Reset: kind.ResetElsewhere,
			Doc:   "The name of its one TPU; else its own."},
		kind.Field{Key: "node-count", Path: "multisliceParams.nodeCount", Type: kind.Number(2, 256), Change: kind.Fixed,
			Reset: kind.ResetElsewhere,
			Doc:   "How many TPUs, for several slices."},
		kind.Field{Key: "node-prefix", Path: "multisliceParams.nodeIdPrefix", Type: kind.ResourceName,
			Change: kind.Fixed, Reset: kind.NotReset, Doc: "What their names start with; else its own name."},
		kind.Field{Key: "valid-until-duration", Type: validity, Change: kind.AtCreate,
			Doc: "How long it may wait before it fails."},
	),
	Outputs:   queuedOutputs(),
	AlsoReads: []string{"state"},
	Rejected:  map[string]string{"version": "a queued resource calls that runtime-version: rename the key"},
	Locator:   queuedLocator{kind.Listed{LocationFlag: "--zone", AllLocations: "-"}}, Behavior: queued{},
}

var validity = kind.Scalar("duration", func(text string) (string, error) {
	d, err := decl.Duration(text)
	return decl.FormatDuration(d), err
})

// queuedFields are a TPU's. The locator gives a request's JSON the shape of the TPU that it asks for.
func queuedFields() (fields []kind.Field) {
	for _, f := range tpuKind.Fields {
		switch f.Key {
		case "power", "running-hours", "zones", "preemptible", "queue-count", "boot-disk-kms-key":
			continue
		case "version":
			f.Key = "runtime-version"
		case "spot":
			f.Path, f.Read = f.Key, isThere(f.Key)
		case "reserved":
			f.Path, f.Read = f.Key, readReserved
		}
		f.Change, f.OrReplace, f.UpdateFlags, f.Added = kind.Fixed, false, nil, false
		f.Aliases = slices.Clone(f.Aliases)
		fields = append(fields, f)
	}
	return fields
}

func isThere(path string) func(kind.Observed) (kind.Value, error) {
	return func(o kind.Observed) (kind.Value, error) {
		return kind.One(strconv.FormatBool(o.Get(path).Exists())), nil
	}
}

// readReserved asks the alpha track too. A request that was made there names no reservation, and only that
// track shows that it takes one.
func readReserved(o kind.Observed) (kind.Value, error) {
	reserved := o.Get("reserved").Exists()
	if !reserved && o.Exists() && o.InRecipe() && (o.IsTrue("reserved") || o.Has("reserved") && needsAlpha(o)) {
		describe := kind.NewQuery("alpha "+o.Kind().Command+" describe", "", []string{"guaranteed"},
			append([]string{o.Name()}, o.Place().Flags()...)...)
		reserved = gjson.Get(o.List(describe)[""], "guaranteed.reserved").Bool()
	}
	return kind.One(strconv.FormatBool(reserved)), nil
}

func needsAlpha(d kind.Declared) bool {
	return d.Has("type") && !slices.Contains(gaTPUTypes, d.Text("type"))
}

func queuedOutputs() (outputs []kind.Output) {
	for _, output := range tpuKind.Outputs {
		outputs = append(outputs, kind.Output{Name: output.Name, Doc: output.Doc, Read: func(o kind.Observed) string {
			var texts []string
			for _, name := range tpusOf(o) {
				for _, found := range o.Of(o.Stack().At("tpu", o.Place(), name)).Get(output.Path).Array() {
					texts = append(texts, found.Str)
				}
			}
			if !strings.Contains(output.Path, "#") {
				texts = texts[:min(len(texts), 1)]
			}
			return strings.Join(texts, ",")
		}})
	}
	return outputs
}

// tpusOf names the TPUs of a request that has been filled.
func tpusOf(o kind.Observed) (names []string) {
	if o.Get("state.state").Str != "ACTIVE" || o.Goal() == engine.Down {
		return nil
	}
	for i := range o.Live("node-count").Number() {
		names = append(names, cmp.Or(o.Live("node-prefix").Text(), o.Name())+"-"+strconv.Itoa(i))
	}
	return append(names, o.Live("node-id").Items...)
}

type queuedLocator struct{ kind.Listed }

var queuedJSON = []string{"name", "state", "tpu", "spot", "reservationName"}

func (l queuedLocator) List(d kind.Declared, w kind.Where) engine.Query {
	w.Fields = queuedJSON
	return l.Listed.List(d, w)
}

// Observe has describe prove an absence, since the list says nothing of a zone that did not answer.
func (l queuedLocator) Observe(r kind.Reader) (gjson.Result, error) {
	l.Complete = true // the stock describe would print other fields
	found, err := l.Listed.Observe(r)
	if !found.Exists() && r.Peek(r.Query()).Err == nil {
		args := append([]string{r.Name()}, r.Place().Flags()...)
		described, _ := kind.ListIfValid(r, kind.NewQuery(r.Kind().Command+" describe", "", queuedJSON, args...))
		found = gjson.Parse(described[""])
	}
	if !found.Exists() {
		return found, err
	}
	return found.Get(`[tpu.nodeSpec.0,tpu.nodeSpec.0.node,{state,spot,"reserved":reservationName}].@join`), err
}

type queued struct{ kind.Default }

func (queued) Prepare(d kind.Draft) { keys.ReadMetadataFiles(d) }

func (queued) Normalize(d kind.Values) {
	if !d.Has("node-id") && !d.Has("node-count") {
		d.Set("node-id", kind.One(d.Name()))
	}
}

func (queued) Validate(d kind.Declared) []kind.Flaw {
	return slices.Concat(tpu{}.Validate(d), kind.Exclusive(d, "node-id", "node-count"),
		kind.Exclusive(d, "node-id", "node-prefix"))
}

func (queued) State(o kind.Observed) kind.State {
	switch state := o.Get("state.state").Str; state {
	case "ACCEPTED", "WAITING_FOR_RESOURCES":
		return kind.State{Verdict: engine.OK, Reason: "queued", Message: "it waits for GCP to have room"}
	case "FAILED", "SUSPENDED":
		why := strings.TrimRight(o.Get("state.failedData.error.message").Str, ".")
		return kind.State{Verdict: engine.Refused, Dead: true, Reason: engine.Reason(strings.ToLower(state)),
			Message: kind.Sentence("it is "+state, why)}
	}
	return kind.StateBy(o, "state.state", []string{"ACTIVE"},
		[]string{"CREATING", "PROVISIONING", "DELETING", "SUSPENDING"})
}

func (queued) Create(o kind.Observed) kind.Decision {
	call := o.CreateCall("create", keys.ImpliedNetworkFlags(o)...)
	if needsAlpha(o) {
		call.Track = "alpha"
	}
	return kind.Do(call).Unless(lacksDataDisk(o), lacksGoogleAccess(o))
}

// Delete takes the TPUs too, which gcloud does only if forced.
func (queued) Delete(o kind.Observed, _ kind.Purpose) kind.Decision {
	return kind.Do(kind.Disruptive(o.Call("delete", "--force")))
}

func (queued) Preflight(o kind.Observed, u kind.Upheaval) kind.Objection {
	return lacksHardware(o, u, "runtime-version")
}

func (queued) Status(o kind.Observed) kind.Status {
	state := o.Get("state.state").Str
	return kind.Status{Off: state != "ACTIVE", Status: engine.Status{State: state, Size: o.Get("acceleratorType").Str}}
}
