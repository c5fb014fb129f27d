package gcp

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"salmon/engine"
)

const (
	privateNodes    = "enable-private-nodes"
	privateEndpoint = "enable-private-endpoint"

	endpointNeedsNetworks = "a private endpoint needs authorized networks: list them, or declare enable-private-endpoint: false"
)

// switchAt reads the first of the paths that is there. GKE's newer fields outrank the older ones, which updates may leave.
func switchAt(s *situation, paths ...string) (on, found bool) {
	for _, path := range paths {
		if s.live.Get(path).Exists() {
			v, err := trueAt(path)(s)
			if err != nil {
				s.fail(unreadable(path, err))
			}
			return v.text() == "true", true
		}
	}
	return false, false
}

func newPoolsArePrivate(cluster *situation) bool {
	on, _ := switchAt(cluster, "networkConfig.defaultEnablePrivateNodes", "privateClusterConfig.enablePrivateNodes")
	return on
}

// poolsThatAreNot returns the pools whose nodes are public if private is wanted, or the reverse.
// It leaves out those that are GKE's alone, that are about to go, or that the recipe creates otherwise.
func poolsThatAreNot(cluster *situation, private bool) []*situation {
	if isAutopilot(cluster) {
		return nil
	}
	return slices.DeleteFunc(poolsOf(cluster), func(pool *situation) bool {
		on, found := switchAt(pool, "networkConfig.enablePrivateNodes")
		if !found {
			on, _ = switchAt(cluster, "privateClusterConfig.enablePrivateNodes")
		}
		return on == private || pool.name == defaultPoolName && cluster.isTrue(removeDefaultPool) ||
			slices.Contains(pool.extraArgs, switchFlag("--"+privateNodes, on))
	})
}

// readPrivateNodes judges the pools too, since the cluster's setting is only the default of new ones.
func readPrivateNodes(s *situation) (value, error) {
	private := newPoolsArePrivate(s)
	var others []string
	for _, pool := range poolsThatAreNot(s, private) {
		others = append(others, pool.name)
	}
	if len(others) > 0 {
		return one(fmt.Sprintf("%t (but %t in %s)", private, !private, someOf(others))), nil
	}
	return one(strconv.FormatBool(private)), nil
}

func unlessMixed(_ *situation, private value) value {
	if strings.Contains(private.text(), "(") {
		return value{}
	}
	return private
}

func mendPrivateNodes(s *situation, c change) (steps []engine.Step) {
	private := c.declared.text() == "true"
	flag := switchFlag("--"+privateNodes, private)
	if newPoolsArePrivate(s) != private {
		steps = append(steps, s.step("update", flag))
	}
	for _, pool := range poolsThatAreNot(s, private) {
		steps = append(steps, pool.step("update", flag))
	}
	return steps
}

func privateNodesNeedAliasIPs(s *situation, c change) string {
	if c.declared.text() == "true" && s.liveValue("enable-ip-alias").text() == "false" {
		return "private nodes need alias IPs, which a cluster gets only at its creation"
	}
	return ""
}

func whyPoolsStayAsTheyAre(s *situation, private bool) string {
	for _, pool := range poolsThatAreNot(s, private) {
		if isOthersPool(pool) {
			return fmt.Sprintf("that would re-create the nodes of the pool %s, which the stack does not manage: "+
				"adopt it, or run gcloud container node-pools update %[1]s %s", pool.name, switchFlag("--"+privateNodes, private))
		}
	}
	return ""
}

func readPrivateEndpoint(s *situation) (value, error) {
	if public, found := switchAt(s, "controlPlaneEndpointsConfig.ipEndpointsConfig.enablePublicEndpoint"); found {
		return one(strconv.FormatBool(!public)), nil
	}
	return trueAt("privateClusterConfig.enablePrivateEndpoint")(s)
}

// privateEndpointFlags also turn authorized networks on, unless their own key does. They restate those that are held.
func privateEndpointFlags(s *situation, private value) []string {
	const key = "master-authorized-networks"
	switch {
	case private.text() == "false" && s.live.Exists():
		return []string{"--no-" + privateEndpoint}
	case private.text() == "false":
		return nil
	case s.has(key) && !s.live.Exists():
		return []string{"--" + privateEndpoint}
	}
	return append(authorizedNetworkFlags(s, unlessAnyNetwork(s, s.expected(key))), "--"+privateEndpoint)
}
