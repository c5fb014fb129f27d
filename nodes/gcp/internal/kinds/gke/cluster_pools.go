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

// poolsOf returns the pools that a cluster has.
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

// goesWithItsCluster reports whether a pool is one of GKE's that no recipe has taken over.
func goesWithItsCluster(pool kind.Observed) bool {
	return !pool.InRecipe() && isMadeByGKE(pool) && heldLabels(pool)[kind.PoolLabel] == ""
}

func holdsOthersPools(o kind.Observed) kind.Objection {
	for _, pool := range poolsOf(o) {
		switch {
		case goesWithItsCluster(pool):
		case !pool.Claim().Ours:
			return kind.Objection{Reason: "has-children", Message: fmt.Sprintf(
				"it holds the pool %s, which the stack %q does not own: delete that first, or declare it with may: "+
					"[adopt]", pool.Name(), o.OwnClaim().Owner)}
		case pool.Claim().Kept && !pool.InRecipe():
			return kind.Objection{Reason: "has-children",
				Message: fmt.Sprintf("it holds the pool %s, which is marked to be kept: delete that first",
					pool.Name())}
		}
	}
	return kind.Objection{}
}

// holdsFormerNodes objects to a pool that GKE made, which would go unasked, once a recipe has marked it as its own.
func holdsFormerNodes(o kind.Observed) kind.Objection {
	for _, pool := range poolsOf(o) {
		if !pool.InRecipe() && isMadeByGKE(pool) && !goesWithItsCluster(pool) {
			return kind.Objection{Reason: "has-children", Message: fmt.Sprintf(
				"its node-pool %s would go with it: declare that with may: [replace] and no lifecycle, "+
					"or delete it first", pool.Name())}
		}
	}
	return kind.Objection{}
}

func isOthersPool(pool kind.Observed) bool {
	return !goesWithItsCluster(pool) && (!pool.Claim().Ours || pool.Lifecycle() == engine.Observe)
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
		if pool.Has("node-locations") && pool.Text("node-locations") != to.Text() && !pool.Permitted(decl.RollNodes) {
			return fmt.Sprintf("that would move %s out of its own node-locations and back: give it may: [%s] too",
				pool.ID(), decl.RollNodes)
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

// defaultPoolField makes a cluster's key stand for the same key of its default pool.
// If that pool is to be removed, the key counts only at creation.
func defaultPoolField(f kind.Field) kind.Field {
	f.Path, f.Reset = "nodePools", f.Reset.If(speaksForDefaultPool)
	f.Read = func(o kind.Observed) (kind.Value, error) {
		if pool := defaultPoolOf(o); pool.Exists() && !o.IsTrue(removeDefaultPool) && !isAutopilot(o) {
			return pool.Live(f.Key), nil
		}
		return kind.Value{}, nil
	}
	f.Same = func(o kind.Observed, live, declared kind.Value) bool {
		pool := defaultPoolOf(o)
		return o.IsTrue(removeDefaultPool) || f.Key == "num-nodes" && o.IsTrue("enable-autoscaling") ||
			pool.Exists() && kind.Change{Field: pool.Kind().Field(f.Key), Live: live, Declared: declared}.Holds(pool)
	}
	f.Mend = func(o kind.Observed, c kind.Change) []kind.Call {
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
func scalingField(key string, t kind.Type, absent string, reset kind.Reset, doc string) kind.Field {
	f := defaultPoolField(kind.Field{Key: key, Type: t, Change: kind.Live, Absent: absent, Added: true,
		Reset: reset, Doc: doc})
	f.Export = func(o kind.Observed, v kind.Value) kind.Value {
		if o.Live("enable-autoscaling").Text() != "true" || o.Live("max-nodes").Number() == 0 {
			return kind.Value{} // limits on the total are for a node-pool to say
		}
		return v
	}
	f.Mend = func(o kind.Observed, c kind.Change) []kind.Call {
		if o.Changes().OfKeys(scalingKeys...)[0].Field.Key != key {
			return nil
		}
		flags := []string{"--no-enable-autoscaling"}
		if kind.Expected(o, "enable-autoscaling").Text() == "true" {
			flags = kind.Restated(scalingKeys...)(o, c)
		}
		return []kind.Call{defaultPoolOf(o).Call("update", flags...)}
	}
	return f
}

// whyDefaultPoolStays says why a key of the cluster may not change its default pool.
func whyDefaultPoolStays(o kind.Observed, key string) string {
	pool := defaultPoolOf(o)
	switch marks := heldLabels(pool); {
	case !pool.Exists():
		return "it has no default pool: remove " + key + ", and declare a node-pool"
	case marks[kind.PoolLabel] != "" && marks[kind.PoolLabel] != o.OwnClaim().Owner:
		return fmt.Sprintf("its default pool belongs to the stack %q: change it from there, and remove %s",
			marks[kind.PoolLabel], key)
	case key == removeDefaultPool && marks[kind.PoolLabel] != "" && marks[kind.KeepLabel] == "true":
		return "its default pool is marked to be kept: delete that pool yourself, or remove " + key
	case key == removeDefaultPool && (marks[kind.ClusterLabel] != o.OwnClaim().Owner || marks[kind.PoolLabel] != "") &&
		!o.Permitted(decl.RollNodes):
		return "the stack did not create that pool with the cluster, and it may be in use: " +
			"to delete it and its nodes, " + kind.HowToPermit(decl.RollNodes)
	}
	return ""
}

// checkDefaultPool keeps two nodes from fighting over one pool.
func checkDefaultPool(d kind.Declared) (flaws []kind.Flaw) {
	pool := poolIn(d, defaultPoolName)
	if !pool.InRecipe() {
		return nil
	}
	if d.IsTrue(removeDefaultPool) {
		return []kind.Flaw{{Key: removeDefaultPool,
			Message: fmt.Sprintf(
				"%s: it would delete %s, which the recipe declares: remove either, or rename that pool",
				removeDefaultPool, pool.ID())}}
	}
	for _, key := range defaultPoolKeys {
		if d.Has(key) {
			flaws = append(flaws,
				kind.Flaw{Key: key,
					Message: fmt.Sprintf("%s: it is about %s, which the recipe declares: move it there", key,
						pool.ID())})
		}
	}
	return flaws
}
