package machines

import (
	"cmp"

	"github.com/tidwall/gjson"

	"salmon/internal/sandbox/api/compute/gce"
	"salmon/internal/sandbox/core"
)

// An autoscaler sees no load here, so it only keeps its group between its minimum and maximum.
type autoscaler struct {
	gce.Header
	Target          string        `json:"target"`
	Policy          scalingPolicy `json:"autoscalingPolicy"`
	Status          string        `json:"status"`
	RecommendedSize int           `json:"recommendedSize"`
}

type scalingPolicy struct {
	Least    *int         `json:"minNumReplicas,omitempty"`
	Most     *int         `json:"maxNumReplicas,omitempty"`
	CoolDown int          `json:"coolDownPeriodSec"`
	Mode     string       `json:"mode"`
	CPU      *cpuTarget   `json:"cpuUtilization,omitempty"`
	Unknown  core.Unknown `json:",embed"`
}

type cpuTarget struct {
	Target           float64 `json:"utilizationTarget"`
	PredictiveMethod string  `json:"predictiveMethod"`
}

func (a *autoscaler) Uses() []string { return gce.Relatives(a.Target) }

func (m *InstanceGroupManager) autoscaler(st *core.Store) *autoscaler {
	return cmp.Or(core.UsersOfType[autoscaler](st, m.Path())...)
}

func (s *API) serveAutoscalers() {
	scalers := gce.Collection[autoscaler]{
		Name: "autoscalers", Kind: "autoscaler", Scopes: []string{gce.Zonal, gce.Regional},
		Complete: s.completeAutoscaler, Written: s.autoscale,
	}.Serve(s.Base)
	// These go to the collection, and name the autoscaler in the query or the body.
	for method, verb := range map[string]string{"PUT": "update", "PATCH": "patch"} {
		for _, scope := range scalers.Scopes {
			s.RouteIn(method, scope, "/autoscalers", func(r *core.Request) (any, error) {
				r.Vars["name"] = cmp.Or(r.Query.Get("autoscaler"), gjson.GetBytes(r.Body, "name").Str)
				return scalers.Write(r, verb, func(a *autoscaler) (gce.Change, error) { return scalers.Rewrite(r, a) })
			})
		}
	}
}

func (s *API) completeAutoscaler(a, current *autoscaler) error {
	const field = "resource.autoscalingPolicy."
	if err := s.CompleteLocalLink(&a.Header, "resource.target", &a.Target, "instanceGroupManagers"); err != nil {
		return err
	}
	if other := gce.Linked[InstanceGroupManager](s.Store, a.Target).autoscaler(s.Store); other != nil &&
		other != current {
		return gce.InUse("instance_group_manager", core.Relative(a.Target), other.Path())
	}
	p := &a.Policy
	a.Status, p.Mode, p.CoolDown, p.Least = "ACTIVE", cmp.Or(p.Mode, "ON"), cmp.Or(p.CoolDown, 60),
		core.OrDefault(p.Least, 1)
	if p.Most == nil || *p.Least < 0 || *p.Most < *p.Least {
		return gce.Invalid(field+"maxNumReplicas", *core.OrDefault(p.Most, 0),
			"Must be set, and at least minNumReplicas.")
	}
	if p.Unknown["loadBalancingUtilization"] == nil && p.Unknown["customMetricUtilizations"] == nil {
		p.CPU = core.OrDefault(p.CPU, cpuTarget{})
	}
	if p.CPU != nil {
		p.CPU.Target, p.CPU.PredictiveMethod = cmp.Or(p.CPU.Target, 0.6), cmp.Or(p.CPU.PredictiveMethod, "NONE")
		if err := gce.CheckBetween(field+"cpuUtilization.utilizationTarget", p.CPU.Target, 0, 1); err != nil {
			return err
		}
	}
	return core.FirstError(gce.CheckBetween(field+"minNumReplicas", *p.Least, 0, 2000),
		gce.CheckEnum(field+"mode", p.Mode, "ON", "OFF", "ONLY_SCALE_OUT", "ONLY_UP"))
}

func (s *API) autoscale(a *autoscaler) {
	m := gce.Linked[InstanceGroupManager](s.Store, a.Target)
	if m == nil {
		return
	}
	a.RecommendedSize = min(max(m.TargetSize, *a.Policy.Least), *a.Policy.Most)
	if a.Policy.Mode == "ON" || a.Policy.Mode != "OFF" && a.RecommendedSize > m.TargetSize {
		m.TargetSize = a.RecommendedSize
		s.reconcile(m)
	}
}
