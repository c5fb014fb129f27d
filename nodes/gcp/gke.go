package gcp

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"salmon/engine"
	"salmon/internal/decl"
	"salmon/nodes/gcp/gcloud"
)

const containerAPI = "container.googleapis.com"

// locationFlags say where a cluster is.
func (p place) locationFlags() []string {
	return []string{"--project=" + p.project, "--location=" + p.location()}
}

// clustersQuery lists clusters with their pools. The projection keeps masterAuth from ever being printed.
func clustersQuery(flags ...string) engine.Query {
	return newQuery("container clusters list", "location name", kindsByName["cluster"].projection(), flags...)
}

// clusterLock is shared by a cluster and its pools: GKE runs one operation on them at a time.
func clusterLock(cluster *node) string { return "the cluster " + cluster.path }

// gkeState judges a cluster or a pool.
func gkeState(s *situation) state {
	status := s.live.Get("status").Str
	said := "it is " + status
	if words := cmp.Or(s.live.Get("statusMessage").Str, s.live.Get("conditions.0.message").Str); words != "" {
		said += ": " + strings.TrimRight(words, ". ")
	}
	switch status {
	case "RUNNING_WITH_ERROR", "DEGRADED":
		return state{verdict: engine.OK, reason: "degraded", message: said}
	case "ERROR":
		return state{verdict: engine.Refused, reason: "in-error", message: said + "; mend the cause, then take it down and bring it up again"}
	}
	return s.stateBy("status", []string{"RUNNING"}, []string{"PROVISIONING", "RECONCILING", "STOPPING"})
}

func isNotSteady(s *situation) bool { return s.state().verdict != engine.OK }

// expected returns what a key will be once its node has had its turn: as declared, else as it is. It is no value if neither says.
func (s *situation) expected(key string) value {
	if s.has(key) || !s.live.Exists() {
		return s.values[key]
	}
	return s.liveValue(key)
}

// enum is a choice that the API spells otherwise than gcloud. Renamed maps the API's words to gcloud's.
func enum(renamed map[string]string, choices ...string) valueType {
	t := oneOf(choices...)
	asChoice := t.fromJSON
	t.fromJSON = func(text string) (string, error) { return asChoice(cmp.Or(renamed[text], text)) }
	t.parse = func(_ *node, text string) (string, error) {
		return decl.Choice(cmp.Or(renamed[strings.ToUpper(strings.ReplaceAll(text, "-", "_"))], text), choices)
	}
	return t
}

// trueAt reads a switch that is on if any of the paths is true. Unlike absent, it lets import write
// false, which matters where the switch is created on.
func trueAt(paths ...string) func(*situation) (value, error) {
	return func(s *situation) (value, error) {
		on := false
		for _, path := range paths {
			found := s.live.Get(path)
			if found.Type != gjson.Null && !found.IsBool() {
				return value{}, errors.New("it is neither true nor false")
			}
			on = on || found.Bool()
		}
		return one(strconv.FormatBool(on)), nil
	}
}

// applied returns the whole map that a change leads to, for the flags that replace a map.
func applied(live map[string]string, c change) string {
	pairs := map[string]string{}
	maps.Copy(pairs, live)
	maps.Copy(pairs, c.declared.pairs)
	for _, key := range c.declared.unset {
		delete(pairs, key)
	}
	return joinPairs(pairs)
}

// withoutKeys is the export of a map to which Google adds keys with these prefixes.
func withoutKeys(prefixes ...string) func(*situation, value) value {
	return func(_ *situation, v value) value {
		v.pairs = maps.Clone(v.pairs)
		maps.DeleteFunc(v.pairs, func(key, _ string) bool {
			return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(key, prefix) })
		})
		return v
	}
}

var zones = setOf(scalar("zone", parseZone))

func checkNodeLocations(n *node) []flaw {
	const key = "node-locations"
	if _, deferred := n.deferred[key]; n.has(key) && !deferred && n.values[key].empty() {
		return []flaw{{key, key + ": nodes need a zone: name one, or remove the key"}}
	}
	for _, zone := range n.values[key].items {
		if regionOf(zone) != n.region {
			return []flaw{{key, key + ": " + zone + " is not in the cluster's region: name zones of " + n.region}}
		}
	}
	return nil
}

// impliedNetworkFlags names the network of a subnet that is declared alone, for which gcloud would take the default network.
func impliedNetworkFlags(s *situation) []string {
	subnet := s.subnetwork()
	if subnet == nil || s.has("network") {
		return nil
	}
	network := subnet.values["network"]
	if network.empty() {
		network = s.of(subnet).expected("network")
	}
	if network.empty() {
		return nil
	}
	return s.kind.field("network").flags(s.node, network)
}

var kmsKey = func() valueType {
	t := matching("KMS key", `projects/[-.:a-z0-9]+/locations/[-a-z0-9]+/keyRings/[-\w]+/cryptoKeys/[-\w]+`,
		"write projects/PROJECT/locations/LOCATION/keyRings/RING/cryptoKeys/KEY")
	t.fromJSON = func(link string) (string, error) {
		key, _, _ := strings.Cut(gcloud.ResourcePath(link), "/cryptoKeyVersions/") // GCP may add the version that it used
		return key, nil
	}
	return t
}()

// unlessDefaultAccount is the createFlags of an account, for the commands that do not know the word default.
func unlessDefaultAccount(s *situation, account value) []string {
	if account.text() == defaultAccount {
		return nil
	}
	return accountFlags(s, account)
}

// atMostOneTrue is the flaw of a node that has several of the switches on.
func (n *node) atMostOneTrue(keys ...string) []flaw {
	return n.exclusive(slices.DeleteFunc(slices.Clone(keys), func(key string) bool { return !n.isTrue(key) })...)
}

// together is the flaw of a node that has some of the keys and not all.
func (n *node) together(keys ...string) []flaw {
	lacking := slices.DeleteFunc(slices.Clone(keys), n.has)
	if i := slices.IndexFunc(keys, n.has); i >= 0 && len(lacking) > 0 {
		return []flaw{{keys[i], keys[i] + " does not work alone: add " + strings.Join(lacking, " and ")}}
	}
	return nil
}
