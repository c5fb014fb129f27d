package gke

import (
	"cmp"
	"fmt"
	"slices"

	"salmon/internal/decl"
	"salmon/nodes/gcp/internal/keys"
	"salmon/nodes/gcp/internal/kind"
)

func (cluster) Create(o kind.Observed) kind.Decision {
	verb := "create"
	if o.IsTrue(autopilot) {
		verb = "create-auto"
	}
	calls := []kind.Call{o.CreateCall(verb, keys.ImpliedNetworkFlags(o)...)}
	if o.IsTrue(removeDefaultPool) {
		calls = append(calls, deleteDefaultPool(o))
	}
	return kind.Do(calls...).Unless(lacksSecondaryRange(o))
}

// Update decides for a cluster that rests and has its fixed keys.
func (b cluster) Update(o kind.Observed, all kind.Changes) kind.Decision {
	if kind.ReplaceStandsIn(o, all) {
		o = o.With(decl.RollNodes)
	}
	for _, c := range all {
		if why := whyClusterKeeps(o, c); why != "" {
			return kind.Refuse(all, kind.Changes{c}, why)
		}
	}
	decision := b.Default.Update(o, all)
	decision.TakesTurn = decision.TakesTurn || slices.ContainsFunc(all, togglesDNSCache)
	return decision
}

func (b cluster) Delete(o kind.Observed, purpose kind.Purpose) kind.Decision {
	decision := b.Default.Delete(o, purpose).Unless(holdsOthersPools(o))
	if purpose == kind.ForReplace {
		return decision.Unless(holdsFormerNodes(o), comesBackOlder(o, "cluster-version"))
	}
	return decision
}

func mendAddons(o kind.Observed, c kind.Change) []kind.Call {
	call := o.Call("update", updateAddonFlags(o, c)...)
	call.Disruptive = togglesDNSCache(c)
	return []kind.Call{call}
}

func togglesDNSCache(c kind.Change) bool {
	return c.Field.Key == "addons" &&
		slices.Contains(c.Live.Items, dnsCache) != slices.Contains(c.Declared.Items, dnsCache)
}

// whyClusterKeeps says why a difference is not mended. It is no field's whyNot,
// since none of these is a reason to replace a cluster.
func whyClusterKeeps(o kind.Observed, c kind.Change) string {
	switch c.Field.Key {
	case "addons":
		if togglesDNSCache(c) && !o.Permitted(decl.RollNodes) {
			return "turning " + dnsCache + " on or off re-creates the nodes: " + kind.HowToPermit(decl.RollNodes)
		}
		if pool := othersPoolIn(o); togglesDNSCache(c) && pool != "" {
			return "turning " + dnsCache + " on or off would re-create the nodes of the pool " + pool +
				", which the stack does not manage: adopt that pool, or declare the add-on as it is"
		}
	case "workload-pool":
		for _, pool := range poolsOf(o) {
			if c.Declared.Text() == kind.None && pool.Live("workload-metadata").Text() == gkeMetadata {
				return "the pods of the pool " + pool.Name() +
					" get their identity from it: first run up with workload-metadata: GCE_METADATA on that pool"
			}
		}
	case "release-channel":
		for _, pool := range poolsOf(o) {
			if c.Live.Text() == noChannel && !isKeptUpToDate(pool) {
				return "GKE upgrades and repairs every pool of a cluster on a channel: first run up with " +
					"release-channel: None, and with enable-autoupgrade and enable-autorepair on the pool " + pool.Name()
			}
		}
	case "enable-shielded-nodes":
		if pool := othersPoolIn(o); pool != "" {
			return "that would re-create the nodes of the pool " + pool +
				", which the stack does not manage: adopt that pool"
		}
	case removeDefaultPool, "num-nodes", "machine-type", "disk-size", "enable-autoscaling", "min-nodes", "max-nodes":
		return whyDefaultPoolStays(o, c.Field.Key)
	case privateNodes:
		return whyPoolsStayAsTheyAre(o, c.Declared.Text() == "true")
	case "master-authorized-networks":
		if c.Declared.Text() == anyNetwork && kind.Expected(o, privateEndpoint).Text() == "true" {
			return endpointNeedsNetworks
		}
	case "node-locations":
		return whyPoolsCannotMove(o, c.Declared)
	}
	return ""
}

func upgradeControlPlane(o kind.Observed, c kind.Change) (calls []kind.Call) {
	for _, version := range upgradePath(c.Live, c.Declared) {
		calls = append(calls, o.Call("upgrade", "--master", "--cluster-version="+version))
	}
	return calls
}

// lacksSecondaryRange keeps a slip in a range's name from costing the old cluster and giving no new one.
func lacksSecondaryRange(o kind.Observed) kind.Objection {
	subnet := keys.Subnetwork(o)
	if !o.Has("subnetwork") && !o.Waits("network") {
		// GKE takes the automatic subnet, which has its network's name.
		subnet = o.Stack().At("subnet", o.Place().Within(kind.Regional),
			kind.BaseName(cmp.Or(o.Text("network"), "default")))
	}
	for _, key := range []string{podRange, serviceRange} {
		name := o.Text(key)
		if subnet == nil || name == "" || subnet.Value("secondary-ranges").Pairs[name] != "" ||
			subnet.Waits("secondary-ranges") {
			continue
		}
		if found := o.Of(subnet); (subnet.InRecipe() || found.Exists()) &&
			found.Live("secondary-ranges").Pairs[name] == "" {
			return kind.Objection{Reason: "not-found",
				Message: fmt.Sprintf("%s has no secondary range %q: add it to the subnet, or mend %s", subnet.Path(),
					name, key)}
		}
	}
	return kind.Objection{}
}
