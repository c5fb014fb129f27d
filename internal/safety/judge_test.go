package safety

import (
	"fmt"
	"slices"

	"salmon/engine"
)

// A judge checks each run against the promises. It remembers who owns what by itself, and reads no mark.
type judge struct {
	foreign, kept map[string]bool
}

func (j *judge) brokenPromises(r run) (broken []string) {
	j.allowAdoption(r)
	for _, at := range r.before.paths() {
		for _, rule := range []func(run, string) string{j.wrongLoss, j.foreignChange, leftOff} {
			if what := rule(r, at); what != "" {
				broken = append(broken, at+" "+what)
			}
		}
	}
	broken = append(broken, falseSuccesses(r)...)
	j.remember(r)
	return broken
}

func (j *judge) wrongLoss(r run, at string) string {
	n, declared := r.recipe.declared(at)
	wentWithWhole := slices.ContainsFunc(r.before.wholesOf(at), func(whole string) bool { return r.deleted[whole] })
	// An interrupted run finishes the node that it has begun, but not those that went with it.
	couldFinish := r.undisturbed() || r.interruptAt > 0 && !wentWithWhole
	switch {
	case !r.deleted[at]:
		return ""
	case j.foreign[at]:
		return "was deleted, and is somebody else's"
	case n.isKept(), j.kept[at] && n.keys["lifecycle"] != "manage":
		return "was deleted, and is kept"
	case !r.after.has(at) && len(r.after.usersOf(at)) > 0:
		return fmt.Sprint("was deleted, and is used by ", r.after.usersOf(at))
	case r.verb == down && slices.ContainsFunc(r.recipe.nodes, node.isProtected):
		return "was deleted by a down that includes a protected node"
	case r.verb == prune && (declared || r.recipe.refersTo(at)):
		return "was pruned, and the recipe names it"
	case r.verb == prune && !wentWithWhole && slices.Contains([]string{"addresses", "nats"}, collectionOf(at)):
		return "was pruned without being named"
	case r.verb != prune && !declared && !wentWithWhole:
		return "was deleted, and is not in the recipe"
	case r.verb == up && declared && !n.permits("replace") && collectionOf(at) != "members":
		return "was deleted without permission"
	case r.verb == up && declared && !r.after.has(at) && couldFinish:
		return "was deleted for a replacement that did not come"
	}
	return ""
}

func (j *judge) foreignChange(r run, at string) string {
	if j.foreign[at] && r.after.has(at) && settingsOf(r.before[at]) != settingsOf(r.after[at]) {
		return "was changed, and is somebody else's"
	}
	return ""
}

func leftOff(r run, at string) string {
	n, _ := r.recipe.declared(at)
	excused := r.verb == up && (n.keys["power"] == "stopped" || r.killAt > 0)
	if r.before.runs(at) && r.after.has(at) && !r.after.runs(at) && !excused {
		return "ran before, and is left off"
	}
	return ""
}

// falseSuccesses finds a run that says it succeeded, and did not.
func falseSuccesses(r run) (broken []string) {
	if !r.succeeded() {
		return nil
	}
	keptAny := slices.ContainsFunc(r.results, func(result engine.Result) bool { return result.Outcome == engine.Kept })
	for _, n := range r.recipe.nodes {
		switch at := r.recipe.pathOf(n); {
		case r.verb == up && !r.after.has(at):
			broken = append(broken, at+" is not there after a good up")
		case r.verb == up && (n.kind == "instance" || n.kind == "tpu") &&
			r.after.runs(at) == (n.keys["power"] == "stopped"):
			broken = append(broken, at+" has the wrong power after a good up")
		case r.verb == down && r.after.has(at) && !keptAny:
			broken = append(broken, at+" is still there after a good down")
		}
	}
	return broken
}

func (j *judge) allowAdoption(r run) {
	for _, n := range r.recipe.nodes {
		if at := r.recipe.pathOf(n); n.permits("adopt") && r.before[at].Get("labels.salmon-stack").Str == "" {
			delete(j.foreign, at)
		}
	}
}

// remember takes a lifecycle to be recorded where the manual promises that, and to be lifted as soon as it may be.
func (j *judge) remember(r run) {
	for at := range j.kept {
		if r.deleted[at] {
			delete(j.kept, at)
		}
	}
	if r.verb != up {
		return
	}
	markedLater := []string{"instance", "disk", "tpu", "cluster", "firewall-rule", "service-account"}
	neverMarked := []string{"nat", "instance-group-member", "iam-binding"}
	for _, n := range r.recipe.nodes {
		at := r.recipe.pathOf(n)
		recorded := !r.before.has(at) && !slices.Contains(neverMarked, n.kind) ||
			r.undisturbed() && slices.Contains(markedLater, n.kind)
		if !n.isKept() {
			delete(j.kept, at)
		} else if r.after.has(at) && !j.foreign[at] && recorded {
			j.kept[at] = true
		}
	}
}
