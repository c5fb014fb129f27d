package gcp

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"salmon/engine"
	"salmon/internal/decl"
	"salmon/nodes/gcp/gcloud"
)

const (
	tpuReady   = "READY"
	tpuStopped = "STOPPED"

	googleAccess = "enable-private-ip-google-access"
)

// tpuQuery uses alpha only for a node with a boot disk key, which the other track leaves out.
func tpuQuery(n *node, verb, index string, args ...string) engine.Query {
	command := n.kind.command + " " + verb
	if n.has("boot-disk-kms-key") {
		command = "alpha " + command
	}
	return newQuery(command, index, n.kind.projection(), slices.Concat(args, n.flags())...)
}

// findTPU does not trust an empty list, which is also what gcloud prints for a zone that did not answer.
func findTPU(s *situation) (gjson.Result, error) {
	listed := s.list(s.query())
	answered := slices.ContainsFunc(slices.Collect(maps.Keys(listed)), func(path string) bool { return baseName(path) != "-" })
	if answered || s.Listing(s.query()).Err != nil {
		return gjson.Parse(listed[s.path]), nil
	}
	describe := tpuQuery(s.node, "describe", "", s.name)
	if failure, ok := errors.AsType[*engine.Failure](s.Listing(describe).Err); ok && failure.Reason == gcloud.NotFound {
		return gjson.Result{}, nil
	}
	return gjson.Parse(s.list(describe)[""]), nil
}

func tpusEverywhere(k *kind, project string) engine.Query {
	return tpuQuery(&node{kind: k, place: place{project: project, zone: "-"}}, "list", "name")
}

func everyTPU(v *survey, k *kind) (found []*node) {
	for _, path := range slices.Sorted(maps.Keys(v.list(tpusEverywhere(k, v.project)))) {
		if n := v.stack.nodeOf(k.name, path); n != nil && n.name != "-" {
			found = append(found, n)
		}
	}
	return found
}

func tpuState(s *situation) state {
	status := s.live.Get("state").Str
	if status == "PREEMPTED" || status == "TERMINATED" {
		return state{verdict: engine.Refused, dead: true, reason: engine.Reason(strings.ToLower(status)),
			message: "it is " + status + ", so it cannot start again and still holds quota"}
	}
	st := s.stateBy("state", []string{tpuReady, tpuStopped},
		[]string{"CREATING", "STARTING", "STOPPING", "RESTARTING", "REIMAGING", "REPAIRING", "DELETING", "HIDING", "HIDDEN", "UNHIDING", "UNKNOWN"})
	st.deletable = status == "REPAIRING" || status == "HIDDEN" // these can last for hours
	if health := s.live.Get("health").Str; st.verdict == engine.OK && health != "" && health != "HEALTHY" && health != "HEALTH_UNSPECIFIED" {
		st.reason, st.message = "unhealthy", sentence("its health is "+health, s.live.Get("healthDescription").Str)
	}
	return st
}

func inAlpha(step engine.Step) engine.Step {
	step.Command = slices.Insert(step.Command, 1, "alpha")
	return step
}

func createTPU(s *situation) []engine.Step {
	create := s.createStep(impliedNetworkFlags(s)...)
	if s.has("boot-disk-kms-key") || s.has("type") && !slices.Contains(gaTPUTypes, s.text("type")) {
		create = inAlpha(create)
	}
	if s.power() == powerStopped {
		return []engine.Step{create, disruptive(s.step("stop"))}
	}
	return []engine.Step{create}
}

// planTPU decides for a TPU that rests and has its fixed keys. One update serves every key but the disks.
func planTPU(s *situation, all changes) engine.Plan {
	if all.has("internal-ips") {
		if o := lacksGoogleAccess(s); o.message != "" {
			return s.refuse(all, all.ofKeys("internal-ips"), o.message)
		}
	}
	var steps []engine.Step
	for _, c := range all.ofKeys("data-disks") {
		if why := whyDataDisksStay(s, c); why != "" {
			return s.refuse(all, changes{c}, why)
		}
		steps = mendDataDisks(s, c)
	}
	takesTurn := slices.ContainsFunc(steps, func(step engine.Step) bool { return step.Disruptive })
	if others := all.without("data-disks"); len(others) > 0 {
		update := s.updateStep(others)
		for _, c := range all.ofKeys("metadata") {
			update = withSecrets(update, "--update-metadata", c.declared.pairs)
		}
		steps = append(steps, update)
	}
	switch status := s.live.Get("state").Str; {
	case status == tpuStopped && s.power() == powerRunning:
		all, steps = append(all, s.powerChange(status)), append(steps, s.step("start"))
	case status == tpuReady && s.power() == powerStopped:
		all, steps = append(all, s.powerChange(string(powerRunning))), append(steps, disruptive(s.step("stop")))
	}
	plan := s.planSteps(all, steps)
	plan.TakesTurn = takesTurn
	return plan
}

func whyDataDisksStay(s *situation, c change) string {
	if o := lacksDataDisk(s); o.message != "" {
		return o.message
	}
	keepsRunning := s.live.Get("state").Str == tpuReady && s.power() != powerStopped
	if keepsRunning && len(c.live.minus(c.declared)) > 0 && !s.permitted(decl.StopToReconfigure) && !s.permitted(decl.Replace) {
		return "that takes a disk away from what runs on it: " + howToPermit(decl.StopToReconfigure)
	}
	return ""
}

// mendDataDisks takes a call for each disk. gcloud finds one to detach only by the very text that the TPU holds.
func mendDataDisks(s *situation, c change) (steps []engine.Step) {
	for _, disk := range s.live.Get("dataDisks").Array() {
		held, _ := dataDisks.readValue(disk) // the comparison has told of any error
		if !includes(s, c.declared, held) {
			steps = append(steps, disruptive(inAlpha(s.step("detach-disk", "--disk="+disk.Get("sourceDisk").Str))))
		}
	}
	for _, disk := range c.declared.minus(c.live) {
		steps = append(steps, inAlpha(s.step("attach-disk", "--disk="+subKeyOf(disk, "source"), "--mode="+subKeyOf(disk, "mode"))))
	}
	return steps
}

// tpuDoesNotFit keeps a revival or a replacement from deleting a TPU that could not be created again.
func tpuDoesNotFit(s *situation) objection { return s.objection(lacksDataDisk, lacksGoogleAccess) }

func lacksDataDisk(s *situation) objection {
	for _, disk := range dataDisksOf(s.node) {
		if s.isAbsent(disk) {
			return objection{"not-found", disk.path + " does not exist: declare that disk, or mend data-disks"}
		}
	}
	return objection{}
}

func lacksGoogleAccess(s *situation) objection {
	if !s.isTrue("internal-ips") {
		return objection{}
	}
	subnet := s.subnetwork()
	if subnet == nil && !s.has("subnetwork") {
		// An auto-mode network, such as the default one, has a subnet of its own name in each region.
		network := cmp.Or(s.refersTo("network"), s.stack.nodeAt(kindsByName["network"], s.within(global), "default"))
		subnet = s.stack.nodeAt(kindsByName["subnet"], place{project: network.project, region: s.region}, network.name)
	}
	if subnet == nil {
		return objection{}
	}
	if found := s.of(subnet); (subnet.declared() || found.live.Exists()) && found.expected(googleAccess).text() != "true" {
		return objection{"no-google-access", fmt.Sprintf(
			"with internal-ips it needs Private Google Access, which %s lacks: give the subnet %s: true", subnet.path, googleAccess)}
	}
	return objection{}
}
