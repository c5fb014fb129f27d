package machines

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"salmon/internal/sandbox/api/compute/gce"
	"salmon/internal/sandbox/core"
)

type InstanceGroupManager struct {
	gce.Header
	BaseInstanceName string         `json:"baseInstanceName"`
	InstanceTemplate string         `json:"instanceTemplate,omitempty"`
	Versions         []groupVersion `json:"versions,omitempty"`
	InstanceGroup    string         `json:"instanceGroup"`
	TargetSize       int            `json:"targetSize"`
	TargetPools      []string       `json:"targetPools,omitempty"`
	NamedPorts       []namedPort    `json:"namedPorts,omitempty"`
	AutoHealing      []autoHealing  `json:"autoHealingPolicies,omitempty"`
	UpdatePolicy     updatePolicy   `json:"updatePolicy,omitzero"`
	Distribution     distribution   `json:"distributionPolicy,omitzero"`
	ListResults      string         `json:"listManagedInstancesResults,omitempty"`
	Status           managerStatus  `json:"status"`
	CurrentActions   map[string]int `json:"currentActions,omitempty"`
	Fingerprint      string         `json:"fingerprint,omitempty"`
}

type groupVersion struct {
	Name     string          `json:"name,omitempty"`
	Template string          `json:"instanceTemplate"`
	Size     *fixedOrPercent `json:"targetSize,omitempty"`
}

type fixedOrPercent struct {
	Fixed      *int `json:"fixed,omitempty"`
	Percent    *int `json:"percent,omitempty"`
	Calculated int  `json:"calculated"`
}

type autoHealing struct {
	HealthCheck  string `json:"healthCheck,omitempty"`
	InitialDelay int    `json:"initialDelaySec"`
}

type updatePolicy struct {
	Type              string          `json:"type,omitempty"`
	MinimalAction     string          `json:"minimalAction,omitempty"`
	ReplacementMethod string          `json:"replacementMethod,omitempty"`
	Redistribution    string          `json:"instanceRedistributionType,omitempty"`
	MaxSurge          *fixedOrPercent `json:"maxSurge,omitempty"`
	MaxUnavailable    *fixedOrPercent `json:"maxUnavailable,omitempty"`
	Unknown           core.Unknown    `json:",embed"`
}

type distribution struct {
	Zones       []distributionZone `json:"zones,omitempty"`
	TargetShape string             `json:"targetShape,omitempty"`
}

type distributionZone struct {
	Zone string `json:"zone"`
}

type managerStatus struct {
	IsStable      bool   `json:"isStable"`
	Autoscaler    string `json:"autoscaler,omitempty"`
	VersionTarget struct {
		IsReached bool `json:"isReached"`
	} `json:"versionTarget"`
	Stateful struct {
		HasConfig   bool `json:"hasStatefulConfig"`
		PerInstance struct {
			AllEffective bool `json:"allEffective"`
		} `json:"perInstanceConfigs"`
	} `json:"stateful"`
	Unknown core.Unknown `json:",embed"`
}

func (m *InstanceGroupManager) Uses() []string {
	used := append([]string{m.InstanceGroup}, m.TargetPools...)
	for _, version := range m.Versions {
		used = append(used, version.Template)
	}
	for _, policy := range m.AutoHealing {
		used = append(used, policy.HealthCheck)
	}
	return gce.Relatives(used...)
}

func (m *InstanceGroupManager) Derive(st *core.Store) {
	if group := gce.Linked[instanceGroup](st, m.InstanceGroup); group != nil {
		m.NamedPorts = group.NamedPorts
	}
	if m.Status.Autoscaler = ""; m.autoscaler(st) != nil {
		m.Status.Autoscaler = m.autoscaler(st).SelfLink
	}
	m.Status.Stateful.HasConfig = len(gjson.GetBytes(m.Unknown["statefulPolicy"], "preservedState").Map()) > 0
	m.Status.Stateful.PerInstance.AllEffective = true // None can be set here.
	m.sizeVersions()
	m.Fingerprint = gce.Fingerprint(m.ID, m.Versions, m.TargetSize, m.AutoHealing, m.UpdatePolicy, m.TargetPools)
}

// sizeVersions gives the remaining VMs to the version that names no size.
func (m *InstanceGroupManager) sizeVersions() {
	rest := &fixedOrPercent{Calculated: m.TargetSize}
	for i, version := range m.Versions {
		if version.Size == nil || version.Size.isEmpty() {
			m.Versions[i].Size = rest
			continue
		}
		version.Size.calculate(m.TargetSize)
		rest.Calculated = max(0, rest.Calculated-version.Size.Calculated)
	}
}

func (s *API) serveManagedGroups() {
	managers := gce.Collection[InstanceGroupManager]{
		Name: "instanceGroupManagers", Kind: "instanceGroupManager", Scopes: []string{gce.Zonal, gce.Regional},
		Insert: s.insertManager, Remove: s.removeManager,
	}.Serve(s.Base)
	for _, verb := range []string{"patch", "setInstanceTemplate", "setTargetPools"} {
		managers.Action(verb, func(r *core.Request, m *InstanceGroupManager) (gce.Change, error) {
			return s.patchManager(m, r.Body)
		})
	}
	managers.Action("resize", s.resizeManager)
	managers.Read("POST", "listManagedInstances", func(_ *core.Request, m *InstanceGroupManager) (any, error) {
		return map[string][]managedInstance{"managedInstances": s.describeMembers(m)}, nil
	})
}

func (s *API) insertManager(m *InstanceGroupManager) (gce.Change, error) {
	group := &instanceGroup{NamedPorts: m.NamedPorts}
	group.Description = new("This instance group is controlled by Instance Group Manager '" + m.Name + "'.")
	s.Stamp(&group.Header, "instanceGroup", strings.Replace(m.Path(), "/instanceGroupManagers/", "/instanceGroups/", 1))
	if s.Store.Has(group.Path()) {
		return gce.Change{}, gce.AlreadyExists(group.Path())
	}
	m.InstanceGroup, m.BaseInstanceName, m.Status = group.SelfLink, cmp.Or(m.BaseInstanceName, m.Name), managerStatus{}
	return gce.Change{
		Begin:  func() { s.Store.Put(group.Path(), group) },
		Finish: func() { s.reconcile(m) },
	}, core.FirstError(checkNamedPorts(m.NamedPorts), s.completeManager(m))
}

func (s *API) patchManager(m *InstanceGroupManager, patch []byte) (gce.Change, error) {
	sent, base := gjson.ParseBytes(patch), *m
	if sent.Get("instanceTemplate").Str != "" && !sent.Get("versions").Exists() {
		base.Versions = nil
	}
	// A limit is fixed or a percentage, so a new one does not merge with the old.
	if sent.Get("updatePolicy.maxSurge").Exists() {
		base.UpdatePolicy.MaxSurge = nil
	}
	if sent.Get("updatePolicy.maxUnavailable").Exists() {
		base.UpdatePolicy.MaxUnavailable = nil
	}
	next, err := core.Patched(&base, patch)
	if err != nil {
		return gce.Change{}, err
	}
	if next.Fingerprint != m.Fingerprint {
		return gce.Change{}, gce.StaleFingerprint("Invalid fingerprint.")
	}
	gce.KeepIdentity(&m.Header, &next.Header)
	next.InstanceGroup = m.InstanceGroup
	if err := s.completeManager(next); err != nil {
		return gce.Change{}, err
	}
	return gce.Change{Finish: func() { gce.Replacing(s.Base, m, next).Finish(); s.reconcile(m) }},
		gce.CheckUnchanged("resource.distributionPolicy.zones", strings.Join(next.zones(), ","),
			strings.Join(m.zones(), ","))
}

func (s *API) resizeManager(r *core.Request, m *InstanceGroupManager) (gce.Change, error) {
	size, err := strconv.Atoi(r.Query.Get("size"))
	if err != nil || size < 0 {
		return gce.Change{}, gce.Invalid("size", r.Query.Get("size"), "Must be greater than or equal to 0.")
	}
	if scaler := m.autoscaler(s.Store); scaler != nil && scaler.Policy.Mode != "OFF" {
		return gce.Change{},
			gce.StaleFingerprint("Manual resizing of autoscaled managed instance groups is not allowed.")
	}
	return gce.Change{Finish: func() { m.TargetSize = size; s.reconcile(m) }}, nil
}

func (s *API) removeManager(m *InstanceGroupManager) (gce.Change, error) {
	group := core.Relative(m.InstanceGroup)
	for _, user := range s.Store.UsersOf(group) {
		if user != m.Path() {
			return gce.Change{}, gce.InUse("instance_group_manager", m.Path(), user)
		}
	}
	return gce.Change{Finish: func() {
		for _, vm := range m.members(s.Store) {
			s.destroyInstance(vm)
		}
		s.Store.Remove(group)
	}}, s.CheckUnused("instance_group_manager", m.Path())
}

// zones gives the names of the zones that a group's VMs go in.
func (m *InstanceGroupManager) zones() []string {
	if m.Region == "" {
		return []string{m.Location()}
	}
	var zones []string
	for _, entry := range m.Distribution.Zones {
		zones = append(zones, path.Base(entry.Zone))
	}
	return slices.Sorted(slices.Values(zones))
}

func (s *API) completeManager(m *InstanceGroupManager) error {
	m.ListResults = cmp.Or(m.ListResults, "PAGELESS")
	if len(gjson.ParseBytes(m.Unknown["resourcePolicies"]).Map()) == 0 {
		delete(m.Unknown, "resourcePolicies") // An empty one is not given back.
	}
	if err := core.FirstError(m.completeDistribution(), gce.CheckName("resource.baseInstanceName", m.BaseInstanceName),
		gce.CheckBetween("resource.targetSize", m.TargetSize, 0, 1000*len(m.zones()))); err != nil {
		return err
	}
	checks := []error{
		s.completeVersions(m), m.completeUpdatePolicy(),
		s.CompleteLocalLinks(&m.Header, "resource.targetPools", m.TargetPools, "targetPools"),
	}
	for i := range m.AutoHealing {
		const field = "resource.autoHealingPolicies."
		policy := &m.AutoHealing[i]
		if checks = append(checks,
			gce.CheckBetween(field+"initialDelaySec", policy.InitialDelay, 0, 3600)); policy.HealthCheck != "" {
			checks = append(checks, s.CompleteLink(&m.Header, field+"healthCheck", &policy.HealthCheck,
				"healthChecks", "httpHealthChecks", "httpsHealthChecks"))
		}
	}
	return core.FirstError(checks...)
}

func (m *InstanceGroupManager) completeDistribution() error {
	if m.Region == "" {
		return nil
	}
	zones, offered := m.zones(), core.ZonesOf(m.Location())
	if len(zones) == 0 {
		zones = offered[:3]
	}
	m.Distribution = distribution{TargetShape: cmp.Or(m.Distribution.TargetShape, "EVEN")}
	for _, zone := range zones {
		if !slices.Contains(offered, zone) {
			return gce.Invalid("resource.distributionPolicy.zones", zone, "The zone must be in the group's region.")
		}
		m.Distribution.Zones = append(m.Distribution.Zones,
			distributionZone{gce.URL("projects/" + m.Project() + "/zones/" + zone)})
	}
	return nil
}

// completeVersions takes a group with no template, as the recordings do. It gets no VMs.
func (s *API) completeVersions(m *InstanceGroupManager) error {
	const field = "resource.instanceTemplate"
	if len(m.Versions) == 0 && m.InstanceTemplate != "" {
		m.Versions = []groupVersion{{Template: m.InstanceTemplate}}
	}
	unsized := 0
	for i := range m.Versions {
		version := &m.Versions[i]
		if err := s.CompleteLink(&m.Header, field, &version.Template, "instanceTemplates"); err != nil {
			return err
		}
		if region := gce.RegionOfLink(version.Template); region != "" && region != core.RegionOf(m.Location()) {
			return gce.Invalid(field, version.Template, "A regional template must be in the group's region.")
		}
		if _, _, err := s.planMember(m, *version, m.zones()[0], ""); err != nil {
			return err
		}
		if version.Size.calculate(m.TargetSize); version.Size == nil || version.Size.isEmpty() {
			m.InstanceTemplate = version.Template
			unsized++
		}
	}
	if len(m.Versions) > 2 || len(m.Versions) > 0 && unsized != 1 {
		return gce.Invalid("resource.versions", "",
			"There can be two versions, and exactly one must have no target size.")
	}
	return nil
}

func (n *fixedOrPercent) isEmpty() bool { return n.Fixed == nil && n.Percent == nil }

func (n *fixedOrPercent) calculate(size int) {
	if n != nil {
		n.Calculated = *core.OrDefault(n.Fixed, (*core.OrDefault(n.Percent, 0)*size+99)/100)
	}
}

func (m *InstanceGroupManager) completeUpdatePolicy() error {
	const field = "resource.updatePolicy."
	p, zones := &m.UpdatePolicy, len(m.zones())
	p.Type, p.MinimalAction = cmp.Or(p.Type, "OPPORTUNISTIC"), cmp.Or(p.MinimalAction, "REPLACE")
	p.ReplacementMethod = cmp.Or(p.ReplacementMethod, "SUBSTITUTE")
	if m.Region != "" {
		p.Redistribution = cmp.Or(p.Redistribution, "PROACTIVE")
	}
	if p.ReplacementMethod == "RECREATE" {
		p.MaxSurge = core.OrDefault(p.MaxSurge, fixedOrPercent{Fixed: new(0)})
	}
	for name, limit := range map[string]**fixedOrPercent{"maxSurge": &p.MaxSurge, "maxUnavailable": &p.MaxUnavailable} {
		if *limit == nil || (*limit).isEmpty() {
			*limit = &fixedOrPercent{Fixed: new(zones)}
		}
		switch n := *limit; {
		case n.Percent != nil && m.Region != "" && m.TargetSize < 10:
			return gce.Invalid(field+name+".percent", *n.Percent,
				"Percent %s is only allowed for regional managed instance groups with size at least 10.", name)
		case n.Fixed != nil && *n.Fixed != 0 && *n.Fixed < zones:
			return gce.Invalid(field+name+".fixed", *n.Fixed,
				"Fixed %s for regional managed instance group has to be either 0 "+
					"or at least equal to the number of zones.", name)
		}
		(*limit).calculate(max(m.TargetSize, 1))
	}
	switch {
	case p.MaxSurge.Calculated+p.MaxUnavailable.Calculated == 0:
		return gce.Invalid(field+"maxUnavailable", 0, "maxSurge and maxUnavailable cannot both be 0.")
	case p.ReplacementMethod == "RECREATE" && p.MaxSurge.Calculated > 0:
		return gce.Invalid(field+"maxSurge", p.MaxSurge.Calculated,
			"Must be 0 when the replacement method is RECREATE.")
	}
	return gce.CheckEnum(field+"type", p.Type, "OPPORTUNISTIC", "PROACTIVE")
}
