package gcp

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"salmon/engine"
	"salmon/internal/decl"
)

const (
	defaultPoolName   = "default-pool"
	removeDefaultPool = "remove-default-node-pool"
)

func poolNames(cluster *situation) (names []string) {
	for _, pool := range cluster.live.Get("nodePools").Array() {
		names = append(names, pool.Get("name").Str)
	}
	return names
}

func poolIn(cluster *node, name string) *node {
	return cluster.stack.childOf(cluster, kindsByName["node-pool"], name)
}

// poolsOf returns the pools that a cluster has.
func poolsOf(cluster *situation) (pools []*situation) {
	for _, name := range poolNames(cluster) {
		if name == "" {
			cluster.fail(unreadable("its pools", errors.New("one has no name")))
		}
		pool := cluster.of(poolIn(cluster.node, name))
		pool.claim = pool.readClaim()
		pools = append(pools, pool)
	}
	return pools
}

// goesWithItsCluster reports whether a pool is one of GKE's that no recipe has taken over.
func goesWithItsCluster(pool *situation) bool {
	return !pool.declared() && poolMadeByGKE(pool) != "" && heldLabels(pool)[poolLabel] == ""
}

func holdsOthersPools(s *situation) objection {
	for _, pool := range poolsOf(s) {
		switch {
		case goesWithItsCluster(pool):
		case !pool.claim.ours:
			return objection{"has-children", fmt.Sprintf(
				"it holds the pool %s, which the stack %q does not own: delete that first, or declare it with may: [adopt]", pool.name, s.stack.name)}
		case pool.claim.kept && !pool.declared():
			return objection{"has-children", fmt.Sprintf("it holds the pool %s, which is marked to be kept: delete that first", pool.name)}
		}
	}
	return objection{}
}

func poolsPermitReplacing(s *situation) objection {
	var names []string
	for _, pool := range slices.DeleteFunc(poolsOf(s), goesWithItsCluster) {
		names = append(names, pool.name)
	}
	return cmp.Or(s.childrenPermit("node-pool", names), comesBackOlder(s, "cluster-version"))
}

func isOthersPool(pool *situation) bool {
	return !goesWithItsCluster(pool) && (!pool.claim.ours || pool.meta.Lifecycle == engine.Observe)
}

// othersPoolIn names a pool of the cluster that the stack may not change, if it has one.
func othersPoolIn(s *situation) string {
	for _, pool := range poolsOf(s) {
		if isOthersPool(pool) {
			return pool.name
		}
	}
	return ""
}

// whyPoolsCannotMove guards the pools, all of which GKE moves with the cluster's zones.
func whyPoolsCannotMove(s *situation, to value) string {
	if pool := othersPoolIn(s); pool != "" {
		return fmt.Sprintf("that would move the pool %s, which the stack does not manage: declare node-locations on your own pools instead", pool)
	}
	for _, pool := range poolsOf(s) {
		if pool.has("node-locations") && pool.text("node-locations") != to.text() && !pool.permitted(decl.RollNodes) {
			return fmt.Sprintf("that would move %s out of its own node-locations and back: give it may: [%s] too", pool.meta.ID, decl.RollNodes)
		}
	}
	return ""
}

func defaultPoolOf(cluster *situation) *situation {
	return cluster.of(poolIn(cluster.node, defaultPoolName))
}

func readDefaultPoolGone(s *situation) (value, error) {
	if defaultPoolOf(s).live.Exists() {
		return one("false"), nil
	}
	return one("true"), nil
}

func deleteDefaultPool(s *situation) engine.Step {
	return disruptive(poolIn(s.node, defaultPoolName).step("delete"))
}

// defaultPoolField makes a cluster's key stand for the same key of its default pool.
// If that pool is to be removed, the key counts only at creation.
func defaultPoolField(f field) field {
	f.path = "nodePools"
	f.read = func(s *situation) (value, error) {
		if pool := defaultPoolOf(s); pool.live.Exists() && !s.isTrue(removeDefaultPool) && !isAutopilot(s) {
			return pool.liveValue(f.key), nil
		}
		return value{}, nil
	}
	f.same = func(s *situation, live, declared value) bool {
		pool := defaultPoolOf(s)
		return s.isTrue(removeDefaultPool) || pool.live.Exists() && change{field: pool.kind.field(f.key), live: live, declared: declared}.holds(pool)
	}
	f.mend = func(s *situation, c change) []engine.Step {
		pool := defaultPoolOf(s)
		c.field = pool.kind.field(f.key)
		return pool.updateSteps(changes{c})
	}
	return f
}

// whyDefaultPoolStays says why a key of the cluster may not change its default pool.
func whyDefaultPoolStays(s *situation, key string) string {
	pool := defaultPoolOf(s)
	switch marks := heldLabels(pool); {
	case !pool.live.Exists():
		return "it has no default pool: remove " + key + ", and declare a node-pool"
	case marks[poolLabel] != "" && marks[poolLabel] != s.stack.name:
		return fmt.Sprintf("its default pool belongs to the stack %q: change it from there, and remove %s", marks[poolLabel], key)
	case key == removeDefaultPool && marks[poolLabel] != "" && marks[keepLabel] == "true":
		return "its default pool is marked to be kept: delete that pool yourself, or remove " + key
	case key == removeDefaultPool && (marks[clusterLabel] != s.stack.name || marks[poolLabel] != "") && !s.permitted(decl.RollNodes):
		return "the stack did not create that pool with the cluster, and it may be in use: to delete it and its nodes, " + howToPermit(decl.RollNodes)
	}
	return ""
}

// checkDefaultPool keeps two nodes from fighting over one pool.
func checkDefaultPool(n *node) (flaws []flaw) {
	pool := poolIn(n, defaultPoolName)
	if !pool.declared() {
		return nil
	}
	if n.isTrue(removeDefaultPool) {
		return []flaw{{removeDefaultPool, fmt.Sprintf("%s: it would delete %s, which the recipe declares: remove either, or rename that pool", removeDefaultPool, pool.meta.ID)}}
	}
	for _, key := range []string{"num-nodes", "machine-type"} {
		if n.has(key) {
			flaws = append(flaws, flaw{key, fmt.Sprintf("%s: it is about %s, which the recipe declares: move it there", key, pool.meta.ID)})
		}
	}
	return flaws
}
