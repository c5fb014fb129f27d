package compute

import (
	"salmon/nodes/gcp/internal/keys"
	"salmon/nodes/gcp/internal/kind"
)

// Inherits implements [kind.Heir].
func (instance) Inherits(o kind.Observed) bool {
	return !o.LeavesOut("source-machine-image", "source-instance-template")
}

// hasPlainInterface reports whether the keys of the first interface are the ones that describe it.
func hasPlainInterface(o kind.Observed) bool {
	return o.LeavesOut("network-interface") && !hasSeveralInterfaces(o)
}

// resetSubnet gives the subnet that an auto-mode network has made. That moves the instance to its network too.
func resetSubnet(o kind.Observed) (kind.Value, bool) {
	network := keys.DefaultNetwork(o)
	if !o.LeavesOut("network") {
		network = kind.RefersTo(o, "network")
	}
	if network == nil || !hasPlainInterface(o) {
		return kind.Value{}, false
	}
	subnet := o.Stack().At("subnet", kind.Place{Project: network.Project(), Region: o.Place().Region}, network.Name())
	if kind.SameItem(o.Live("subnet").Text(), subnet.Path()) {
		return kind.Value{}, false
	}
	// With no such subnet, GCP has chosen another, or would create no such instance.
	return kind.One(subnet.Path()), o.Of(subnet).Exists() || !kind.SameItem(o.Live("network").Text(), network.Path())
}

// resetAddress leaves an ephemeral IP that an address of the recipe has since reserved.
func resetAddress(o kind.Observed) (kind.Value, bool) {
	if !hasPlainInterface(o) {
		return kind.Value{}, false
	}
	held := exportExternalIP(o, o.Live("address"))
	reserved := o.Stack().Of("address", held.Text())
	return kind.One(ephemeral), !held.Empty() && (reserved == nil || !reserved.Has("address"))
}

// resetAccount follows gcloud, which attaches no account if it is told that there are no scopes.
func resetAccount(o kind.Observed) (kind.Value, bool) {
	if o.Has("scopes") && o.Value("scopes").Empty() {
		return kind.One(kind.None), !o.Waits("scopes")
	}
	return kind.One(keys.DefaultAccount), true
}

func resetScopes(o kind.Observed) (kind.Value, bool) {
	return keys.Scopes.Collect([]string{"default"}), kind.Expected(o, "service-account").Text() != kind.None
}

func isNotPreemptible(o kind.Observed) bool { return !o.IsTrue("preemptible") }

// isOnDemand is false for the models that come with a scheduling of their own.
func isOnDemand(o kind.Observed) bool {
	return kind.Expected(o, "provisioning-model").Text() == standard && isNotPreemptible(o) && !staysPreemptible(o)
}

func canMigrate(o kind.Observed) bool {
	return !cannotMigrate(o) && o.Live("accelerator").Empty() && !o.Get("confidentialInstanceConfig").IsObject()
}
