package compute

import (
	"cmp"
	"slices"

	"salmon/internal/sandbox/core"
)

// A targetPool does not hold its instances, which need not exist.
type targetPool struct {
	Header
	Instances       []string `json:"instances,omitempty"`
	HealthChecks    []string `json:"healthChecks,omitempty"`
	SessionAffinity string   `json:"sessionAffinity"`
	BackupPool      string   `json:"backupPool,omitempty"`
	FailoverRatio   *float64 `json:"failoverRatio,omitempty"`
}

func (p *targetPool) Uses() []string {
	return relatives(append([]string{p.BackupPool}, p.HealthChecks...)...)
}

// poolMembers is the body of the verbs that add to a pool or remove from it.
type poolMembers struct {
	Instances    []groupMember `json:"instances"`
	HealthChecks []struct {
		Link string `json:"healthCheck"`
	} `json:"healthChecks"`
}

func (s *API) serveTargetPools() {
	pools := collection[targetPool]{
		name: "targetPools", kind: "targetPool", scopes: []string{regional},
		insert: func(p *targetPool) (change, error) { return change{}, s.completeTargetPool(p) },
	}.serve(s)
	pools.read("POST", "getHealth", s.poolHealth)
	without := func(links []string, link string) []string {
		return slices.DeleteFunc(links, func(other string) bool { return other == link })
	}
	for _, member := range []string{"Instance", "HealthCheck"} {
		pools.action("add"+member, s.editPool(core.WithMember))
		pools.action("remove"+member, s.editPool(without))
	}
}

func (s *API) editPool(edit func([]string, string) []string) func(*core.Request, *targetPool) (change, error) {
	return func(r *core.Request, p *targetPool) (change, error) {
		var sent poolMembers
		next, err := *p, r.Decode(&sent)
		next.Instances, next.HealthChecks = slices.Clone(p.Instances), slices.Clone(p.HealthChecks)
		for _, member := range sent.Instances {
			next.Instances = edit(next.Instances, URL(resolve(p.Project(), member.Instance)))
		}
		for _, check := range sent.HealthChecks {
			next.HealthChecks = edit(next.HealthChecks, URL(resolve(p.Project(), check.Link)))
		}
		return replacing(s, p, &next), core.FirstError(err, s.completeTargetPool(&next))
	}
}

func (s *API) completeTargetPool(p *targetPool) error {
	p.Description, p.SessionAffinity = core.OrDefault(p.Description, ""), cmp.Or(p.SessionAffinity, "NONE")
	for i, link := range p.Instances {
		if p.Instances[i] = URL(resolve(p.Project(), link)); regionOfLink(link) != p.Location() {
			return invalid("resource.instances", link, "The instance must be in the region of the target pool.")
		}
	}
	switch {
	case (p.BackupPool == "") != (p.FailoverRatio == nil):
		return invalid("resource.failoverRatio", "", "A backup pool and a failover ratio must be set together.")
	case len(p.HealthChecks) > 1:
		return invalid("resource.healthChecks", p.HealthChecks, "At most one health check can be specified.")
	case len(p.HealthChecks) == 1:
		if err := s.completeLink(&p.Header, "resource.healthChecks", &p.HealthChecks[0],
			"httpHealthChecks"); err != nil {
			return err
		}
	}
	return s.completeOptionalLink(&p.Header, "resource.backupPool", &p.BackupPool, "targetPools")
}
