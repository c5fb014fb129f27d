package gke

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"salmon/internal/decl"
	"salmon/nodes/gcp/internal/kind"
)

const (
	gkeMetadata = "GKE_METADATA"
	surge       = "SURGE"
	blueGreen   = "BLUE_GREEN"
	// shortLived is the strategy that GKE gives flex-start pools.
	shortLived = "SHORT_LIVED"
)

var upgradeStrategy = kind.Enum(map[string]string{"ROLLING": surge, "QUEUED_PROVISIONING": shortLived}, surge,
	blueGreen, shortLived)

func (nodePool) Create(o kind.Observed) kind.Decision {
	flags := upgradeFlags(o)
	// gcloud takes both or neither.
	if o.Has("shielded-secure-boot") || o.Has("shielded-integrity-monitoring") {
		flags = append(flags, kind.SwitchFlag("--shielded-secure-boot", o.IsTrue("shielded-secure-boot")),
			kind.SwitchFlag("--shielded-integrity-monitoring",
				cmp.Or(o.Text("shielded-integrity-monitoring"), "true") == "true"))
	}
	return kind.Do(o.CreateCall("create", flags...)).Unless(poolDoesNotFit(o))
}

// Update decides for a pool that rests and has its fixed keys.
func (p nodePool) Update(o kind.Observed, all kind.Changes) kind.Decision {
	if kind.ReplaceStandsIn(o, all) {
		o = o.With(decl.RollNodes)
	}
	if all.Has("upgrade-strategy") && o.Text("upgrade-strategy") == shortLived {
		return kind.Refuse(all, all.OfKeys("upgrade-strategy"),
			"only GKE sets that, on a flex-start pool: declare the live value")
	}
	for _, c := range all {
		if why := whyClusterForbids(o, c.Field.Key); why != "" {
			return kind.Refuse(all, kind.Changes{c}, why)
		}
	}
	return p.Default.Update(o, all)
}

func (p nodePool) Delete(o kind.Observed, purpose kind.Purpose) kind.Decision {
	if purpose == kind.ForReplace {
		return p.Default.Delete(o, purpose).Unless(comesBackOlder(o, "node-version"))
	}
	return p.Default.Delete(o, purpose)
}

func poolDoesNotFit(o kind.Observed) kind.Objection {
	const reason = "cluster-forbids"
	if isAutopilot(o.Of(o.Parent())) {
		return kind.Objection{Reason: reason,
			Message: "its cluster is an Autopilot one, whose pools are GKE's alone: remove this node"}
	}
	for _, key := range []string{"node-version", "workload-metadata", "enable-autoupgrade", "enable-autorepair"} {
		if why := whyClusterForbids(o, key); why != "" {
			return kind.Objection{Reason: reason, Message: fmt.Sprintf("%s is declared %s; %s", key, o.Text(key), why)}
		}
	}
	return kind.Objection{}
}

// whyClusterForbids says why GKE would refuse a declared key,
// given the cluster as it will be when the pool's turn comes.
func whyClusterForbids(o kind.Observed, key string) string {
	cluster := o.Of(o.Parent())
	if !cluster.Exists() && !cluster.InRecipe() {
		return ""
	}
	switch {
	case key == "node-version" && o.Has(key) && cluster.Exists():
		floor, master, planned := versionOf(o.Value(key)), cluster.Live("cluster-version"),
			versionOf(cluster.Value("cluster-version"))
		if !versionOf(master).atLeast(floor) && !planned.atLeast(floor) {
			return fmt.Sprintf("nodes cannot be ahead of the control plane, which is at %s: "+
				"raise the cluster's cluster-version first", master.Text())
		}
	case key == "workload-metadata" && o.Text(key) == gkeMetadata:
		if cmp.Or(kind.Expected(cluster, "workload-pool").Text(), kind.None) == kind.None {
			return fmt.Sprintf("that needs Workload Identity: give the cluster workload-pool: %s.svc.id.goog",
				o.Project())
		}
	case (key == "enable-autoupgrade" || key == "enable-autorepair") && o.Text(key) == "false":
		if kind.Expected(cluster, "release-channel").Text() != noChannel {
			return "GKE upgrades and repairs every pool of a cluster on a release channel: " +
				"give the cluster release-channel: None"
		}
	}
	return ""
}

// clusterStep applies one of the verbs that gcloud has under clusters to a pool.
func clusterStep(pool kind.Observed, verb string, flags ...string) kind.Call {
	return pool.Parent().Call(verb, append([]string{"--node-pool=" + pool.Name()}, flags...)...)
}

// versionFor resolves a floor such as 1.33 to the control plane's version if that is one of it.
// GKE would take the newest 1.33, and refuse it for being ahead.
func versionFor(o kind.Observed, floor kind.Value) string {
	if cluster := o.Of(o.Parent()); cluster.Exists() {
		master := cluster.Live("cluster-version")
		// One that is about to be upgraded says nothing yet.
		if meetsFloor(cluster, master, cluster.Value("cluster-version")) && versionOf(master).within(versionOf(floor)) {
			return master.Text()
		}
	}
	return floor.Text()
}

func firstVersionFlags(o kind.Observed, floor kind.Value) []string {
	if len(versionOf(floor)) == 0 {
		return nil // the default is the control plane's version, and no later one is possible
	}
	return []string{"--node-version=" + versionFor(o, floor)}
}

// upgradePool mends node-version and image-type in one roll. It always names a version,
// or gcloud would take the control plane's.
func upgradePool(o kind.Observed, c kind.Change) []kind.Call {
	live, floor := o.Live("node-version"), o.Value("node-version")
	version := live.Text()
	if !meetsFloor(o, live, floor) {
		if c.Field.Key == "image-type" {
			return nil // the step of node-version has it
		}
		version = versionFor(o, floor)
	}
	flags := []string{"--cluster-version=" + version}
	if image := o.Text("image-type"); image != "" && image != o.Live("image-type").Text() {
		flags = append(flags, "--image-type="+image)
	}
	return []kind.Call{clusterStep(o, "upgrade", flags...)}
}

// upgradeField is one of the keys that say how a roll goes.
func upgradeField(key, path string, t kind.Type, absent string, reset kind.Reset, doc string) kind.Field {
	return kind.Field{
		Key: key, Path: "upgradeSettings." + path, Type: t, Change: kind.Live, Group: "upgrades", Absent: absent,
		Doc: doc, Reset: reset, CreateFlags: kind.NoFlags,
		UpdateFlags: func(o kind.Observed, _ kind.Change) []string { return upgradeFlags(o) },
		Export: func(o kind.Observed, v kind.Value) kind.Value {
			if key != "upgrade-strategy" && o.Live("upgrade-strategy").Text() != surge {
				return kind.Value{}
			}
			return v
		},
	}
}

// upgradeFlags gives both numbers of a surge, since gcloud takes neither alone.
func upgradeFlags(o kind.Observed) (flags []string) {
	switch o.Text("upgrade-strategy") {
	case blueGreen:
		return []string{"--enable-blue-green-upgrade"}
	case surge:
		flags = []string{"--enable-surge-upgrade"}
	default:
		if !o.Has("max-surge-upgrade") && !o.Has("max-unavailable-upgrade") {
			return nil
		}
	}
	extra, unavailable := kind.Expected(o, "max-surge-upgrade"), kind.Expected(o, "max-unavailable-upgrade").Number()
	if extra.Empty() || extra.Number()+unavailable == 0 {
		extra = kind.One("1") // GKE's default, and a roll cannot go with neither
	}
	return append(flags, "--max-surge-upgrade="+extra.Text(), "--max-unavailable-upgrade="+strconv.Itoa(unavailable))
}

func checkUpgradeSettings(d kind.Declared) []kind.Flaw {
	keys := []string{"max-surge-upgrade", "max-unavailable-upgrade"}
	if i := slices.IndexFunc(keys, d.Has); i >= 0 && d.Text("upgrade-strategy") == blueGreen {
		return []kind.Flaw{{Key: keys[i],
			Message: keys[i] + " is for the strategy SURGE: remove it, or change upgrade-strategy"}}
	}
	if d.Text(keys[0]) == "0" && (!d.Has(keys[1]) || d.Text(keys[1]) == "0") {
		return []kind.Flaw{{Key: keys[0],
			Message: "with no extra node, a roll must take one away: declare max-unavailable-upgrade: 1 or more"}}
	}
	return nil
}
