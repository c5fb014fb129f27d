package gcp

import (
	"cmp"
	"slices"
	"strings"

	"salmon/engine"
	"salmon/nodes/gcp/gcloud"
)

// steps are in the one order that works, and one stop serves them all.
func (c course) steps(s *situation) []engine.Step {
	steps := s.updateSteps(c.changes.ofClass(live).without(schedulingKeys...))
	if c.stops() {
		steps = append(steps, stopInstance(s, hasLocalSSD(s)))
	}
	if newLimit := c.changes.has(limitKeys...); newLimit || c.changes.has(schedulingKeys...) {
		steps = append(steps, setScheduling(s, newLimit))
	}
	if c.changes.has(accountKeys...) {
		steps = append(steps, s.step("set-service-account", s.declaredFlags(accountKeys...)...))
	}
	if c.changes.has("machine-type") {
		steps = append(steps, s.step("set-machine-type", s.declaredFlags("machine-type")...))
	}
	if c.starts() && c.status == statusSuspended {
		steps = append(steps, s.step("resume"))
	} else if c.starts() {
		steps = append(steps, s.step("start"))
	}
	return steps
}

func (s *situation) declaredFlags(keys ...string) (flags []string) {
	for _, key := range keys {
		flags = append(flags, s.createFlags(s.kind.field(key))...)
	}
	return flags
}

func createInstance(s *situation) []engine.Step {
	var flags []string
	if limit, _ := s.declaredLimit(); !limit.isNone() {
		flags = append(limit.flags(), "--instance-termination-action=STOP")
		if s.isTrue("discard-local-ssd") {
			flags = append(flags, discardAtDeadline)
		}
	}
	if !s.values["accelerator"].empty() && !s.has("maintenance-policy") {
		flags = append(flags, "--maintenance-policy=TERMINATE")
	}
	steps := []engine.Step{s.createStep(flags...)}
	if s.power() == powerStopped {
		steps = append(steps, stopInstance(s, true))
	}
	return steps
}

// discardAtDeadline is what GCP asks of an instance with local SSD and a limit that stops it.
const discardAtDeadline = "--discard-local-ssds-at-termination-timestamp=true"

func stopInstance(s *situation, mayHaveLocalSSD bool) engine.Step {
	if mayHaveLocalSSD {
		return disruptive(s.step("stop", optionalFlag("--discard-local-ssd", s.text("discard-local-ssd"))...))
	}
	return disruptive(s.step("stop"))
}

// deleteInstance keeps the disks that are set to go with the instance and are not its own.
func deleteInstance(s *situation) []engine.Step {
	madeDisks := slices.ContainsFunc(s.extraArgs, func(flag string) bool { return strings.HasPrefix(flag, "--create-disk") })
	var keep []string
	for _, disk := range s.live.Get("disks").Array() {
		path := gcloud.ResourcePath(disk.Get("source").Str)
		named := s.stack.byPath[path] != nil || slices.Contains(s.values["disks"].items, path)
		switch {
		case path == "" || !disk.Get("autoDelete").Bool():
		case disk.Get("boot").Bool() && named:
			keep = append(keep, "boot")
		case !disk.Get("boot").Bool() && (named || !madeDisks):
			keep = append(keep, "data")
		}
	}
	return []engine.Step{disruptive(s.step("delete", optionalFlag("--keep-disks", strings.Replace(set(keep...).text(), "boot,data", "all", 1))...))}
}

// bootDiskIsInTheWay objects to a replacement whose new boot disk could not have its name.
func bootDiskIsInTheWay(s *situation) objection {
	disk := bootDiskOf(s)
	if baseName(disk) == s.name && (!s.live.Get("disks.#(boot==true).autoDelete").Bool() || s.stack.byPath[disk] != nil) {
		return objection{"in-use", "its boot disk outlives it, under the name that the new one needs: take it down, and delete that disk yourself"}
	}
	return objection{}
}

// setScheduling restates all that the instance holds, since GCP may reset what a call leaves out.
func setScheduling(s *situation, newLimit bool) engine.Step {
	var flags []string
	for _, key := range append([]string{"provisioning-model"}, schedulingKeys...) {
		v, declared := s.values[key]
		if !declared {
			v = s.liveValue(key)
		}
		flags = append(flags, s.kind.field(key).flags(s.node, v)...)
	}
	if s.liveValue("preemptible").text() == "true" {
		flags = append(flags, "--preemptible")
	}

	limit, action := s.heldLimit(), s.limitAction()
	if newLimit {
		limit, _ = s.declaredLimit()
		if limit.duration == 0 {
			flags = append(flags, "--clear-max-run-duration")
		}
		if limit.at.IsZero() {
			flags = append(flags, "--clear-termination-time")
		}
		if !limit.isNone() {
			action = "STOP"
		} else if s.liveValue("provisioning-model").text() != spot {
			action = ""
			flags = append(flags, "--clear-instance-termination-action")
		}
	}
	if action == "STOP" && !limit.isNone() && hasLocalSSD(s) &&
		cmp.Or(s.text("discard-local-ssd"), s.live.Get("scheduling.onInstanceStopAction.discardLocalSsd").String()) == "true" {
		flags = append(flags, discardAtDeadline)
	}
	return s.step("set-scheduling", slices.Concat(flags, limit.flags(), optionalFlag("--instance-termination-action", action))...)
}

func addressFlags(s *situation, v value) []string {
	if v.text() == none {
		return []string{"--no-address"}
	}
	return s.kind.field("address").flags(s.node, v)
}

func accountFlags(_ *situation, v value) []string {
	if v.text() == none {
		return []string{"--no-service-account"}
	}
	return []string{"--service-account=" + v.text()}
}

func scopeFlags(_ *situation, v value) []string {
	if v.empty() {
		return []string{"--no-scopes"}
	}
	return []string{"--scopes=" + v.text()}
}

func diskFlags(_ *situation, disks value) (flags []string) {
	for _, path := range disks.items {
		flags = append(flags, "--disk=name="+baseName(path)+",device-name="+baseName(path))
	}
	return flags
}

func attachDisks(s *situation, c change) (steps []engine.Step) {
	for _, path := range c.declared.minus(c.live) {
		steps = append(steps, s.step("attach-disk", "--disk="+baseName(path), "--device-name="+baseName(path)))
	}
	return steps
}

func growBootDisk(s *situation, c change) []engine.Step {
	return []engine.Step{resizeDisk(s.place, baseName(bootDiskOf(s)), c.declared)}
}

// mendTags adds before it removes, so that a renamed tag's traffic never stops.
func mendTags(s *situation, c change) (steps []engine.Step) {
	if added := c.declared.minus(c.live); len(added) > 0 {
		steps = append(steps, s.step("add-tags", "--tags="+strings.Join(added, ",")))
	}
	if removed := c.live.minus(c.declared); len(removed) > 0 {
		steps = append(steps, s.step("remove-tags", "--tags="+strings.Join(removed, ",")))
	}
	return steps
}

// mendMetadata names only the keys that differ. gcloud sends the others back as they are.
func mendMetadata(s *situation, c change) (steps []engine.Step) {
	if len(c.declared.pairs) > 0 {
		steps = append(steps, withSecrets(s.step("add-metadata"), "--metadata", c.declared.pairs))
	}
	if len(c.declared.unset) > 0 {
		steps = append(steps, s.step("remove-metadata", "--keys="+strings.Join(c.declared.unset, ",")))
	}
	return steps
}
