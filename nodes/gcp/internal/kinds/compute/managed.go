package compute

import (
	"regexp"
	"slices"

	"salmon/engine"
	"salmon/nodes/gcp/internal/keys"
	"salmon/nodes/gcp/internal/kind"
)

var managedKind = &kind.Kind{
	Name: "managed-instance-group",
	Doc:  "A group of like VMs that GCP keeps at its size, in a zone or across a region.",
	Example: `- kind: managed-instance-group
  name: web
  template: web
  size: 2
  named-ports: [http:80]
`,
	Notes: []string{
		"It is regional if it has zones, or a region and no zone of its own.",
		"A new template, or a new version of it, needs may: [roll-nodes]. " +
			"The group is settling until every VM runs it and the group is stable. " +
			"To end a roll that does not finish, declare the old template again.",
		"A group that runs two versions, as for a canary, is refused. " +
			"So is one whose template was set by hand with no roll, while it has older VMs.",
		"With health-check and no firewall rule for Google's probes, GCP re-creates the VMs for ever.",
	},
	Roles: []string{"roles/compute.instanceAdmin.v1", "roles/iam.serviceAccountUser"},
	API:   kind.ComputeAPI, Command: "compute instance-groups managed", Collection: "instanceGroupManagers",
	Scope: kind.ZonalOrRegional,
	// The order is that of the calls: how to roll is set before a roll, and autoscaling is off before a resize.
	Owner:  kind.Owner{Mark: kind.InDescription},
	Delete: kind.Delete{Loses: "its VMs and their disks", Data: kind.NoData, Guarded: true},
	Fields: slices.Concat([]kind.Field{
		kind.DescriptionField(kind.Live),
		namedPortsField,
		{Key: "health-check", Path: "autoHealingPolicies.0.healthCheck",
			Type: kind.OrNone(kind.RefTo("health-check")), Change: kind.Live, Absent: kind.None,
			Group: "healing", CreateFlags: healthCheckFlags, UpdateFlags: healingFlags,
			Doc: "The check by which a broken VM is re-created."},
		{Key: "initial-delay", Path: "autoHealingPolicies.0.initialDelaySec", Type: seconds(3600),
			Change: kind.Live, Absent: "0", Group: "healing", UpdateFlags: healingFlags,
			Doc: "How long a new VM has before that check counts."},
		{Key: "target-pool", Path: "targetPools", Type: kind.SetOf(kind.RefTo("target-pool")), Change: kind.Live,
			Mend:  setTargetPools,
			Reset: kind.ResetTo(),
			Doc:   "The target pools that its VMs join."},
		rollField("max-surge", "maxSurge", countOrShare, resetSurge, "How many extra VMs a roll may add."),
		rollField("max-unavailable", "maxUnavailable", countOrShare, resetUnavailable,
			"How many VMs a roll may take away at once. If it is left out and that would be all, "+
				"a roll lowers it, or is refused."),
		rollField("replacement-method", "replacementMethod", kind.OneOf("substitute", "recreate"),
			kind.ResetTo("substitute"),
			"Whether a new VM gets a new name, or keeps the old."),
	}, autoscalingFields, []kind.Field{
		{Key: "size", Path: "targetSize", Type: kind.Number(0, 4000), Change: kind.Live, Initial: "1",
			Read: readGroupSize, Same: sameGroupSize, CreateFlags: firstSizeFlags, Mend: resizeGroup,
			Export: unlessAutoscaled,
			Reset:  resetGroupSize,
			Doc:    "Its VMs. Under autoscaling it counts only at creation."},
		{Key: "template", Path: "instanceTemplate", Type: kind.RefTo("instance-template"), Change: kind.Rolling,
			Required: true, Same: sameTemplate, CreateFlags: templateFlags, Mend: roll, Export: exportTemplate,
			Doc: "What its VMs are made from."},
		{Key: "zones", Path: "distributionPolicy.zones.#.zone", Type: zoneSet, Change: kind.Fixed,
			Reset: kind.NotReset,
			Doc:   "The zones of a regional group; else GCP picks three."},
		{Key: "base-instance-name", Path: "baseInstanceName", Type: kind.ResourceName, Change: kind.Fixed,
			Export: unlessOwnName,
			Reset:  resetBaseName,
			Doc:    "What its VMs' names start with; else its own name."},
	}),
	Outputs: []kind.Output{{Name: "instance-group", Path: "instanceGroup",
		Doc: "The URL of its instance group, as a backend takes it."}},
	AlsoReads: []string{"status", "versions", "currentActions"},
	Reserved:  []string{"http-health-check", "https-health-check"},
	Unsaid: []string{
		"statefulPolicy.preservedState", "allInstancesConfig.properties.labels", "instanceFlexibilityPolicy",
		"distributionPolicy.targetShape=EVEN", "targetStoppedSize", "targetSuspendedSize",
		"autoscaler.autoscalingPolicy.loadBalancingUtilization",
		"autoscaler.autoscalingPolicy.customMetricUtilizations", "autoscaler.autoscalingPolicy.scalingSchedules",
		"autoscaler.autoscalingPolicy.scaleInControl",
	},
	Locator: managedLocator{}, Behavior: managed{},
}

type managedLocator struct{ kind.Compute }

func (l managedLocator) Identify(d kind.Draft) kind.Ref {
	ref := l.Compute.Identify(d)
	if _, spread := d.Written()["zones"]; spread {
		ref.Place = ref.Within(kind.Regional)
	}
	return ref
}

type managed struct{ kind.Default }

func (managed) Validate(d kind.Declared) []kind.Flaw {
	flaws := append(checkZones(d, "zones"), checkScaling(d)...)
	if d.Has("initial-delay") && (!d.Has("health-check") || d.Text("health-check") == kind.None) {
		flaws = append(flaws,
			kind.Flaw{Key: "initial-delay",
				Message: "initial-delay is for a health check: add health-check, or remove it"})
	}
	for _, path := range d.Value("target-pool").Items {
		if pool := d.Stack().Of("target-pool", path); pool != nil && pool.Has("instances") {
			flaws = append(flaws, kind.Flaw{Key: "target-pool", Message: "target-pool: " + string(pool.ID()) +
				" lists all its instances, so up would take this group's out: remove instances there"})
		}
	}
	return flaws
}

func setTargetPools(o kind.Observed, c kind.Change) []kind.Call {
	return []kind.Call{o.Call("set-target-pools", "--target-pools="+keys.URLs(c.Declared.Items...))}
}

func (managed) Links(d kind.Declared) kind.Links {
	return kind.Links{Provides: []string{groupPathOf(d)}}
}

func (managed) State(o kind.Observed) kind.State {
	if o.Get("versions.#").Int() > 1 {
		return kind.State{Verdict: engine.Refused, Reason: "canary",
			Message: "it runs two versions: end that canary first, " +
				"with gcloud compute instance-groups managed rolling-action start-update"}
	}
	return kind.Steady
}

func (managed) Create(o kind.Observed) kind.Decision {
	calls := []kind.Call{o.CreateCall("create")}
	if ports := o.Value("named-ports"); !ports.Empty() {
		calls = append(calls, setNamedPorts(o, ports))
	}
	if isAutoscaled(o) {
		calls = append(calls, setAutoscaling(o))
	}
	return kind.Decision{Calls: calls, Memo: madeVMs}
}

// madeVMs is the memo of a run that has created or rolled the group.
const madeVMs = "made-vms"

// Update, not State, waits for a roll: one that never finishes must still take the old template back.
func (m managed) Update(o kind.Observed, all kind.Changes) kind.Decision {
	if len(all) == 0 && isRolling(o) {
		return kind.Decision{
			Passing: true, Refusal: kind.Objection{Reason: "rolling", Message: "its VMs are being replaced"},
		}
	}
	if len(all) == 0 && isFilling(o) {
		return kind.Decision{Passing: true, Refusal: kind.Objection{Reason: "not-stable",
			Message: "some of its VMs do not run yet: if that lasts, " +
				"see gcloud compute instance-groups managed list-errors " + o.Name()}}
	}
	if len(all) == 0 {
		return kind.Decision{}.Unless(keepsOldVMs(o), doesNotScale(o))
	}
	for i, c := range all {
		if c.Field.Key == "template" {
			all[i].Declared = kind.One(wantedTemplate(o))
		}
	}
	if why := whyScalingStays(o, all); why != "" {
		return kind.Refuse(all, all.OfKeys(scalingKeys...), why)
	}
	if why := whyPolicyFails(o); why != "" && all.Has(rollKeys...) {
		return kind.Refuse(all, all.OfKeys(rollKeys...), why)
	}
	decision := m.Default.Update(o, all)
	if !all.Has("template") || decision.Refused() {
		return decision
	}
	if _, objection := lowerLimit(o); objection.Message != "" {
		return kind.RefuseFor(all, all.OfKeys("template"), objection)
	}
	decision.Memo = madeVMs
	return decision
}

// isFilling reports whether VMs are still being made or checked. An autoscaler makes some at any time, so that
// counts only after this run's own create or roll, or while the group has fewer at rest than its minimum.
func isFilling(o kind.Observed) bool {
	if o.Get("status.isStable").Bool() {
		return false
	}
	fewest := min(max(1, o.Live("min-num-replicas").Number()), o.Live("size").Number())
	return !sizesItself(o) || o.Memo() == madeVMs || int(o.Get("currentActions.none").Int()) < fewest
}

func isRolling(o kind.Observed) bool {
	return o.Get("updatePolicy.type").Str == "PROACTIVE" && !o.Get("status.versionTarget.isReached").Bool()
}

// Preflight does what GCP leaves out when it takes a template: it sees that the zones have such machines.
func (managed) Preflight(o kind.Observed, u kind.Upheaval) kind.Objection {
	template := kind.RefersTo(o, "template")
	if template == nil || !u.Touches("template") {
		return kind.Objection{}
	}
	t := o.Of(template)
	m := keys.Machine{MachineType: kind.Expected(t, "machine-type").Text(),
		DiskTypes: kind.Expected(t, "boot-disk-type").Items}
	m.Attach(kind.Expected(t, "accelerator"))
	return m.Misfit(o, append(kind.One(o.Place().Zone).Items, kind.Expected(o, "zones").Items...))
}

func (managed) Uses(o kind.Observed) []string {
	return kind.LinksIn(o, "versions.#.instanceTemplate")
}

var gkeManagedName = regexp.MustCompile(`^gk[e3]-.*-grp$`)

func (managed) MadeBy(o kind.Observed) kind.Maker { return keys.MadeByGKE(o, gkeManagedName) }

func (managed) Status(o kind.Observed) kind.Status {
	status := kind.Status{Unavailable: isRolling(o) || isFilling(o),
		Status: engine.Status{State: "STABLE", Size: o.Get("targetSize").String() + " VMs"}}
	if !o.Get("status.isStable").Bool() {
		status.State = "CHANGING"
	}
	return status
}

func unlessOwnName(o kind.Observed, base kind.Value) kind.Value {
	if base.Text() == o.Name() {
		return kind.Value{}
	}
	return base
}

// resetBaseName leaves a long name as gcloud has cut it.
func resetBaseName(o kind.Observed) (kind.Value, bool) {
	const longest = 54
	return kind.One(o.Name()), len(o.Name()) <= longest
}
