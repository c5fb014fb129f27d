package run

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"salmon/engine"
	"salmon/nodes/gcp/internal/keys"
	"salmon/nodes/gcp/internal/kind"
)

const api = "run.googleapis.com"

var serviceKind = &kind.Kind{
	Name: "run-service", Doc: "A Cloud Run service: a container that answers HTTP requests.",
	Example: `- kind: run-service
  name: api
  image: us-docker.pkg.dev/cloudrun/container/hello
  env-vars: {MODE: live}
  max-instances: 10
`,
	Notes: append([]string{
		"A change deploys a revision, unless it is only of ingress or allow-unauthenticated. " +
			"Access is narrowed before a deploy, and widened after it.",
		"One with several containers, or whose traffic is pinned to a revision, is refused.",
		"So is one whose own scaling overrules min-instances or max-instances, which are its revision's.",
		"Its first revision is named NAME-" + firstRevision +
			". To edit its exported YAML by hand, take that name out.",
	}, sharedNotes...),
	Roles: []string{"roles/run.admin", "roles/iam.serviceAccountUser", "roles/artifactregistry.reader"},
	API:   api, Command: "run services", Collection: "services", Scope: kind.Regional,
	CheckName: kind.NameUpTo(49), OutlivesAPI: true,
	Owner:  kind.Owner{Mark: kind.InLabels},
	Delete: kind.Delete{Data: kind.NoData},
	Fields: append(containerFields(revision),
		kind.Field{Key: "port", Path: revision + ".containers.0.ports.0.containerPort",
			Type:   kind.Number(1, kind.LastPort),
			Change: kind.Live, Absent: "8080", Doc: "The port on which the container listens."},
		kind.Field{Key: "concurrency", Path: revision + ".containerConcurrency", Type: kind.Number(1, 1000),
			Change: kind.Live, Absent: "80", Reset: kind.ResetTo("80").If(ownsConcurrency),
			Doc: "How many requests one instance takes at once."},
		kind.Field{Key: "timeout", Path: revision + ".timeoutSeconds", Type: kind.Duration(time.Second, time.Hour),
			Change: kind.Live, Absent: "5m", Doc: "How long a request may take."},
		kind.Field{Key: "min-instances", Path: annotation("autoscaling.knative.dev/minScale"),
			Type:   kind.Number(0, 10000),
			Change: kind.Live, Absent: "0", Doc: "How many instances are kept running."},
		kind.Field{Key: "max-instances", Path: annotation("autoscaling.knative.dev/maxScale"),
			Type:   kind.Number(1, 10000),
			Change: kind.Live, Export: kind.Unless("100"), Reset: kind.ResetTo("100"), Doc: "The most instances."},
		kind.Field{Key: "cpu-throttling", Path: annotation(api + "/cpu-throttling"), Type: kind.Boolean,
			Change: kind.Live, Absent: "true", Doc: "An instance has its CPU only while it serves a request."},
		kind.Field{Key: "ingress", Path: ownAnnotation("ingress"), Change: kind.Live,
			Type: kind.OneOf("all", "internal", "internal-and-cloud-load-balancing"), Absent: "all",
			Doc: "From where requests may come."},
		kind.Field{Key: "allow-unauthenticated", Type: kind.Boolean, Change: kind.Live,
			Read: readPublic, CreateFlags: kind.NoFlags, Mend: mendPublic, WhyNot: openByExtraArgs,
			Export: exportPublic,
			Grant:  invoker + "/allUsers", Reset: kind.ResetElsewhere,
			Doc: "Anyone may call it: allUsers has " + invoker + " on it, or its invoker check is off."},
	),
	Outputs:  []kind.Output{{Name: "url", Path: "status.url", Doc: "Its address, from https:// on."}},
	Reserved: append([]string{"no-traffic", "revision-suffix"}, sharedReserved...),
	Unsaid: []string{
		annotation(api + "/vpc-access-connector"), annotation(api + "/encryption-key"),
		revision + ".volumes.#.csi", revision + ".nodeSelector",
		ownAnnotation("minScale"), ownAnnotation("manualInstanceCount"),
	},
	AlsoUses: []string{"artifact-repository"},
	Locator:  locator{deployGroup: "run"}, Behavior: service{},
}

const (
	revision = "spec.template.spec"
	invoker  = "roles/run.invoker"
)

// ownsConcurrency is false where Cloud Run has derived that from the CPUs: 80 for each, and 1 for a part of one.
func ownsConcurrency(o kind.Observed) bool {
	cpus := kind.Expected(o, "cpu")
	return !strings.HasPrefix(cpus.Text(), "0.") && o.Live("concurrency").Number() != 80*cpus.Number()
}

type service struct{ deployed }

func (s service) Validate(d kind.Declared) []kind.Flaw {
	if most := d.Value("max-instances"); !most.Empty() && d.Value("min-instances").Number() > most.Number() {
		return []kind.Flaw{{Key: "min-instances", Message: "min-instances is more than max-instances"}}
	}
	return s.deployed.Validate(d)
}

func (s service) Links(d kind.Declared) kind.Links {
	links := s.deployed.Links(d)
	links.Lock = keys.PolicyLock(d)
	return links
}

func (s service) State(o kind.Observed) kind.State {
	if state := s.deployed.State(o); state != kind.Steady {
		return state
	}
	return refusedFor(overruledScaling(o))
}

// firstRevision makes a deploy fail on a service that another stack has just made: gcloud has no create,
// but Cloud Run takes a revision's name only once.
const firstRevision = "00001-new"

// Create grants access by a call of its own, since a deploy only warns if that fails.
func (service) Create(o kind.Observed) kind.Decision {
	decision := create(o, o.CreateCall("deploy", "--revision-suffix="+firstRevision))
	if o.IsTrue("allow-unauthenticated") {
		decision.Calls = append(decision.Calls, mendPublic(o, kind.Change{})...)
	}
	return decision
}

func (s service) Update(o kind.Observed, all kind.Changes) kind.Decision {
	decision := s.deployed.Update(o, all)
	for _, share := range o.Get("spec.traffic").Array() {
		if share.Get("percent").Int() > 0 && !share.Get("latestRevision").Bool() {
			return decision.Unless(kind.Objection{Reason: "traffic-pinned", Message: "traffic is pinned to " +
				share.Get("revisionName").Str + ", so the declared revision is not what serves: " +
				"undo that with gcloud run services update-traffic --to-latest"})
		}
	}
	return decision
}

var (
	accessKeys = []string{"ingress", "allow-unauthenticated"}
	// ingresses go from the narrowest to the widest.
	ingresses = []string{"internal", "internal-and-cloud-load-balancing", "all"}
)

func accessCalls(o kind.Observed, all kind.Changes) (narrowing, widening []kind.Call) {
	for _, c := range all.OfKeys(accessKeys...) {
		calls, to := kind.UpdateCalls(o, kind.Changes{c}), c.Declared.Text()
		if to == "true" || slices.Index(ingresses, to) > slices.Index(ingresses, c.Live.Text()) {
			widening = append(widening, calls...)
		} else {
			narrowing = append(narrowing, calls...)
		}
	}
	return narrowing, widening
}

const checkInvokers = "--invoker-iam-check"

// admitsUnchecked reports whether the policy is not even asked, as the console's "Allow public access" has it.
func admitsUnchecked(o kind.Observed) bool {
	return strings.EqualFold(o.Get(ownAnnotation("invoker-iam-disabled")).Str, "true")
}

func policyOf(o kind.Observed) engine.Query {
	return kind.QueryOf(o.Call("get-iam-policy"), "bindings", "etag")
}

// exportPublic makes do without a policy that may not be read.
func exportPublic(o kind.Observed, _ kind.Value) kind.Value {
	if admitsUnchecked(o) || o.Peek(policyOf(o)).Err == nil && grantsAllUsers(o) {
		return kind.One("true")
	}
	return kind.Value{}
}

func grantsAllUsers(o kind.Observed) bool {
	policy := o.List(policyOf(o))
	return slices.ContainsFunc(gjson.Get(policy[""], "bindings").Array(), func(binding gjson.Result) bool {
		return binding.Get("role").Str == invoker && slices.Contains(kind.TextsAt(binding, "members"), "allUsers")
	})
}

func readPublic(o kind.Observed) (kind.Value, error) {
	return kind.One(strconv.FormatBool(admitsUnchecked(o) || grantsAllUsers(o))), nil
}

// Exposures implements [kind.Exposed]. The key itself sees to the check if it is declared.
func (service) Exposures(o kind.Observed) []kind.Exposure {
	const key = "allow-unauthenticated"
	if !admitsUnchecked(o) || o.Has(key) || o.Ignores(key) || slices.Contains(o.ExtraArgs(), "--no-invoker-iam-check") ||
		keys.IsDeclaredPublic(o, "allUsers", invoker) {
		return nil
	}
	// With no image, gcloud keeps the digest that runs.
	return []kind.Exposure{
		{How: "its invoker check is off", Declare: key + ": true", Close: []kind.Call{o.Call("update", checkInvokers)}},
	}
}

// openByExtraArgs keeps up from closing a service that the recipe itself has opened.
func openByExtraArgs(o kind.Observed, _ kind.Change) string {
	if !admitsUnchecked(o) || !slices.Contains(o.ExtraArgs(), "--no-invoker-iam-check") {
		return ""
	}
	return "--no-invoker-iam-check in extra-args lets anyone call it: " +
		"remove that, or declare allow-unauthenticated: true"
}

func mendPublic(o kind.Observed, _ kind.Change) (calls []kind.Call) {
	binding := []string{"--member=allUsers", "--role=" + invoker, "--condition=None"}
	if o.IsTrue("allow-unauthenticated") {
		return []kind.Call{o.Call("add-iam-policy-binding", binding...)}
	}
	if grantsAllUsers(o) {
		calls = append(calls, o.Call("remove-iam-policy-binding", binding...))
	}
	if admitsUnchecked(o) {
		calls = append(calls, o.Call("update", checkInvokers))
	}
	return calls
}
