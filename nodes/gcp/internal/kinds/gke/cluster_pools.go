package gke

import (
	"errors"
	"fmt"

	"salmon/engine"
	"salmon/internal/decl"
	"salmon/nodes/gcp/internal/kind"
)

const (
	defaultPoolName   = "default-pool"
	removeDefaultPool = "remove-default-node-pool"
)

func poolNames(cluster kind.Observed) (names []string) {
	for _, pool := range cluster.Get("nodePools").Array() {
		names = append(names, pool.Get("name").Str)
	}
	return names
}

func poolIn(cluster kind.Declared, name string) kind.Declared {
	return cluster.Stack().Child(cluster, "node-pool", name)
}

func poolsOf(cluster kind.Observed) (pools []kind.Observed) {
	for _, name := range poolNames(cluster) {
		if name == "" {
			cluster.Fail(kind.Unreadable("its pools", errors.New("one has no name")))
		}
		pool := cluster.Of(poolIn(cluster, name))
		pools = append(pools, pool)
	}
	return pools
}

// goesWithItsCluster reports whether GKE created the pool and no recipe has taken it over.
func goesWithItsCluster(pool kind.Observed) bool {
	return !pool.Options().InRecipe() && isManagedByGKE(pool) && liveLabels(pool)[kind.PoolLabel] == ""
}

func holdsOthersPools(o kind.Observed) kind.Refusal {
	for _, pool := range poolsOf(o) {
		switch {
		case goesWithItsCluster(pool):
		case !pool.Ownership().Ours:
			return kind.Refusal{Reason: "has-children", Message: fmt.Sprintf(
				"it holds the pool %s, which the stack %q does not own: delete that first, or declare it with may: "+
					"[adopt]", pool.Name(), o.Stack().Name())}
		case pool.Ownership().Kept && !pool.Options().InRecipe():
			return kind.Refusal{Reason: "has-children",
				Message: fmt.Sprintf("it holds the pool %s, which is marked to be kept: delete that first",
					pool.Name())}
		}
	}
	return kind.Refusal{}
}

// holdsMarkedGKEPools refuses a replacement that would delete a pool which GKE created and a recipe has marked.
func holdsMarkedGKEPools(o kind.Observed) kind.Refusal {
	for _, pool := range poolsOf(o) {
		if !pool.Options().InRecipe() && isManagedByGKE(pool) && !goesWithItsCluster(pool) {
			return kind.Refusal{Reason: "has-children", Message: fmt.Sprintf(
				"its node-pool %s would go with it: declare that with may: [replace] and no lifecycle, "+
					"or delete it first", pool.Name())}
		}
	}
	return kind.Refusal{}
}

func isOthersPool(pool kind.Observed) bool {
	return !goesWithItsCluster(pool) && (!pool.Ownership().Ours || pool.Options().Lifecycle == engine.Observe)
}

// othersPoolIn names a pool of the cluster that the stack may not change, if it has one.
func othersPoolIn(o kind.Observed) string {
	for _, pool := range poolsOf(o) {
		if isOthersPool(pool) {
			return pool.Name()
		}
	}
	return ""
}

// whyPoolsCannotMove guards the pools, all of which GKE moves with the cluster's zones.
func whyPoolsCannotMove(o kind.Observed, to kind.Value) string {
	if pool := othersPoolIn(o); pool != "" {
		return fmt.Sprintf("that would move the pool %s, which the stack does not manage: "+
			"declare node-locations on your own pools instead", pool)
	}
	for _, pool := range poolsOf(o) {
		if pool.Has("node-locations") && pool.Value("node-locations").Text() != to.Text() &&
			!kind.Permitted(pool, decl.RollNodes) {
			return fmt.Sprintf("that would move %s out of its own node-locations and back: give it may: [%s] too",
				pool.Options().ID, decl.RollNodes)
		}
	}
	return ""
}

func defaultPoolOf(cluster kind.Observed) kind.Observed {
	return cluster.Of(poolIn(cluster, defaultPoolName))
}

func readDefaultPoolGone(o kind.Observed) (kind.Value, error) {
	if defaultPoolOf(o).Exists() {
		return kind.One("false"), nil
	}
	return kind.One("true"), nil
}

func deleteDefaultPool(o kind.Observed) kind.Call {
	return kind.Disruptive(poolIn(o, defaultPoolName).Call("delete"))
}

// defaultPoolField makes a key of the cluster apply to its default pool. If that pool is to be removed, the key is used
// only at creation.
func defaultPoolField(key string, reset kind.Reset) kind.Field {
	f := kind.Field{Key: key, Path: "nodePools", Reset: reset.If(managesDefaultPool)}
	f.Read = func(o kind.Observed) (kind.Value, error) {
		if pool := defaultPoolOf(o); pool.Exists() && !o.Value(removeDefaultPool).IsTrue() && !isAutopilot(o) {
			return pool.Live(f.Key), nil
		}
		return kind.Value{}, nil
	}
	f.Same = func(o kind.Observed, live, declared kind.Value) bool {
		pool := defaultPoolOf(o)
		return o.Value(removeDefaultPool).IsTrue() || f.Key == "num-nodes" && o.Value("enable-autoscaling").IsTrue() ||
			pool.Exists() && kind.Change{Field: pool.Kind().Field(f.Key), Live: live, Declared: declared}.Holds(pool)
	}
	f.Update = func(o kind.Observed, c kind.Change) []kind.Call {
		pool := defaultPoolOf(o)
		c.Field = pool.Kind().Field(f.Key)
		return kind.UpdateCalls(pool, kind.Changes{c})
	}
	return f
}

var (
	scalingKeys     = []string{"enable-autoscaling", "min-nodes", "max-nodes"}
	defaultPoolKeys = append([]string{"num-nodes", "machine-type", "disk-size", "service-account"}, scalingKeys...)
)

// scalingField is one of the default pool's keys that one call sets together.
func scalingField(key string, reset kind.Reset) kind.Field {
	f := defaultPoolField(key, reset)
	f.Export = func(o kind.Observed, v kind.Value) kind.Value {
		if o.Live("enable-autoscaling").Text() != "true" || o.Live("max-nodes").Number() == 0 {
			return kind.Value{} // only a node-pool can declare total limits
		}
		return v
	}
	f.Update = func(o kind.Observed, _ kind.Change) []kind.Call {
		if o.Changes().OfKeys(scalingKeys...)[0].Field.Key != key {
			return nil
		}
		flags := []string{"--no-enable-autoscaling"}
		if kind.Expected(o, "enable-autoscaling").IsTrue() {
			flags = kind.ExpectedFlags(o, scalingKeys...)
		}
		return []kind.Call{defaultPoolOf(o).Call("update", flags...)}
	}
	return f
}

// whyDefaultPoolCannotChange says why a key of the cluster may not change its default pool.
func whyDefaultPoolCannotChange(o kind.Observed, key string) string {
	pool := defaultPoolOf(o)
	switch marks := liveLabels(pool); {
	case !pool.Exists():
		return "it has no default pool: remove " + key + ", and declare a node-pool"
	case marks[kind.PoolLabel] != "" && marks[kind.PoolLabel] != o.Stack().Name():
		return fmt.Sprintf("its default pool belongs to the stack %q: change it from there, and remove %s",
			marks[kind.PoolLabel], key)
	case key == removeDefaultPool && marks[kind.PoolLabel] != "" && marks[kind.KeepLabel] == "true":
		return "its default pool is marked to be kept: delete that pool yourself, or remove " + key
	case key == removeDefaultPool && (marks[kind.ClusterLabel] != o.Stack().Name() || marks[kind.PoolLabel] != "") &&
		!kind.Permitted(o, decl.RollNodes):
		return "the stack did not create that pool with the cluster, and it may be in use: " +
			"to delete it and its nodes, " + kind.HowToPermit(decl.RollNodes)
	}
	return ""
}

// checkDefaultPool keeps two nodes from fighting over one pool.
func checkDefaultPool(d kind.Declared) (errs []kind.FieldError) {
	pool := poolIn(d, defaultPoolName)
	if !pool.Options().InRecipe() {
		return nil
	}
	if d.Value(removeDefaultPool).IsTrue() {
		return kind.Invalid(removeDefaultPool, fmt.Sprintf(
			"%s: it would delete %s, which the recipe declares: remove either, or rename that pool",
			removeDefaultPool, pool.Options().ID))
	}
	for _, key := range defaultPoolKeys {
		if d.Has(key) {
			errs = append(errs, kind.Invalid(key, fmt.Sprintf(
				"%s: it is about %s, which the recipe declares: move it there", key, pool.Options().ID))...)
		}
	}
	return errs
}
