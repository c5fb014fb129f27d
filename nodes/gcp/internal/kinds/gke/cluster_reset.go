package gke

import (
	"slices"

	"salmon/nodes/gcp/internal/kind"
)

// defaultPoolDiskSize is GKE's own default. salmon gives the pools that it creates less.
const defaultPoolDiskSize = "100"

func isStandard(cluster kind.Observed) bool { return !isAutopilot(cluster) }

// speaksForDefaultPool is false if a node of its own declares that pool.
func speaksForDefaultPool(o kind.Observed) bool { return !poolIn(o, defaultPoolName).InRecipe() }

func hasFixedSize(o kind.Observed) bool {
	return kind.Expected(o, "enable-autoscaling").Text() != "true"
}

func hasOwnLimits(o kind.Observed) bool { return o.Has("max-nodes") }

var resetMonitoring = kind.ResetTo("SYSTEM", "STORAGE", "HPA", "POD", "DAEMONSET", "DEPLOYMENT", "STATEFULSET",
	"CADVISOR", "KUBELET", "DCGM", "JOBSET").If(isStandard)

// resetAddons leaves the DNS cache, whose default depends on the version, the agent that takes backups,
// and the add-on without which network policies would end.
func resetAddons(o kind.Observed) (kind.Value, bool) {
	var on []string
	for _, a := range addons {
		stays := a.name == dnsCache || a.name == "BackupRestore" ||
			a.name == "NetworkPolicy" && o.Get("networkPolicy.enabled").Bool()
		if a.onIfAbsent || stays && slices.Contains(o.Live("addons").Items, a.name) {
			on = append(on, a.name)
		}
	}
	return kind.Set(on...), true
}

// resetAuthorizedNetworks keeps the restriction that a private endpoint needs. One stays if its nodes are public,
// since no recipe could declare it.
func resetAuthorizedNetworks(o kind.Observed) (kind.Value, bool) {
	stays := !o.LeavesOut(privateEndpoint) || o.Live(privateNodes).Text() != "true"
	if stays && kind.Expected(o, privateEndpoint).Text() != "false" {
		return kind.Value{}, true
	}
	return kind.One(anyNetwork), true
}

// resetClusterZones leaves a regional cluster, for which GKE picks the zones.
func resetClusterZones(o kind.Observed) (kind.Value, bool) {
	return kind.One(o.Place().Zone), o.Place().Zone != "" && !o.Live("node-locations").Empty()
}
