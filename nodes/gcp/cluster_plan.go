package gcp

import (
	"fmt"
	"slices"
	"strings"

	"salmon/engine"
	"salmon/internal/decl"
)

func createCluster(s *situation) []engine.Step {
	steps := []engine.Step{s.createStep(impliedNetworkFlags(s)...)}
	if s.isTrue(removeDefaultPool) {
		steps = append(steps, deleteDefaultPool(s))
	}
	return steps
}

// planCluster decides for a cluster that rests and has its fixed keys.
func planCluster(s *situation, all changes) engine.Plan {
	if s.replaceStandsIn(all) {
		s = s.granted(decl.RollNodes)
	}
	for _, c := range all {
		if why := whyClusterKeeps(s, c); why != "" {
			return s.refuse(all, changes{c}, why)
		}
	}
	plan := s.planUpdates(all)
	for i, step := range plan.Steps {
		if strings.HasPrefix(step.Flags[0], "--update-addons=") && slices.ContainsFunc(all, togglesDNSCache) {
			plan.Steps[i].Disruptive, plan.TakesTurn = true, true
		}
	}
	return plan
}

func togglesDNSCache(c change) bool {
	return c.field.key == "addons" && slices.Contains(c.live.items, dnsCache) != slices.Contains(c.declared.items, dnsCache)
}

// whyClusterKeeps says why a difference is not mended. It is no field's whyNot, since none of these is a reason to replace a cluster.
func whyClusterKeeps(s *situation, c change) string {
	switch c.field.key {
	case "addons":
		if togglesDNSCache(c) && !s.permitted(decl.RollNodes) {
			return "turning " + dnsCache + " on or off re-creates the nodes: " + howToPermit(decl.RollNodes)
		}
		if pool := othersPoolIn(s); togglesDNSCache(c) && pool != "" {
			return "turning " + dnsCache + " on or off would re-create the nodes of the pool " + pool + ", which the stack does not manage: adopt that pool, or declare the add-on as it is"
		}
	case "workload-pool":
		for _, pool := range poolsOf(s) {
			if c.declared.text() == none && pool.liveValue("workload-metadata").text() == gkeMetadata {
				return "the pods of the pool " + pool.name + " get their identity from it: first run up with workload-metadata: GCE_METADATA on that pool"
			}
		}
	case removeDefaultPool, "num-nodes", "machine-type":
		return whyDefaultPoolStays(s, c.field.key)
	case privateNodes:
		return whyPoolsStayAsTheyAre(s, c.declared.text() == "true")
	case "master-authorized-networks":
		if c.declared.text() == anyNetwork && s.expected(privateEndpoint).text() == "true" {
			return endpointNeedsNetworks
		}
	case "node-locations":
		return whyPoolsCannotMove(s, c.declared)
	}
	return ""
}

func upgradeControlPlane(s *situation, c change) (steps []engine.Step) {
	for _, version := range upgradePath(c.live, c.declared) {
		steps = append(steps, s.step("upgrade", "--master", "--cluster-version="+version))
	}
	return steps
}

// lacksSecondaryRange keeps a slip in a range's name from costing the old cluster and giving no new one.
func lacksSecondaryRange(s *situation) objection {
	subnet := s.subnetwork()
	for _, key := range []string{podRange, serviceRange} {
		name := s.text(key)
		if subnet == nil || name == "" || subnet.values["secondary-ranges"].pairs[name] != "" || len(subnet.deferred) > 0 {
			continue
		}
		if found := s.of(subnet); (subnet.declared() || found.live.Exists()) && found.liveValue("secondary-ranges").pairs[name] == "" {
			return objection{"not-found", fmt.Sprintf("%s has no secondary range %q: add it to the subnet, or mend %s", subnet.path, name, key)}
		}
	}
	return objection{}
}
