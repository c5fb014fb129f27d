package storage

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"salmon/engine"
	"salmon/nodes/gcp/internal/kind"
)

type bucket struct{ kind.Default }

func (bucket) Prepare(d kind.Draft) {
	readRulesFile(d, "lifecycle-file")
	readRulesFile(d, "cors-file")
}

func (bucket) Validate(d kind.Declared) []kind.Flaw {
	switch kept := d.Value("soft-delete-duration").Duration(); {
	case kept > 0 && kept < 7*kind.Day:
		return []kind.Flaw{{Key: "soft-delete-duration", Message: "soft-delete-duration: write 7d to 90d, or 0"}}
	case strings.Contains(d.Text("lifecycle-file"), kind.StackLabel+"="):
		return []kind.Flaw{{Key: "lifecycle-file", Message: "lifecycle-file: a rule has salmon's mark: remove it"}}
	case !d.Value("placement").Empty() && (len(d.Value("placement").Items) != 2 || !d.Has("location")):
		return []kind.Flaw{{Key: "placement", Message: "placement takes two regions, and location: us, eu or asia"}}
	}
	return nil
}

// Create sends the mark as a lifecycle rule, and then what a create does not take.
func (bucket) Create(o kind.Observed) kind.Decision {
	flags := kind.OptionalFlag("--location", cmp.Or(o.Text("location"), o.Place().Region))
	create := o.CreateCall("create", append(flags, "--lifecycle-file="+engine.StepFile)...)
	create.File = `{"rule":[` + markingRule(o.OwnClaim()) + `]}`

	labels := kind.Change{Field: o.Kind().Field("labels"), Declared: o.Value("labels")}
	labels.Declared = kind.Value{Pairs: o.Kind().Owner.Mark.Write(labels, true, o.OwnClaim()).Pairs}
	rest := kind.Changes{labels}
	for _, key := range []string{"versioning", "cors-file"} {
		if f := o.Kind().Field(key); o.Has(key) && o.Text(key) != f.Absent {
			rest = append(rest, kind.Change{Field: f, Declared: o.Value(key)})
		}
	}
	return kind.Do(append([]kind.Call{create}, updates(o, rest, true)...)...)
}

func (bucket) Update(o kind.Observed, all kind.Changes) kind.Decision {
	// The rule goes only along with a label that says the same.
	unmark := claimInRules(o).Owner != "" && o.Claim().Ours && all.Has("labels")
	return kind.Mend(all, updates(o, all, unmark || all.Has("lifecycle-file"))...)
}

// updates makes two calls if both sorts of rules change, since a call has one file.
func updates(o kind.Observed, all kind.Changes, withLifecycle bool) (calls []kind.Call) {
	call := kind.UpdateCall(o, all.Without("lifecycle-file", "cors-file"))
	if withLifecycle {
		call = withRules(call, "lifecycle", cmp.Or(kind.Expected(o, "lifecycle-file").Text(), noRules), `{"rule":%s}`)
	}
	if all.Has("cors-file") {
		if call.File != "" {
			calls, call = append(calls, call), o.Call("update")
		}
		call = withRules(call, "cors", o.Text("cors-file"), "%s")
	}
	if len(all) == 0 {
		return nil
	}
	return append(calls, call)
}

func withRules(call kind.Call, sort, rules, document string) kind.Call {
	flag := "--clear-" + sort
	if rules != noRules {
		flag, call.File = "--"+sort+"-file="+engine.StepFile, fmt.Sprintf(document, rules)
	}
	call.Flags = append([]string{flag}, call.Flags...)
	return call
}

func objectsIn(o kind.Observed) string {
	first := kind.NewQuery("storage objects list", "name", nil, urlOf(o)+"/**", "--limit=1", "--project="+o.Project())
	if len(o.List(first)) == 0 {
		return ""
	}
	return "the objects in it"
}

// Delete leaves an object that arrives meanwhile to make the delete of an empty bucket fail.
func (b bucket) Delete(o kind.Observed, purpose kind.Purpose) kind.Decision {
	if objectsIn(o) == "" {
		return b.Default.Delete(o, purpose)
	}
	return kind.Do(kind.Disruptive(kind.NewCall("storage", "rm", urlOf(o), "--recursive", "--project="+o.Project())))
}

// wideLocations are the multi-regions, and the dual-regions that have a name.
var wideLocations = []string{"us", "eu", "asia", "asia1", "eur4", "eur5", "eur7", "eur8", "nam4"}

// Preflight stops a replacement in a location that does not exist. Storage lists none, so Compute is asked.
func (bucket) Preflight(o kind.Observed, _ kind.Upheaval) kind.Objection {
	for _, key := range []string{"location", "placement"} {
		for _, name := range o.Value(key).Items {
			if slices.Contains(wideLocations, name) || slices.Contains(o.Live(key).Items, name) {
				continue
			}
			regions := o.Peek(kind.NewQuery("compute regions list", "name", nil, "--project="+o.Project()))
			if regions.Err != nil {
				return kind.Objection{Reason: "not-creatable", Message: key + ": salmon cannot tell that " + name +
					" exists, since it cannot list Compute's regions: take the bucket down first"}
			}
			if regions.Items[name] == "" {
				return kind.NotOffered(key, "there is no location "+name, name,
					slices.AppendSeq(slices.Clone(wideLocations), maps.Keys(regions.Items)),
					"see gcloud compute regions list")
			}
		}
	}
	return kind.Objection{}
}

var makers = []struct {
	name    string
	pattern *regexp.Regexp
}{
	{"Cloud Functions", regexp.MustCompile(`^gcf-(v2-)?(sources|uploads)-\d+`)},
	{"Cloud Run", regexp.MustCompile(`^run-sources-`)},
	{"Cloud Build", regexp.MustCompile(`_cloudbuild$`)},
	{"App Engine", regexp.MustCompile(`\.appspot\.com$`)},
}

func (bucket) MadeBy(o kind.Observed) kind.Maker {
	for _, maker := range makers {
		if maker.pattern.MatchString(o.Name()) && o.Claim().Owner == "" {
			return kind.Maker{Name: maker.name}
		}
	}
	return kind.Maker{}
}

func (bucket) Status(o kind.Observed) kind.Status {
	return kind.Status{Status: engine.Status{Location: o.Live("location").Text()}}
}
