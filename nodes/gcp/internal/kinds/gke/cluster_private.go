package gke

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"salmon/nodes/gcp/internal/kind"
)

const (
	privateNodes    = "enable-private-nodes"
	privateEndpoint = "enable-private-endpoint"

	endpointNeedsNetworks = "a private endpoint needs authorized networks: list them, " +
		"or declare enable-private-endpoint: false"
)

// switchAt reads the first of the paths that is there. GKE's newer fields outrank the older ones,
// which updates may leave.
func switchAt(o kind.Observed, paths ...string) (on, found bool) {
	for _, path := range paths {
		if o.Get(path).Exists() {
			v, err := kind.TrueAt(path)(o)
			if err != nil {
				o.Fail(kind.Unreadable(path, err))
			}
			return v.Text() == "true", true
		}
	}
	return false, false
}

func newPoolsArePrivate(cluster kind.Observed) bool {
	on, _ := switchAt(cluster, "networkConfig.defaultEnablePrivateNodes", "privateClusterConfig.enablePrivateNodes")
	return on
}

// poolsThatAreNot returns the pools whose nodes are public if private is wanted, or the reverse.
// It leaves out those that are GKE's alone, that are about to go, or that the recipe creates otherwise.
func poolsThatAreNot(cluster kind.Observed, private bool) []kind.Observed {
	if isAutopilot(cluster) {
		return nil
	}
	return slices.DeleteFunc(poolsOf(cluster), func(pool kind.Observed) bool {
		on, found := switchAt(pool, "networkConfig.enablePrivateNodes")
		if !found {
			on, _ = switchAt(cluster, "privateClusterConfig.enablePrivateNodes")
		}
		return on == private || pool.Name() == defaultPoolName && cluster.IsTrue(removeDefaultPool) ||
			slices.Contains(pool.ExtraArgs(), kind.SwitchFlag("--"+privateNodes, on))
	})
}

// readPrivateNodes judges the pools too, since the cluster's setting is only the default of new ones.
func readPrivateNodes(o kind.Observed) (kind.Value, error) {
	private := newPoolsArePrivate(o)
	var others []string
	for _, pool := range poolsThatAreNot(o, private) {
		others = append(others, pool.Name())
	}
	if len(others) > 0 {
		return kind.One(fmt.Sprintf("%t (but %t in %s)", private, !private, kind.SomeOf(others))), nil
	}
	return kind.One(strconv.FormatBool(private)), nil
}

func unlessMixed(_ kind.Observed, private kind.Value) kind.Value {
	if strings.Contains(private.Text(), "(") {
		return kind.Value{}
	}
	return private
}

func mendPrivateNodes(o kind.Observed, c kind.Change) (calls []kind.Call) {
	private := c.Declared.Text() == "true"
	flag := kind.SwitchFlag("--"+privateNodes, private)
	if newPoolsArePrivate(o) != private {
		calls = append(calls, o.Call("update", flag))
	}
	for _, pool := range poolsThatAreNot(o, private) {
		calls = append(calls, pool.Call("update", flag))
	}
	return calls
}

func privateNodesNeedAliasIPs(o kind.Observed, c kind.Change) string {
	if c.Declared.Text() == "true" && o.Live("enable-ip-alias").Text() == "false" {
		return "private nodes need alias IPs, which a cluster gets only at its creation"
	}
	return ""
}

func whyPoolsStayAsTheyAre(o kind.Observed, private bool) string {
	for _, pool := range poolsThatAreNot(o, private) {
		if isOthersPool(pool) {
			return fmt.Sprintf("that would re-create the nodes of the pool %s, which the stack does not manage: "+
				"adopt it, or run gcloud container node-pools update %[1]s %s", pool.Name(),
				kind.SwitchFlag("--"+privateNodes, private))
		}
	}
	return ""
}

func readPrivateEndpoint(o kind.Observed) (kind.Value, error) {
	if public, found := switchAt(o, "controlPlaneEndpointsConfig.ipEndpointsConfig.enablePublicEndpoint"); found {
		return kind.One(strconv.FormatBool(!public)), nil
	}
	return kind.TrueAt("privateClusterConfig.enablePrivateEndpoint")(o)
}

// privateEndpointFlags also turn authorized networks on, unless their own key does. They restate those that are held.
func privateEndpointFlags(o kind.Observed, private kind.Value) []string {
	const key = "master-authorized-networks"
	switch {
	case private.Text() == "false" && o.Exists():
		return []string{"--no-" + privateEndpoint}
	case private.Text() == "false":
		return nil
	case o.Has(key) && !o.Exists():
		return []string{"--" + privateEndpoint}
	}
	return append(authorizedNetworkFlags(o, unlessAnyNetwork(o, kind.Expected(o, key))), "--"+privateEndpoint)
}
