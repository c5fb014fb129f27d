package lb

import (
	"slices"

	"github.com/tidwall/gjson"

	"salmon/engine"
	"salmon/nodes/gcp/internal/keys"
	"salmon/nodes/gcp/internal/kind"
)

const healthy = "HEALTHY"

// untilHealthy delays the calls until every remaining backend is healthy, if a departing one is still serving.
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

// onceGroupsServe delays the calls that drain and remove a service's groups. Serverless groups report no health.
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

// takesTraffic uses a backend's declared settings, and the live ones for those that it omits.
func takesTraffic(backend, live string) bool {
	both := backend + "," + live
	return kind.SubKeyOf(both, "capacity-scaler") != "0" && kind.SubKeyOf(both, "failover") != "true"
}

// groupServes asks the health check. GCP runs no check until a forwarding rule leads to the service, and until then a
// running VM is enough.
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
	at, name, ok := o.Stack().Kind("instance-group").Path.Split(group, o.Place().Project)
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

// onceInstancesServe delays the call that removes instances from a pool. It does not wait for instances that the recipe
// declares stopped, unless no others would remain.
func onceInstancesServe(o kind.Observed, c kind.Change, calls []kind.Call) []kind.Call {
	stays := slices.DeleteFunc(slices.Clone(c.Declared.Items), func(path string) bool {
		vm := o.Stack().Of("instance", path)
		return vm != nil && vm.Options().InRecipe() && keys.PowerOf(o.Of(vm)) == keys.PowerStopped
	})
	if len(stays) == 0 {
		stays = c.Declared.Items
	}
	return untilHealthy(calls, c.Live.Minus(c.Declared), stays, func(path string) bool {
		return kind.Includes(o, c.Live, kind.One(path)) && instanceServes(o, path)
	})
}

// instanceServes counts a running instance as healthy if the pool has no health results at all.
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
