package gke

import (
	"slices"

	"salmon/nodes/gcp/internal/keys"
	"salmon/nodes/gcp/internal/kind"
)

const autopilot = "autopilot"

var moreClusterFields = []kind.Field{
	{Key: autopilot, Path: "autopilot.enabled", Type: kind.Boolean, Change: kind.Fixed, Absent: "false",
		CreateFlags: kind.NoFlags,
		Doc: "Leaves the nodes to GKE. Such a cluster is regional, " +
			"and takes no pools and no keys about nodes, add-ons or maintenance."},
	{Key: "service-account", Path: "nodePools", Type: keys.AccountOr(keys.DefaultAccount), Change: kind.Fixed,
		Read: readNodeAccount, Same: sameNodeAccount, CreateFlags: keys.UnlessDefaultAccount,
		Export: keys.ExportAccount,
		Reset:  kind.ResetTo(keys.DefaultAccount).If(speaksForDefaultPool),
		Doc:    "The account that the default pool's nodes, or Autopilot's, run as."},
	defaultPoolField(kind.Field{Key: "disk-size", Type: kind.Gigabytes, Change: kind.Rolling,
		Reset: kind.ResetTo(defaultPoolDiskSize),
		Doc:   "The size of the default pool's boot disks."}),
	{Key: "enable-shielded-nodes", Path: "shieldedNodes", Type: kind.Boolean, Change: kind.Rolling,
		Group: "shielded", Absent: "true", Read: kind.TrueAt("shieldedNodes.enabled"),
		Doc: "Has nodes prove who they are. A change re-creates those of every pool."},
}

func isAutopilot(cluster kind.Observed) bool { return cluster.Get("autopilot.enabled").Bool() }

func readNodeAccount(o kind.Observed) (kind.Value, error) {
	if account := o.Get("autoscaling.autoprovisioningNodePoolDefaults.serviceAccount").Str; isAutopilot(o) &&
		account != "" {
		return kind.One(account), nil
	}
	if pool := defaultPoolOf(o); pool.Exists() {
		return pool.Live("service-account"), nil
	}
	return kind.Value{}, nil
}

// sameNodeAccount never has a cluster replaced for a pool that is gone, or is to go.
func sameNodeAccount(o kind.Observed, live, declared kind.Value) bool {
	return live.Empty() || o.IsTrue(removeDefaultPool) || keys.SameAccount(o, live, declared)
}

// standardKeys are those for which create-auto has no flag.
var standardKeys = slices.Concat(recurringWindowKeys, scalingKeys, []string{
	"addons", "workload-pool", "node-locations", "maintenance-window", removeDefaultPool, "num-nodes", "machine-type",
	"disk-size",
	"enable-ip-alias", "enable-dataplane-v2", "enable-shielded-nodes",
})

// underAutopilot keeps those keys out of its create call, and out of what import writes of it.
func underAutopilot(fields []kind.Field) []kind.Field {
	for i, f := range fields {
		if !slices.Contains(standardKeys, f.Key) {
			continue
		}
		fields[i].Export = func(o kind.Observed, v kind.Value) kind.Value {
			if isAutopilot(o) {
				return kind.Value{}
			} else if f.Export != nil {
				return f.Export(o, v)
			}
			return v
		}
		if f.Reset != nil && !f.IsNotReset() {
			fields[i].Reset = f.Reset.If(isStandard)
		}
		if f.Initial == "" {
			continue
		}
		fields[i].CreateFlags = func(o kind.Observed, v kind.Value) []string {
			if o.IsTrue(autopilot) {
				return nil
			}
			return f.Flags(o, v)
		}
	}
	return fields
}

func checkAutopilot(d kind.Declared) (flaws []kind.Flaw) {
	if !d.IsTrue(autopilot) {
		return nil
	}
	fail := func(key, message string) { flaws = append(flaws, kind.Flaw{Key: key, Message: key + ": " + message}) }
	for _, key := range standardKeys {
		if d.Has(key) && (key != "enable-autoscaling" || autoscalingKeyOf(d) == "") {
			fail(key, "gcloud cannot create an Autopilot cluster with that: remove it")
		}
	}
	if d.Place().Zone != "" {
		fail(autopilot, "such a cluster is regional: write location: "+d.Place().Region)
	}
	if d.Text("release-channel") == noChannel {
		fail("release-channel", "an Autopilot cluster is always on one: write regular")
	}
	return flaws
}

func checkNotInAutopilot(pool kind.Declared) []kind.Flaw {
	if pool.Parent().IsTrue(autopilot) {
		return []kind.Flaw{{Key: "cluster",
			Message: "cluster: it is an Autopilot one, whose pools are GKE's alone: remove this node"}}
	}
	return nil
}
