package balancers

import (
	"slices"
	"strings"

	"salmon/internal/sandbox/api/compute/gce"
	"salmon/internal/sandbox/api/compute/machines"
	"salmon/internal/sandbox/core"
)

type health struct {
	Kind     string         `json:"kind"`
	Statuses []healthStatus `json:"healthStatus,omitempty"`
}

type healthStatus struct {
	Instance string `json:"instance"`
	IP       string `json:"ipAddress,omitempty"`
	State    string `json:"healthState"`
}

// healthOf lets every instance that runs pass its check.
func healthOf(vm *machines.Instance) healthStatus {
	status := healthStatus{Instance: vm.SelfLink, IP: vm.FirstInterface().NetworkIP, State: "UNHEALTHY"}
	if vm.Status == "RUNNING" {
		status.State = "HEALTHY"
	}
	return status
}

// isForwardedTo reports whether a forwarding rule leads to a resource. GCP checks the health of no other.
func (s *API) isForwardedTo(at string) bool {
	return slices.ContainsFunc(s.Store.UsersOf(at), func(user string) bool {
		// Two pools may be each other's backup.
		return strings.Contains(user, "/forwardingRules/") ||
			!strings.Contains(user, "/targetPools/") && s.isForwardedTo(user)
	})
}

func (s *API) groupHealth(r *core.Request, b *backendService) (any, error) {
	var sent backend
	if err := r.Decode(&sent); err != nil {
		return nil, err
	}
	group := core.Relative(sent.Group)
	if !slices.Contains(gce.Relatives(b.groups()...), group) {
		return nil, gce.Invalid("resource.group", sent.Group, "The group is not a backend of this backend service.")
	}
	if endpoints := gce.Linked[endpointGroup](s.Store, sent.Group); endpoints != nil && endpoints.Type == "SERVERLESS" {
		return nil, gce.Invalid("resource.group", sent.Group, "GetHealth is not supported for Serverless groups.")
	}
	answer := health{Kind: "compute#backendServiceGroupHealth"}
	if s.isForwardedTo(b.Path()) {
		for _, vm := range core.UsersOfType[machines.Instance](s.Store, machines.MembershipKey(group)) {
			answer.Statuses = append(answer.Statuses, healthOf(vm))
		}
	}
	return answer, nil
}

func (s *API) poolHealth(r *core.Request, p *targetPool) (any, error) {
	var sent machines.GroupMember
	if err := r.Decode(&sent); err != nil {
		return nil, err
	}
	vm, err := gce.ReferTo[machines.Instance](s.Base, p.Project(), "resource.instance", sent.Instance)
	if err != nil {
		return nil, err
	}
	answer := health{Kind: "compute#targetPoolInstanceHealth"}
	if s.isForwardedTo(p.Path()) {
		answer.Statuses = []healthStatus{healthOf(vm)}
	}
	return answer, nil
}
