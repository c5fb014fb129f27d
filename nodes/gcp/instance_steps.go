package gcp

import (
	"errors"
	"slices"
	"strings"

	"salmon/engine"
	"salmon/nodes/gcp/gcloud"
)

// steps are in the one order that works, and one stop serves them all.
func (c course) steps(s *situation) []engine.Step {
	steps := s.updateSteps(c.changes.ofClass(live).without(schedulingKeys...).without("address"))
	if c.stops() && hasLocalSSD(s) {
		steps = append(steps, stopInstance(s, c.discardSSD))
	} else if c.stops() {
		steps = append(steps, stopInstance(s, ""))
	}
	for _, member := range membershipsInTheWay(s, c.changes) {
		steps = append(steps, memberStep(member, "remove-instances"))
	}
	if c.changes.has(interfaceKeys...) {
		steps = append(steps, updateInterface(s))
	}
	if c.changes.has("address") {
		steps = append(steps, changeExternalIP(s, c.dropsConnections())...)
	}
	if c.changes.has("shielded-secure-boot") {
		steps = append(steps, s.updateStep(c.changes.ofKeys("shielded-secure-boot")))
	}
	if c.reschedules(s) {
		steps = append(steps, setScheduling(s, c.changes))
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
	if (!s.values["accelerator"].empty() || neverMigrates(s.text("machine-type"))) && !s.has("maintenance-policy") {
		flags = append(flags, "--maintenance-policy=TERMINATE")
	}
	steps := []engine.Step{s.createStep(flags...)}
	if s.power() == powerStopped {
		steps = append(steps, stopInstance(s, s.text("discard-local-ssd")))
	}
	return steps
}

// discardAtDeadline is what GCP asks of an instance with local SSD and a limit that stops it.
const discardAtDeadline = "--discard-local-ssds-at-termination-timestamp=true"

func stopInstance(s *situation, discardLocalSSD string) engine.Step {
	return disruptive(s.step("stop", optionalFlag("--discard-local-ssd", discardLocalSSD)...))
}

// deleteInstance keeps the disks that are set to go with the instance and are not its own.
func deleteInstance(s *situation) []engine.Step {
	madeDisks := slices.ContainsFunc(s.extraArgs, func(flag string) bool { return strings.HasPrefix(flag, "--create-disk") })
	var keep []string
	for _, disk := range s.live.Get("disks").Array() {
		path := gcloud.ResourcePath(disk.Get("source").Str)
		switch boot := disk.Get("boot").Bool(); {
		case path == "" || !disk.Get("autoDelete").Bool():
		case boot && hasALifeOfItsOwn(s, path):
			keep = append(keep, "boot")
		case !boot && (!madeDisks || hasALifeOfItsOwn(s, path)):
			keep = append(keep, "data")
		}
	}
	return []engine.Step{disruptive(s.step("delete", optionalFlag("--keep-disks", strings.Replace(set(keep...).text(), "boot,data", "all", 1))...))}
}

// bootDiskIsInTheWay objects to a replacement whose new boot disk could not have its name.
func bootDiskIsInTheWay(s *situation) objection {
	disk := bootDiskOf(s)
	if baseName(disk) == s.name && !strings.Contains(disk, "/regions/") && (!s.live.Get("disks.#(boot==true).autoDelete").Bool() || hasALifeOfItsOwn(s, disk)) {
		return objection{"in-use", "its boot disk outlives it, under the name that the new one needs: take it down, and delete that disk yourself"}
	}
	return objection{}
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

// growBootDisk takes the disk's place from its link: a regional one may have a zonal namesake.
func growBootDisk(s *situation, c change) []engine.Step {
	at, name, ok := kindsByName["disk"].splitPath(bootDiskOf(s), s.project)
	if !ok {
		s.fail(unreadable("its boot disk", errors.New("its link is no disk's")))
	}
	return []engine.Step{resizeDisk(at, name, c.declared)}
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
