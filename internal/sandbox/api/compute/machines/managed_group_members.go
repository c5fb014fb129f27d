package machines

import (
	"fmt"
	"slices"
	"strings"

	"salmon/internal/sandbox/api/compute/gce"
	"salmon/internal/sandbox/core"
)

func (m *InstanceGroupManager) members(st *core.Store) []*Instance {
	return core.UsersOfType[Instance](st, MembershipKey(core.Relative(m.InstanceGroup)))
}

// A versionID tells versions apart. A new name alone makes VMs out of date, which is how a restart is rolled.
type versionID struct{ name, template string }

func (v groupVersion) id() versionID { return versionID{v.Name, v.Template} }

// shortfall gives the members that no version wants, and a version for each VM that is lacking.
func (m *InstanceGroupManager) shortfall(st *core.Store) (outdated []*Instance, lacking []groupVersion) {
	if len(m.Versions) == 0 {
		return nil, nil
	}
	var usual groupVersion
	for _, version := range m.Versions {
		if version.Size == nil || version.Size.isEmpty() {
			usual = version
		} else {
			version.Size.calculate(m.TargetSize)
			lacking = slices.Repeat([]groupVersion{version}, max(0, min(version.Size.Calculated, m.TargetSize)))
		}
	}
	lacking = append(lacking, slices.Repeat([]groupVersion{usual}, m.TargetSize-len(lacking))...)
	for _, vm := range m.members(st) {
		if i := slices.IndexFunc(lacking, func(v groupVersion) bool { return v.id() == vm.version }); i >= 0 {
			lacking = slices.Delete(lacking, i, i+1)
		} else {
			outdated = append(outdated, vm)
		}
	}
	return outdated, lacking
}

// reconcile brings a group to its size at once. If it is proactive, its VMs are then replaced in rounds.
func (s *API) reconcile(m *InstanceGroupManager) {
	outdated, lacking := m.shortfall(s.Store)
	for ; len(outdated) > len(lacking); outdated = outdated[1:] {
		s.destroyInstance(outdated[0])
	}
	for _, version := range lacking[len(outdated):] {
		s.addMember(m, version, "")
	}
	outdated, lacking = m.shortfall(s.Store)
	rolls := len(outdated) > 0 && m.UpdatePolicy.Type == "PROACTIVE"
	m.Status.VersionTarget.IsReached = len(outdated) == 0
	m.Status.IsStable = !rolls && len(outdated) == len(lacking)
	m.CurrentActions = map[string]int{"none": len(m.members(s.Store)), "creating": len(lacking) - len(outdated)}
	if rolls {
		s.AfterOperation(func() { s.roll(m) })
	}
}

// roll replaces as many VMs at once as the update policy allows.
func (s *API) roll(m *InstanceGroupManager) {
	policy := m.UpdatePolicy
	if core.Find[InstanceGroupManager](s.Store, m.Path()) != m || policy.Type != "PROACTIVE" {
		return
	}
	outdated, lacking := m.shortfall(s.Store)
	atOnce := core.OrDefault(policy.MaxSurge, fixedOrPercent{}).Calculated +
		core.OrDefault(policy.MaxUnavailable, fixedOrPercent{}).Calculated
	for i, vm := range outdated[:min(len(outdated), len(lacking), max(atOnce, 1))] {
		name := ""
		if policy.ReplacementMethod == "RECREATE" {
			name = vm.Name
		}
		s.destroyInstance(vm)
		s.addMember(m, lacking[i], name)
	}
	s.reconcile(m)
	if m.Status.IsStable && len(outdated) > 0 {
		// The target counts as reached as soon as the last VMs are being made.
		m.Status.IsStable = false
		m.CurrentActions["verifying"] = min(len(outdated), m.CurrentActions["none"])
		m.CurrentActions["none"] -= m.CurrentActions["verifying"]
		s.AfterOperation(func() {
			if core.Find[InstanceGroupManager](s.Store, m.Path()) == m {
				s.reconcile(m)
			}
		})
	}
}

// addMember puts a VM in the emptiest zone. One that cannot be made leaves the group short, and not stable.
func (s *API) addMember(m *InstanceGroupManager, version groupVersion, name string) {
	population := map[string]int{}
	for _, vm := range m.members(s.Store) {
		population[vm.Location()]++
	}
	zone := slices.MinFunc(m.zones(), func(a, b string) int { return population[a] - population[b] })
	if vm, planned, err := s.planMember(m, version, zone, name); err == nil {
		s.Store.Put(vm.Path(), vm)
		gce.Run(planned.Begin)
		gce.Run(planned.Finish)
	}
}

// planMember checks a new VM of a group. Without a name it gets a random one.
func (s *API) planMember(
	m *InstanceGroupManager, version groupVersion, zone, name string,
) (*Instance, gce.Change, error) {
	template := gce.Linked[instanceTemplate](s.Store, version.Template)
	if template == nil {
		return nil, gce.Change{}, gce.NotFound(core.Relative(version.Template))
	}
	scope := "projects/" + m.Project() + "/zones/" + zone
	vm, err := template.Properties.instanceIn(scope)
	if err != nil {
		return nil, gce.Change{}, err
	}
	for name == "" || s.Store.Has(scope+"/instances/"+name) {
		name = fmt.Sprintf("%.58s-%s", m.BaseInstanceName, s.NewHex(4))
	}
	s.Stamp(&vm.Header, "instance", scope+"/instances/"+name)
	byNumber := strings.NewReplacer("projects/"+m.Project()+"/", "projects/"+s.Project(m.Project()).Number+"/")
	vm.Metadata.Items = append(vm.Metadata.Items,
		gce.KeyValue{Key: "instance-template", Value: byNumber.Replace(template.Path())},
		gce.KeyValue{Key: "created-by", Value: byNumber.Replace(m.Path())})
	vm.groups, vm.version = []string{core.Relative(m.InstanceGroup)}, version.id()
	planned, err := s.insertInstance(vm)
	return vm, planned, err
}

type managedInstance struct {
	Name          string           `json:"name"`
	ID            core.Int64String `json:"id"`
	Instance      string           `json:"instance"`
	Status        string           `json:"instanceStatus"`
	CurrentAction string           `json:"currentAction"`
	Version       groupVersion     `json:"version"`
}

func (s *API) describeMembers(m *InstanceGroupManager) []managedInstance {
	var described []managedInstance
	for _, vm := range m.members(s.Store) {
		version := groupVersion{Name: vm.version.name, Template: vm.version.template}
		described = append(described, managedInstance{vm.Name, vm.ID, vm.SelfLink, vm.Status, "NONE", version})
	}
	return described
}
