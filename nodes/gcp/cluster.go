package gcp

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"salmon/engine"
	"salmon/internal/decl"
	"salmon/nodes"
)

const noBasicAuth = "GKE has dropped basic authentication: remove it, and get access with a node of the kind kubeconfig"

var cluster = kind{
	name: "cluster", doc: "A GKE cluster, zonal or regional.",
	example: "- kind: cluster\n  name: prod\n  location: europe-west1\n  release-channel: regular\n  remove-default-node-pool: true\n",
	notes: []string{
		"A version is a floor: an automatic upgrade is no drift, and nothing is ever downgraded. latest and - count only at creation. A replacement is refused while it would come back at an older version.",
		"Rolling keys need may: [roll-nodes]. So do turning the add-on NodeLocalDNS on or off, and removing a default pool that this stack did not create.",
		"For enable-private-nodes, may: [replace] will do too. The change is still made in place.",
		"GKE creates every cluster with a pool named default-pool, which belongs to the cluster's stack. For more of its keys, declare it as a node-pool.",
		"A cluster is not deleted while it holds a pool that the stack does not own, and not replaced unless its pools have may: [replace] too.",
	},
	roles: []string{"roles/container.clusterAdmin", "roles/iam.serviceAccountUser", "roles/compute.viewer"},
	api:   containerAPI, command: "container clusters", collection: "clusters", scope: zonalOrRegional,
	mark: mark{key: "labels", label: clusterLabel}, loses: "its nodes and every Kubernetes object in it",
	fields: []field{
		{key: "location", path: "location", value: scalar("zone or region", parseClusterLocation), doc: "Its zone or region; else the recipe's zone, else its region."},
		{key: "labels", path: "resourceLabels", value: labels, change: live, call: "labels",
			updateFlags: func(_ *situation, c change) []string { return []string{"--update-labels=" + applied(c.live.pairs, c)} },
			doc:         "Labels, which GKE copies to the nodes' VMs and disks. Others than these stay; null removes one."},
		{key: "release-channel", path: "releaseChannel.channel", value: releaseChannel, change: live, call: "channel", read: readChannel,
			doc: "How soon GKE upgrades it. Left out, GKE creates it on regular."},
		{key: "workload-pool", path: "workloadIdentityConfig.workloadPool", value: workloadPool, change: live, call: "identity", absent: none,
			createFlags: flagsOrNone("--workload-pool"), updateFlags: atUpdate(flagsOrNone("--workload-pool", "--disable-workload-identity")),
			doc: "PROJECT.svc.id.goog turns Workload Identity on, and none turns it off. Existing pools keep their workload-metadata."},
		componentsField("logging", loggingComponents, "SYSTEM", "WORKLOAD"),
		componentsField("monitoring", monitoringComponents, "SYSTEM"),
		{key: "maintenance-window", path: dailyWindow, value: timeOfDay, change: live, call: "maintenance", absent: none, read: readDailyWindow,
			createFlags: flagsOrNone("--maintenance-window"), updateFlags: atUpdate(flagsOrNone("--maintenance-window", "--clear-maintenance-window")), export: exportDailyWindow,
			doc: "When four hours of daily maintenance start, in UTC, or none."},
		recurringWindowField("start", "window.startTime", instant, "When the first recurring maintenance window starts, with a time zone."),
		recurringWindowField("end", "window.endTime", instant, "When that first window ends."),
		recurringWindowField("recurrence", "recurrence", recurrenceRule, "How it recurs, as FREQ=WEEKLY;BYDAY=SA,SU."),
		{key: "addons", path: "addonsConfig", value: setOf(oneOf(addonNames()...)), change: live, call: "addons", read: readAddons,
			createFlags: createAddonFlags, updateFlags: updateAddonFlags,
			doc: "The add-ons that are on; the others are off. Only " + diskDriver + ", which GKE turns on unasked and volumes need, is never turned off."},
		{key: "master-authorized-networks", path: "masterAuthorizedNetworksConfig", value: authorizedNetworks, change: live, call: "access",
			read: readAuthorizedNetworks, createFlags: authorizedNetworkFlags, updateFlags: atUpdate(authorizedNetworkFlags), export: unlessAnyNetwork,
			doc: "The ranges that may reach the control plane; [] for none, and any to lift the restriction."},

		{key: removeDefaultPool, path: "nodePools", value: boolean, change: live, absent: "false", read: readDefaultPoolGone, createFlags: noFlags, export: unlessAutopilot,
			same: func(_ *situation, gone, remove value) bool { return gone.text() == "true" || remove.text() == "false" },
			mend: func(s *situation, _ change) []engine.Step { return []engine.Step{deleteDefaultPool(s)} },
			doc:  "Deletes the pool that GKE creates with it. false does not bring it back."},
		{key: "cluster-version", path: "currentMasterVersion", value: versionFloor, change: rolling, read: versionAt("currentMasterVersion"),
			same: meetsFloor, mend: upgradeControlPlane, export: exportMinor, doc: "The least version of its control plane, which is upgraded one minor at a time."},
		{key: "node-locations", path: "locations", value: zones, change: rolling, call: "zones", export: unlessOwnZone,
			doc: "The zones of its nodes. A change moves every pool."},
		defaultPoolField(field{key: "num-nodes", value: nodeCount, change: live, initial: "1", export: exportSize, doc: "The default pool's nodes in each zone."}),
		defaultPoolField(field{key: "machine-type", value: machineType, change: rolling, doc: "The default pool's machine type."}),

		{key: "network", path: "networkConfig.network", value: refTo("network"), change: fixed, doc: "Its network; else that of its subnetwork."},
		{key: "subnetwork", path: "networkConfig.subnetwork", value: refTo("subnet"), change: fixed, aliases: []alias{{name: "subnet"}}, doc: "The subnet of its nodes."},
		{key: "enable-ip-alias", path: "ipAllocationPolicy", value: boolean, change: fixed, initial: "true", read: trueAt("ipAllocationPolicy.useIpAliases"),
			doc: "Gives pods addresses from the subnet's secondary ranges, instead of routes."},
		{key: podRange, path: "ipAllocationPolicy.clusterSecondaryRangeName", value: resourceName, change: fixed, export: unlessGKEsRange,
			doc: "The subnet's secondary range for pods; else GKE adds one."},
		{key: serviceRange, path: "ipAllocationPolicy.servicesSecondaryRangeName", value: resourceName, change: fixed, export: unlessGKEsRange,
			doc: "The subnet's secondary range for services."},
		{key: "enable-dataplane-v2", path: "networkConfig.datapathProvider", value: boolean, change: fixed, absent: "false", read: readDataplaneV2,
			doc: "Uses the eBPF data plane, which enforces network policies."},
		{key: privateNodes, path: "privateClusterConfig", value: boolean, change: rolling, orReplace: true, absent: "false",
			read: readPrivateNodes, mend: mendPrivateNodes, whyFixed: privateNodesNeedAliasIPs, export: unlessMixed,
			doc: "Gives the nodes of every pool no external address. GKE then turns on Private Google Access in the subnet."},
		{key: privateEndpoint, path: "privateClusterConfig", value: boolean, change: live, orReplace: true, call: "access", absent: "false",
			read: readPrivateEndpoint, createFlags: privateEndpointFlags, updateFlags: atUpdate(privateEndpointFlags), export: onlyWithPrivateNodes,
			doc: "Gives the control plane no external address. GKE asks for master-authorized-networks with it: [] if it has none."},
		{key: "master-ipv4-cidr", path: "privateClusterConfig.masterIpv4CidrBlock", value: cidr, change: fixed, export: onlyWithPrivateNodes,
			doc: "The /28 of a private cluster's control plane."},
	},
	outputs: []output{
		{name: "endpoint", path: "endpoint", doc: "The address of its control plane."},
		{name: "version", path: "currentMasterVersion", doc: "The version of its control plane."},
	},
	alsoReads: []string{
		"status", "statusMessage", "conditions", "autopilot", "createTime", "controlPlaneEndpointsConfig", "loggingService", "monitoringService",
	},
	reserved: []string{"enable-master-authorized-networks", "enable-basic-auth", "username", "password", "create-subnetwork"},
	rejected: map[string]string{
		"username": noBasicAuth, "password": noBasicAuth,
		"enable-master-authorized-networks": "it follows from master-authorized-networks: list the ranges there, or write any",
	},
	checkName: nameUpTo(40),
	identify:  locateCluster,
	validate:  validateCluster,

	query: func(n *node) engine.Query { return clustersQuery(n.locationFlags()...) },
	find: func(s *situation) (gjson.Result, error) {
		return gjson.Parse(s.list(s.query())[s.location()+"/"+s.name]), nil
	},
	state:         gkeState,
	where:         func(n *node) []string { return n.locationFlags() },
	lock:          clusterLock,
	create:        createCluster,
	mend:          planCluster,
	whyNotCreate:  lacksSecondaryRange,
	whyNotDelete:  holdsOthersPools,
	whyNotReplace: poolsPermitReplacing,
	unavailable:   isNotSteady,
	survey:        everyCluster,
	everywhere:    func(_ *kind, project string) engine.Query { return clustersQuery("--project=" + project) },
	listedAs:      listedCluster,
	preflight:     clusterCannotBe,
}

const (
	podRange     = "cluster-secondary-range-name"
	serviceRange = "services-secondary-range-name"
)

func parseClusterLocation(text string) (string, error) {
	return parseLocation(text, "zone or a region, such as europe-west1-b or europe-west1", zonePattern, regionPattern)
}

// saysOnlyRegion reports whether a node asks for a region, though the recipe may have a zone in it.
func saysOnlyRegion(keys nodes.Keys) bool {
	_, region := keys["region"]
	_, zone := keys["zone"]
	return region && !zone
}

func locateCluster(n *node, keys nodes.Keys, r *decl.Report) {
	if saysOnlyRegion(keys) {
		n.place = n.within(regional)
	}
	if _, declared := keys["location"]; !declared {
		if n.location() == "" && !n.stack.broken {
			r.Addf(nodes.Pos{}, "it has no location: set location: on this node, or zone: or region: at the top of the recipe, or pass --zone or --region")
		}
		return
	}
	_, hasZone := keys["zone"]
	decl.Scalar(keys, "location", r, func(text string) (string, error) {
		location, err := parseClusterLocation(text)
		at := n.at(location)
		if err == nil && (hasZone && at.zone != n.zone || saysOnlyRegion(keys) && at.region != n.region) {
			err = fmt.Errorf("it is %s, and the node also says %s: keep location alone", location, n.location())
		}
		n.place = at
		return location, err
	})
	if len(r.Problems) > 0 {
		delete(keys, "location") // or its problem would be told again with those of the other keys
	}
}

func validateCluster(n *node) []flaw {
	flaws := slices.Concat(checkSubnet(n), checkNodeLocations(n), checkDefaultPool(n), checkMaintenance(n),
		checkComponents(n, "logging"), checkComponents(n, "monitoring"))
	fail := func(key, message string) { flaws = append(flaws, flaw{key, key + ": " + message}) }
	if zones := n.values["node-locations"]; n.zone != "" && !zones.empty() && !slices.Contains(zones.items, n.zone) {
		fail("node-locations", "a zonal cluster has nodes in its own zone: add "+n.zone)
	}
	if ranges := n.values["master-authorized-networks"].items; len(ranges) > 1 && slices.Contains(ranges, anyNetwork) {
		fail("master-authorized-networks", "any lets every address in: keep it alone, or remove it")
	}
	if n.isTrue(privateEndpoint) && n.text("master-authorized-networks") == anyNetwork {
		fail("master-authorized-networks", endpointNeedsNetworks)
	}
	declares := func(key string) bool { return n.has(key) && n.text(key) != "false" }
	for _, key := range []string{podRange, serviceRange, "enable-private-nodes"} {
		if declares(key) && n.text("enable-ip-alias") == "false" {
			fail(key, "it needs alias IPs: remove enable-ip-alias: false")
		}
	}
	for _, key := range []string{"enable-private-endpoint", "master-ipv4-cidr"} {
		if declares(key) && !declares("enable-private-nodes") {
			fail(key, "it is for a private cluster: add enable-private-nodes: true")
		}
	}
	if block := n.values["master-ipv4-cidr"].prefix(); block.IsValid() && block.Bits() != 28 {
		fail("master-ipv4-cidr", "GKE takes a /28: write one such as 172.16.0.0/28")
	}
	if name := n.text(podRange); name != "" && name == n.text(serviceRange) {
		fail(serviceRange, "pods and services cannot share a range: name another")
	}
	if subnet := n.subnetwork(); subnet != nil && n.isTrue("enable-private-nodes") && subnet.text(googleAccess) == "false" {
		fail("enable-private-nodes", fmt.Sprintf("GKE turns on Private Google Access for such nodes: declare %s: true on %s", googleAccess, subnet.meta.ID))
	}
	return flaws
}

func listedCluster(s *situation, key string) *node {
	location, name, _ := strings.Cut(key, "/")
	return s.stack.nodeAt(s.kind, s.at(location), name)
}

func everyCluster(v *survey, k *kind) (found []*node) {
	for _, key := range slices.Sorted(maps.Keys(v.list(k.everywhereIn(v.project)))) {
		found = append(found, listedCluster(v.situation, key))
	}
	return found
}

func isAutopilot(cluster *situation) bool { return cluster.live.Get("autopilot.enabled").Bool() }

func unlessAutopilot(s *situation, v value) value {
	if isAutopilot(s) {
		return value{}
	}
	return v
}

func unlessOwnZone(s *situation, zones value) value {
	if zones.text() == s.zone {
		return value{}
	}
	return zones
}

func unlessGKEsRange(_ *situation, name value) value {
	if strings.HasPrefix(name.text(), "gke-") {
		return value{}
	}
	return name
}

// onlyWithPrivateNodes leaves out what GKE can hold, but gcloud cannot create, on a cluster with public nodes.
func onlyWithPrivateNodes(s *situation, v value) value {
	if s.liveValue("enable-private-nodes").text() != "true" {
		return value{}
	}
	return v
}
