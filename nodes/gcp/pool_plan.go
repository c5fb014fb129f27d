package gcp

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"salmon/engine"
	"salmon/internal/decl"
)

const (
	gkeMetadata = "GKE_METADATA"
	surge       = "SURGE"
	blueGreen   = "BLUE_GREEN"
	// shortLived is the strategy that GKE gives flex-start pools.
	shortLived = "SHORT_LIVED"
)

var upgradeStrategy = enum(map[string]string{"ROLLING": surge, "QUEUED_PROVISIONING": shortLived}, surge, blueGreen, shortLived)

// planPool decides for a pool that rests and has its fixed keys.
func planPool(s *situation, all changes) engine.Plan {
	if s.replaceStandsIn(all) {
		s = s.granted(decl.RollNodes)
	}
	if all.has("upgrade-strategy") && s.text("upgrade-strategy") == shortLived {
		return s.refuse(all, all.ofKeys("upgrade-strategy"), "only GKE sets that, on a flex-start pool: declare the live value")
	}
	for _, c := range all {
		if why := whyClusterForbids(s, c.field.key); why != "" {
			return s.refuse(all, changes{c}, why)
		}
	}
	return s.planUpdates(all)
}

func poolDoesNotFit(s *situation) objection {
	const reason = "cluster-forbids"
	if isAutopilot(s.of(s.parent)) {
		return objection{reason, "its cluster is an Autopilot one, whose pools are GKE's alone: remove this node"}
	}
	for _, key := range []string{"node-version", "workload-metadata", "enable-autoupgrade", "enable-autorepair"} {
		if why := whyClusterForbids(s, key); why != "" {
			return objection{reason, fmt.Sprintf("%s is declared %s; %s", key, s.text(key), why)}
		}
	}
	return objection{}
}

// whyClusterForbids says why GKE would refuse a declared key, given the cluster as it will be when the pool's turn comes.
func whyClusterForbids(s *situation, key string) string {
	cluster := s.of(s.parent)
	if !cluster.live.Exists() && !cluster.declared() {
		return ""
	}
	switch {
	case key == "node-version" && s.has(key) && cluster.live.Exists():
		floor, master, planned := versionOf(s.values[key]), cluster.liveValue("cluster-version"), versionOf(cluster.values["cluster-version"])
		if !versionOf(master).atLeast(floor) && !planned.atLeast(floor) {
			return fmt.Sprintf("nodes cannot be ahead of the control plane, which is at %s: raise the cluster's cluster-version first", master.text())
		}
	case key == "workload-metadata" && s.text(key) == gkeMetadata:
		if cmp.Or(cluster.expected("workload-pool").text(), none) == none {
			return fmt.Sprintf("that needs Workload Identity: give the cluster workload-pool: %s.svc.id.goog", s.project)
		}
	case (key == "enable-autoupgrade" || key == "enable-autorepair") && s.text(key) == "false":
		if cluster.expected("release-channel").text() != noChannel {
			return "GKE upgrades and repairs every pool of a cluster on a release channel: give the cluster release-channel: None"
		}
	}
	return ""
}

// clusterStep applies one of the verbs that gcloud has under clusters to a pool.
func clusterStep(pool *situation, verb string, flags ...string) engine.Step {
	return pool.parent.step(verb, append([]string{"--node-pool=" + pool.name}, flags...)...)
}

// versionFor resolves a floor such as 1.33 to the control plane's version if that is one of it.
// GKE would take the newest 1.33, and refuse it for being ahead.
func versionFor(s *situation, floor value) string {
	if cluster := s.of(s.parent); cluster.live.Exists() {
		if master := cluster.liveValue("cluster-version"); versionOf(master).within(versionOf(floor)) {
			return master.text()
		}
	}
	return floor.text()
}

func firstVersionFlags(s *situation, floor value) []string {
	if len(versionOf(floor)) == 0 {
		return nil // the default is the control plane's version, and no later one is possible
	}
	return []string{"--node-version=" + versionFor(s, floor)}
}

// upgradePool mends node-version and image-type in one roll. It always names a version, or gcloud would take the control plane's.
func upgradePool(s *situation, c change) []engine.Step {
	live, floor := s.liveValue("node-version"), s.values["node-version"]
	version := live.text()
	if !meetsFloor(s, live, floor) {
		if c.field.key == "image-type" {
			return nil // the step of node-version has it
		}
		version = versionFor(s, floor)
	}
	flags := []string{"--cluster-version=" + version}
	if image := s.text("image-type"); image != "" && image != s.liveValue("image-type").text() {
		flags = append(flags, "--image-type="+image)
	}
	return []engine.Step{clusterStep(s, "upgrade", flags...)}
}

// upgradeField is one of the keys that say how a roll goes.
func upgradeField(key, path string, t valueType, absent, doc string) field {
	return field{
		key: key, path: "upgradeSettings." + path, value: t, change: live, call: "upgrades", absent: absent, doc: doc, createFlags: noFlags,
		updateFlags: func(s *situation, _ change) []string { return upgradeFlags(s) },
		export: func(s *situation, v value) value {
			if key != "upgrade-strategy" && s.liveValue("upgrade-strategy").text() != surge {
				return value{}
			}
			return v
		},
	}
}

// upgradeFlags gives both numbers of a surge, since gcloud takes neither alone.
func upgradeFlags(s *situation) (flags []string) {
	switch s.text("upgrade-strategy") {
	case blueGreen:
		return []string{"--enable-blue-green-upgrade"}
	case surge:
		flags = []string{"--enable-surge-upgrade"}
	default:
		if !s.has("max-surge-upgrade") && !s.has("max-unavailable-upgrade") {
			return nil
		}
	}
	extra, unavailable := s.expected("max-surge-upgrade"), s.expected("max-unavailable-upgrade").number()
	if extra.empty() || extra.number()+unavailable == 0 {
		extra = one("1") // GKE's default, and a roll cannot go with neither
	}
	return append(flags, "--max-surge-upgrade="+extra.text(), "--max-unavailable-upgrade="+strconv.Itoa(unavailable))
}

func checkUpgradeSettings(n *node) []flaw {
	keys := []string{"max-surge-upgrade", "max-unavailable-upgrade"}
	if i := slices.IndexFunc(keys, n.has); i >= 0 && n.text("upgrade-strategy") == blueGreen {
		return []flaw{{keys[i], keys[i] + " is for the strategy SURGE: remove it, or change upgrade-strategy"}}
	}
	if n.text(keys[0]) == "0" && (!n.has(keys[1]) || n.text(keys[1]) == "0") {
		return []flaw{{keys[0], "with no extra node, a roll must take one away: declare max-unavailable-upgrade: 1 or more"}}
	}
	return nil
}
