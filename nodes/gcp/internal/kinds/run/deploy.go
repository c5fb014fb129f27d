package run

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"salmon/engine"
	"salmon/nodes/gcp/gcloud"
	"salmon/nodes/gcp/internal/keys"
	"salmon/nodes/gcp/internal/kind"
)

// deployed is the behavior that services and jobs share.
type deployed struct{ kind.Default }

func (deployed) Validate(d kind.Declared) []kind.Flaw {
	for _, name := range d.Value("secrets").Keys() {
		if _, twice := d.Value("env-vars").Pairs[name]; twice {
			return []kind.Flaw{{Key: "secrets", Message: "secrets: " + name + " is under env-vars too: keep one"}}
		}
		if secret := secretPath(d, d.Value("secrets").Pairs[name]); kind.ProjectIn(secret) != d.Project() &&
			!kind.IsProjectNumber(kind.ProjectIn(secret)) {
			return []kind.Flaw{{Key: "secrets",
				Message: "secrets: " + name + ": Cloud Run takes another project only by its number"}}
		}
	}
	if d.Text("vpc-egress") == "all-traffic" && !d.Has("network") && !d.Has("subnet") && len(d.ExtraArgs()) == 0 {
		return []kind.Flaw{{Key: "vpc-egress", Message: "vpc-egress does not work alone: add network or subnet"}}
	}
	return nil
}

func (deployed) Links(d kind.Declared) (links kind.Links) {
	for _, binding := range grantsNeeded(d) {
		links.Needs = append(links.Needs, binding.Path())
	}
	// An image can only be in a repository that exists.
	links.Needs = append(links.Needs, repositoryOf(d, d.Text("image"))...)
	return links
}

// neededRoles can let an account read secrets or reach Cloud SQL, if they are granted on a project.
var neededRoles = regexp.MustCompile(`^(roles/(secretmanager\.|cloudsql\.|owner$)|projects/|organizations/)`)

// grantsNeeded returns the recipe's bindings without which the container could not start.
// A key that waits for an output may come to mean any account, or any secret that does not itself wait for one.
func grantsNeeded(d kind.Declared) []kind.Declared {
	var secrets []string
	for _, item := range d.Value("secrets").Pairs {
		secrets = append(secrets, secretPath(d, item))
	}
	if len(secrets) == 0 && d.Value("cloudsql-instances").Empty() &&
		!d.Waits("secrets") && !d.Waits("cloudsql-instances") {
		return nil
	}
	account := kind.One(cmp.Or(d.Text("service-account"), keys.DefaultAccount))
	return slices.DeleteFunc(d.Stack().All("iam-binding"), func(binding kind.Declared) bool {
		member, isAccount := strings.CutPrefix(binding.Text("member"), keys.AccountMember)
		if !isAccount || !d.Waits("service-account") && !keys.SameAccount(nil, kind.One(member), account) {
			return true
		}
		if on := keys.BoundResource(binding); on != nil {
			mayBeMeant := d.Waits("secrets") && on.Kind().Name == "secret" && !on.Waits("value")
			return !mayBeMeant && !kind.Includes(nil, kind.Value{Items: secrets}, kind.One(on.Path()))
		}
		return !neededRoles.MatchString(binding.Text("role"))
	})
}

func readiness(o kind.Observed) gjson.Result { return o.Get(`status.conditions.#(type=="Ready")`) }

// awaitsGrant reports whether a deploy failed for want of a binding that the recipe has, or right after a new one.
func awaitsGrant(o kind.Observed) bool {
	ready := readiness(o)
	return ready.Get("status").Str == "False" && (o.Lagging() ||
		strings.Contains(ready.Get("message").Str, "Permission denied on secret") &&
			slices.ContainsFunc(grantsNeeded(o), keys.GrantsSecrets))
}

func (deployed) State(o kind.Observed) kind.State {
	ready := readiness(o)
	switch status := ready.Get("status").Str; {
	case o.Get("metadata.deletionTimestamp").Exists():
		return kind.State{Verdict: engine.Settling, Reason: "in-transition", Message: "it is being deleted"}
	case o.Get("status.observedGeneration").Int() != o.Get("metadata.generation").Int(),
		status != "True" && status != "False":
		return kind.State{
			Verdict: engine.Settling, Reason: "in-transition", Message: "it is being deployed", Deletable: true,
		}
	case len(o.Get(specOf(o)+".containers").Array()) > 1:
		return kind.State{Verdict: engine.Refused, Reason: "several-containers",
			Message: "it has several containers, and the keys describe one: manage it with a command node"}
	case status == "False" && !awaitsGrant(o):
		return kind.State{Verdict: engine.Refused, Reason: gcloud.DeployFailed, Retried: true,
			Message: "its last deploy failed: " + withoutValues(o, ready.Get("message").Str)}
	}
	if o.Goal() == engine.Down {
		return kind.Steady
	}
	objection := lacksSecret(o)
	if o.Value("cloudsql-instances").Equal(o.Live("cloudsql-instances")) {
		objection = cmp.Or(objection, lacksDatabase(o))
	}
	return refusedFor(objection)
}

// refusedFor is the state of what does not work as declared, and still takes changes, as a fix may be urgent.
func refusedFor(objection kind.Objection) kind.State {
	if objection.Message != "" {
		return kind.State{Verdict: engine.Refused, Reason: objection.Reason, Message: objection.Message, Mendable: true}
	}
	return kind.Steady
}

// withoutValues hides the variables that a message may repeat.
func withoutValues(o kind.Observed, message string) string {
	values := slices.Collect(maps.Values(o.Live("env-vars").Pairs))
	values = slices.AppendSeq(values, maps.Values(o.Value("env-vars").Pairs))
	return strings.TrimRight(gcloud.Redact(message, values), ". ")
}

// Create is a job's. Unlike a deploy, it fails if another has made the job meanwhile.
func (deployed) Create(o kind.Observed) kind.Decision { return create(o, o.CreateCall("create")) }

func create(o kind.Observed, call kind.Call) kind.Decision {
	return kind.Do(kind.InPlaceOf(o.CreateCall("deploy"), call)).
		Unless(repeatedWord(o, "command"), repeatedWord(o, "args"), lacksDatabase(o))
}

// Update makes one deploy of all that changes. Access is narrowed before that and widened after it,
// so that no revision is more open than it was meant to be.
func (deployed) Update(o kind.Observed, all kind.Changes) kind.Decision {
	decision, own := kind.Mend(all), all.Without(accessKeys...)
	if labelsGoApart(o, own) {
		decision.Calls, own = kind.UpdateCalls(o, own.OfKeys("labels")), own.Without("labels")
	}
	narrowing, widening := accessCalls(o, all)
	decision.Calls = append(decision.Calls, narrowing...)
	deploy := func(call kind.Call) {
		call.Repeats = len(own) == 0 && o.Lagging()
		decision.Calls = append(decision.Calls, call)
	}
	if len(own) > 0 || awaitsGrant(o) {
		deploy(update(o, own))
		decision.Note = noteOfDeploy(o, own)
	} else if readiness(o).Get("status").Str == "False" {
		deploy(deployAgain(o))
	}
	decision.Calls = append(decision.Calls, widening...)
	for i, call := range decision.Calls {
		if len(own) < len(all) && (call.Verb == "update" || call.Verb == "replace") &&
			!slices.Contains(call.Flags, checkInvokers) {
			decision.Calls[i] = kind.InPlaceOf(update(o, all.Without("allow-unauthenticated")), call)
		}
	}
	return decision
}

func noteOfDeploy(o kind.Observed, changes kind.Changes) kind.Objection {
	switch image := o.Text("image"); {
	case awaitsGrant(o) && o.Lagging():
		return kind.Objection{Reason: gcloud.DeployFailed, Message: "its last deploy failed"}
	case awaitsGrant(o):
		return kind.Objection{Reason: gcloud.DeployFailed, Message: "its last deploy could not yet read a secret"}
	case changes.Has("image") || o.Waits("image") || strings.Contains(image, "@"):
		return kind.Objection{}
	default:
		return kind.Objection{Message: "that deploys whatever " + image + " points to now"}
	}
}

// update can create nothing. It names the image, or gcloud would put a digest in the place of its tag.
func update(o kind.Observed, changes kind.Changes) kind.Call {
	call := kind.UpdateCall(o, changes.Without("image"))
	call.Flags = slices.Concat(o.CreateFlags("image"), removals(o, changes), call.Flags)
	call.Secrets = slices.DeleteFunc(call.Secrets, func(s kind.Secret) bool { return len(s.Pairs) == 0 })
	return call
}

// deployAgain is for a cause outside the recipe, such as an image that was pushed late.
// It restates the variables, so that they are hidden in its errors.
func deployAgain(o kind.Observed) kind.Call {
	return kind.WithSecrets(update(o, nil), o.Kind().Field("env-vars").FlagName(), o.Value("env-vars").Pairs)
}

func (deployed) MadeBy(o kind.Observed) kind.Maker {
	if o.Live("labels").Pairs["goog-managed-by"] == "cloudfunctions" {
		return kind.Maker{Name: "Cloud Functions"}
	}
	return kind.Maker{}
}

func (deployed) Status(o kind.Observed) kind.Status {
	status := readiness(o).Get("status").Str
	state := cmp.Or(map[string]string{"True": "READY", "False": "FAILED"}[status], "DEPLOYING")
	return kind.Status{Status: engine.Status{State: state}}
}
