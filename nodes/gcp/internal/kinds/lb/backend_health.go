package lb

import (
	"slices"

	"github.com/tidwall/gjson"

	"salmon/engine"
	"salmon/nodes/gcp/internal/keys"
	"salmon/nodes/gcp/internal/kind"
)

const healthy = "HEALTHY"

// untilHealthy holds calls back while a backend that stays is not ready, if one that goes still serves.
func untilHealthy(calls []kind.Call, goes, stays []string, serves func(path string) bool) []kind.Call {
	if len(calls) == 0 || len(stays) == 0 || !slices.ContainsFunc(goes, serves) {
		return calls
	}
	var names []string
	for _, path := range slices.DeleteFunc(slices.Clone(stays), serves) {
		names = append(names, kind.BaseName(path))
	}
	if len(names) > 0 {
		calls[0].WaitsFor = kind.SomeOf(names) + " to be healthy, before " + kind.BaseName(goes[0]) +
			" loses its traffic"
	}
	return calls
}

// withWait says in a plan what its calls wait for.
func withWait(d kind.Decision) kind.Decision {
	for _, call := range d.Calls {
		if call.WaitsFor != "" {
			d.Note.Message = kind.Sentence(d.Note.Message, "up waits for "+call.WaitsFor)
		}
	}
	return d
}

// onceGroupsServe guards the calls that drain and remove a service's groups. Serverless groups have no health.
func onceGroupsServe(o kind.Observed, c kind.Change, calls []kind.Call) []kind.Call {
	if len(calls) == 0 || o.Live("health-checks").Empty() || kind.Expected(o, "health-checks").Empty() {
		return calls
	}
	var goes, stays []string
	for _, backend := range c.Declared.Items {
		if takesTraffic(backend, backendFor(c.Live, backend)) {
			stays = append(stays, groupOf(backend))
		}
	}
	for _, live := range c.Live.Items {
		if next := backendFor(c.Declared, live); takesTraffic(live, "") && (next == "" || !takesTraffic(next, live)) {
			goes = append(goes, groupOf(live))
		}
	}
	return untilHealthy(calls, goes, stays, func(group string) bool { return groupServes(o, group) })
}

// takesTraffic judges a backend by its own settings, and else by those of the live one.
func takesTraffic(backend, live string) bool {
	both := backend + "," + live
	return kind.SubKeyOf(both, "capacity-scaler") != "0" && kind.SubKeyOf(both, "failover") != "true"
}

// groupServes goes by the health check. GCP runs none until a forwarding rule leads to the service,
// and a VM that runs is then enough.
func groupServes(o kind.Observed, group string) bool {
	probed := false
	for path, item := range o.List(healthQuery(o, "backend", "backend", "status")) {
		states := kind.TextsAt(gjson.Parse(item), "status.healthStatus.#.healthState")
		if kind.SameItem(path, group) && slices.Contains(states, healthy) {
			return true
		}
		probed = probed || len(states) > 0
	}
	return !probed && hasRunningVM(o, group)
}

func healthQuery(o kind.Observed, index string, fields ...string) engine.Query {
	q := kind.QueryOf(o.Call("get-health"), fields...)
	q.Index = index
	return q
}

func hasRunningVM(o kind.Observed, group string) bool {
	at, name, ok := o.Stack().Kind("instance-group").SplitPath(group, o.Project())
	if !ok {
		return false
	}
	members, _ := kind.ListIfValid(o, kind.NewQuery("compute instance-groups list-instances", "instance",
		[]string{"status"}, append([]string{name}, at.Flags()...)...))
	for _, member := range members {
		if gjson.Get(member, "status").Str == "RUNNING" {
			return true
		}
	}
	return false
}

// onceInstancesServe guards the call that takes instances out of a pool. It does not wait for those that
// the recipe has stopped, unless the pool is left with no other.
func onceInstancesServe(o kind.Observed, c kind.Change, calls []kind.Call) []kind.Call {
	stays := slices.DeleteFunc(slices.Clone(c.Declared.Items), func(path string) bool {
		vm := o.Stack().Of("instance", path)
		return vm != nil && vm.InRecipe() && keys.PowerOf(o.Of(vm)) == keys.PowerStopped
	})
	if len(stays) == 0 {
		stays = c.Declared.Items
	}
	return untilHealthy(calls, c.Live.Minus(c.Declared), stays, func(path string) bool {
		return kind.Includes(o, c.Live, kind.One(path)) && instanceServes(o, path)
	})
}

// instanceServes takes one that runs for healthy, if the pool has no verdict on any.
func instanceServes(o kind.Observed, path string) bool {
	probed := false
	if !o.Live("http-health-check").Empty() {
		// gcloud fails if the pool names an instance that is gone.
		verdicts, _ := kind.ListIfValid(o, healthQuery(o, "healthStatus.0.instance?", "healthStatus", "kind"))
		for instance, item := range verdicts {
			states := kind.TextsAt(gjson.Parse(item), "healthStatus.#.healthState")
			if kind.SameItem(instance, path) && slices.Contains(states, healthy) {
				return true
			}
			probed = probed || len(states) > 0
		}
	}
	vm := o.Stack().Of("instance", path)
	return !probed && vm != nil && o.Of(vm).Get("status").Str == "RUNNING"
}
