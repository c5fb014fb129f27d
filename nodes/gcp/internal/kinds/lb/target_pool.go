package lb

import (
	"slices"

	"salmon/nodes/gcp/internal/keys"
	"salmon/nodes/gcp/internal/kind"
)

var targetPoolKind = &kind.Kind{
	Name: "target-pool", Doc: "The instances behind a classic passthrough load balancer, in one region.",
	Example: `- kind: target-pool
  name: web
  instances: [web-1, web-2]
  http-health-check: web
`,
	Notes: []string{
		"Leave instances out if a managed group fills the pool.",
		"New instances are added first. One that serves is taken out only once those that stay are healthy.",
	},
	Roles: roles,
	API:   kind.ComputeAPI, Command: "compute target-pools", Collection: "targetPools", Scope: kind.Regional,
	Merges: []string{"delete"},
	Owner:  kind.Owner{Mark: kind.InDescription},
	Delete: kind.Delete{Data: kind.NoData, Guarded: true},
	Fields: []kind.Field{
		{Key: "instances", Path: "instances", Type: kind.SetOf(kind.RefTo("instance")), Change: kind.Live,
			Loose: true, Relation: kind.InFront, CreateFlags: kind.NoFlags, Mend: mendPoolInstances,
			Export: unlessFilledByAGroup,
			Reset:  kind.ResetTo(),
			Doc:    "All its instances."},
		{Key: "http-health-check", Path: "healthChecks.0", Type: kind.RefTo("http-health-check"),
			Change: kind.Live, Mend: mendPoolCheck, Reset: kind.ResetTo(),
			Doc: "Its legacy health check. Without one, every instance gets traffic."},
		{Key: "session-affinity", Path: "sessionAffinity",
			Type: kind.OneOf("NONE", "CLIENT_IP", "CLIENT_IP_PROTO"), Change: kind.Fixed, Absent: "NONE",
			Doc: "What keeps a client on one instance."},
		kind.DescriptionField(kind.AtCreate),
	},
	Outputs: selfLink,
	Unsaid:  []string{"backupPool", "failoverRatio", "securityPolicy"},
	Locator: kind.Compute{}, Behavior: targetPool{},
}

type targetPool struct{ part }

func (targetPool) Validate(d kind.Declared) []kind.Flaw { return sameScope(d, "instances") }

func (targetPool) Create(o kind.Observed) kind.Decision {
	members := mendPoolInstances(o, kind.Change{Declared: o.Value("instances")})
	return kind.Do(append([]kind.Call{o.CreateCall("create")}, members...)...)
}

// Update takes instances out last, since the new ones may be healthy only by the new check.
func (p targetPool) Update(o kind.Observed, all kind.Changes) kind.Decision {
	d := p.part.Update(o, all)
	if i := slices.IndexFunc(d.Calls, func(call kind.Call) bool { return call.Verb == "remove-instances" }); i >= 0 {
		d.Calls = slices.Concat(d.Calls[:i], d.Calls[i+1:], d.Calls[i:i+1])
	}
	return withWait(d)
}

func mendPoolInstances(o kind.Observed, c kind.Change) (calls []kind.Call) {
	if added := c.Declared.Minus(c.Live); len(added) > 0 {
		calls = append(calls, o.Call("add-instances", "--instances="+keys.URLs(added...)))
	}
	if removed := c.Live.Minus(c.Declared); len(removed) > 0 {
		removal := o.Call("remove-instances", "--instances="+keys.URLs(removed...))
		calls = append(calls, onceInstancesServe(o, c, []kind.Call{removal})...)
	}
	return calls
}

// unlessFilledByAGroup leaves out VMs that come and go, whose successors up would take out of the pool.
func unlessFilledByAGroup(o kind.Observed, instances kind.Value) kind.Value {
	fills := func(group kind.Declared) bool {
		return slices.Contains(o.Of(group).Live("target-pool").Items, o.Path())
	}
	if !instances.Empty() && slices.ContainsFunc(o.Existing("managed-instance-group"), fills) {
		return kind.Value{}
	}
	return instances
}

// mendPoolCheck removes first, since a pool takes one check. With none it sends to every instance.
func mendPoolCheck(o kind.Observed, c kind.Change) (calls []kind.Call) {
	if !c.Live.Empty() {
		calls = append(calls, o.Call("remove-health-checks", c.Field.Flags(o, c.Live)...))
	}
	if !c.Declared.Empty() {
		calls = append(calls, o.Call("add-health-checks", c.Field.Flags(o, c.Declared)...))
	}
	return calls
}

var legacyHealthCheckKind = &kind.Kind{
	Name: "http-health-check", Doc: "A legacy HTTP probe, the only sort that a target-pool takes.",
	Example: `- kind: http-health-check
  name: web
  request-path: /healthz
`,
	Roles: roles,
	API:   kind.ComputeAPI, Command: "compute http-health-checks", Collection: "httpHealthChecks", Scope: kind.Global,
	Merges: []string{"delete"},
	Owner:  kind.Owner{Mark: kind.InDescription},
	Delete: kind.Delete{Data: kind.NoData, Guarded: true},
	Fields: slices.Concat([]kind.Field{
		{Key: "port", Path: "port", Type: kind.Number(1, kind.LastPort), Change: kind.Live, Absent: "80",
			Doc: "The port that it probes."},
		{Key: "request-path", Path: "requestPath", Type: requestPath, Change: kind.Live, Absent: "/",
			Doc: "The path that it asks for."},
		{Key: "host", Path: "host", Type: kind.FreeText, Change: kind.Live, Reset: kind.ResetTo(),
			Doc: "The Host header."},
	}, timingFields, []kind.Field{kind.DescriptionField(kind.Live)}),
	Outputs: selfLink,
	Locator: kind.Compute{}, Behavior: legacyHealthCheck{},
}

type legacyHealthCheck struct{ part }

func (legacyHealthCheck) Validate(d kind.Declared) []kind.Flaw { return checkTiming(d) }
