package gke

import (
	"fmt"
	"slices"
	"strings"

	"salmon/nodes/gcp/internal/keys"
	"salmon/nodes/gcp/internal/kind"
)

const noBasicAuth = "GKE has dropped basic authentication: remove it, and get access with a node of the kind kubeconfig"

var clusterKind = &kind.Kind{
	Name: "cluster", Doc: "A GKE cluster, zonal or regional.",
	Example: `- kind: cluster
  name: prod
  location: europe-west1
  release-channel: regular
  remove-default-node-pool: true
`,
	Notes: []string{
		"A version is a floor: an automatic upgrade is no drift, and nothing is ever downgraded. latest and - count " +
			"only at creation. A replacement is refused while it would come back at an older version.",
		"Rolling keys need may: [roll-nodes]. So do turning the add-on NodeLocalDNS on or off, " +
			"and removing a default pool that this stack did not create.",
		"For enable-private-nodes, may: [replace] will do too. The change is still made in place.",
		"GKE creates every cluster with a pool named default-pool, which belongs to the cluster's stack. " +
			"For more of its keys, declare it as a node-pool.",
		"A cluster is not deleted while it holds a pool that the stack does not own, " +
			"and not replaced unless its pools have may: [replace] too.",
	},
	Roles: []string{"roles/container.clusterAdmin", "roles/iam.serviceAccountUser", "roles/compute.viewer"},
	API:   containerAPI, Command: "container clusters", Collection: "clusters", Scope: kind.ZonalOrRegional,
	Owner:  kind.Owner{Mark: kind.InLabel(kind.ClusterLabel)},
	Delete: kind.Delete{Loses: "its nodes and every Kubernetes object in it"},
	Fields: underAutopilot(append([]kind.Field{
		{Key: "location", Path: "location", Type: kind.Scalar("zone or region", parseClusterLocation),
			Doc: "Its zone or region; else the recipe's zone, else its region."},
		{Key: "labels", Path: "resourceLabels", Type: kind.Labels, Change: kind.Live, Group: "labels",
			UpdateFlags: func(_ kind.Observed, c kind.Change) []string {
				return []string{"--update-labels=" + kind.Applied(c.Live.Pairs, c)}
			},
			Doc: "Labels, which GKE copies to the nodes' VMs and disks. Others than these stay; null removes one."},
		{Key: "release-channel", Path: "releaseChannel.channel", Type: releaseChannel, Change: kind.Live,
			Group: "channel", Read: readChannel,
			Reset: kind.ResetTo("regular").Unless("cluster-version", "enable-autoupgrade", "enable-autorepair"),
			Doc:   "How soon GKE upgrades it. Left out, GKE creates it on regular."},
		{Key: "workload-pool", Path: "workloadIdentityConfig.workloadPool", Type: workloadPool,
			Change: kind.Live, Group: "identity", Absent: kind.None,
			CreateFlags: kind.FlagsOrNone("--workload-pool"),
			UpdateFlags: kind.AtUpdate(kind.FlagsOrNone("--workload-pool", "--disable-workload-identity")),
			Doc: "PROJECT.svc.id.goog turns Workload Identity on, and none turns it off. " +
				"Existing pools keep their workload-metadata."},
		componentsField("logging", loggingComponents, kind.ResetTo("SYSTEM", "WORKLOAD"), "SYSTEM", "WORKLOAD"),
		componentsField("monitoring", monitoringComponents, resetMonitoring, "SYSTEM"),
		{Key: "maintenance-window", Path: dailyWindow, Type: timeOfDay, Change: kind.Live, Group: "maintenance",
			Absent: kind.None, Read: readDailyWindow, CreateFlags: kind.FlagsOrNone("--maintenance-window"),
			UpdateFlags: kind.AtUpdate(kind.FlagsOrNone("--maintenance-window", "--clear-maintenance-window")),
			Export:      exportDailyWindow,
			Reset:       kind.ResetTo(kind.None).Unless(recurringWindowKeys...),
			Doc:         "When four hours of daily maintenance start, in UTC, or none."},
		recurringWindowField("start", "window.startTime", kind.Instant,
			"When the first recurring maintenance window starts, with a time zone."),
		recurringWindowField("end", "window.endTime", kind.Instant, "When that first window ends."),
		recurringWindowField("recurrence", "recurrence", recurrenceRule, "How it recurs, as FREQ=WEEKLY;BYDAY=SA,SU."),
		{Key: "addons", Path: "addonsConfig", Type: kind.SetOf(kind.OneOf(addonNames()...)), Change: kind.Live,
			Read: readAddons, CreateFlags: createAddonFlags, Mend: mendAddons, Reset: resetAddons,
			Doc: "The add-ons that are on; the others are off. Only " + diskDriver +
				", which GKE turns on unasked and volumes need, is never turned off."},
		{Key: "master-authorized-networks", Path: "masterAuthorizedNetworksConfig", Type: authorizedNetworks,
			Change: kind.Live, Access: true, Group: "access", Read: readAuthorizedNetworks,
			CreateFlags: authorizedNetworkFlags, UpdateFlags: kind.AtUpdate(authorizedNetworkFlags),
			Export: unlessAnyNetwork, WhyNot: dropsNamesOfRanges, Reset: resetAuthorizedNetworks,
			Doc: "The ranges that may reach the control plane; [] for none, and any to lift the restriction."},

		{Key: removeDefaultPool, Path: "nodePools", Type: kind.Boolean, Change: kind.Live, Absent: "false",
			Read: readDefaultPoolGone, CreateFlags: kind.NoFlags,
			Same: func(_ kind.Observed, gone, remove kind.Value) bool {
				return gone.Text() == "true" || remove.Text() == "false"
			},
			Mend:  func(o kind.Observed, _ kind.Change) []kind.Call { return []kind.Call{deleteDefaultPool(o)} },
			Reset: kind.NotReset,
			Doc:   "Deletes the pool that GKE creates with it. false does not bring it back."},
		{Key: "cluster-version", Path: "currentMasterVersion", Type: versionFloor, Change: kind.Rolling,
			Read: versionAt("currentMasterVersion"), Same: meetsFloor, Mend: upgradeControlPlane,
			Export: exportMinor,
			Reset:  kind.NotReset,
			Doc:    "The least version of its control plane, which is upgraded one minor at a time."},
		{Key: "node-locations", Path: "locations", Type: zones, Change: kind.Rolling, Group: "zones",
			Export: unlessOwnZone,
			Reset:  resetClusterZones,
			Doc:    "The zones of its nodes. A change moves every pool."},
		scalingField("enable-autoscaling", kind.Boolean, "false", kind.ResetTo("false").Unless(scalingKeys...),
			"Lets GKE choose the default pool's size."),
		scalingField("min-nodes", nodeCount, "0", kind.ResetTo("0").If(hasOwnLimits),
			"The default pool's fewest nodes in each zone."),
		scalingField("max-nodes", kind.Number(1, mostNodes), "0", kind.ResetElsewhere,
			"The default pool's most nodes in each zone."),
		defaultPoolField(kind.Field{Key: "num-nodes", Type: nodeCount, Change: kind.Live, Initial: "1",
			Export: exportSize, Reset: kind.ResetTo("1").If(hasFixedSize),
			Doc: "The default pool's nodes in each zone."}),
		defaultPoolField(kind.Field{Key: "machine-type", Type: kind.MachineType, Change: kind.Rolling,
			Reset: kind.ResetTo("e2-medium"),
			Doc:   "The default pool's machine type."}),

		{Key: "network", Path: "networkConfig.network", Type: kind.RefTo("network"), Change: kind.Fixed,
			Reset: keys.ResetNetwork,
			Doc:   "Its network; else that of its subnetwork."},
		{Key: "subnetwork", Path: "networkConfig.subnetwork", Type: kind.RefTo("subnet"), Change: kind.Fixed,
			Aliases: []kind.Alias{{Name: "subnet"}}, Reset: kind.NotReset,
			Doc: "The subnet of its nodes."},
		{Key: "enable-ip-alias", Path: "ipAllocationPolicy", Type: kind.Boolean, Change: kind.Fixed,
			Initial: "true", Read: kind.TrueAt("ipAllocationPolicy.useIpAliases"),
			Doc: "Gives pods addresses from the subnet's secondary ranges, instead of routes."},
		{Key: podRange, Path: "ipAllocationPolicy.clusterSecondaryRangeName", Type: kind.ResourceName,
			Change: kind.Fixed, Export: unlessGKEsRange, Reset: kind.ResetTo(),
			Doc: "The subnet's secondary range for pods; else GKE adds one."},
		{Key: serviceRange, Path: "ipAllocationPolicy.servicesSecondaryRangeName", Type: kind.ResourceName,
			Change: kind.Fixed, Export: unlessGKEsRange, Reset: kind.ResetTo(),
			Doc: "The subnet's secondary range for services."},
		{Key: "enable-dataplane-v2", Path: "networkConfig.datapathProvider", Type: kind.Boolean,
			Change: kind.Fixed, Absent: "false", Read: readDataplaneV2,
			Doc: "Uses the eBPF data plane, which enforces network policies."},
		{Key: privateNodes, Path: "privateClusterConfig", Type: kind.Boolean, Change: kind.Rolling,
			OrReplace: true, Absent: "false", Read: readPrivateNodes, Mend: mendPrivateNodes,
			WhyFixed: privateNodesNeedAliasIPs, Export: unlessMixed, Reset: kind.ResetTo("false"),
			Doc: "Gives the nodes of every pool no external address. " +
				"GKE then turns on Private Google Access in the subnet."},
		{Key: privateEndpoint, Path: "privateClusterConfig", Type: kind.Boolean, Change: kind.Live,
			OrReplace: true, Group: "access", Absent: "false", Read: readPrivateEndpoint,
			CreateFlags: privateEndpointFlags, UpdateFlags: kind.AtUpdate(privateEndpointFlags),
			Export: onlyWithPrivateNodes, WhyNot: dropsNamesOfRanges,
			Doc: "Gives the control plane no external address. GKE asks for master-authorized-networks with it: " +
				"[] if it has none."},
		{Key: "master-ipv4-cidr", Path: "privateClusterConfig.masterIpv4CidrBlock", Type: kind.CIDR,
			Change: kind.Fixed, Export: onlyWithPrivateNodes, Reset: kind.NotReset,
			Doc: "The /28 of a private cluster's control plane."},
	}, kind.Added(moreClusterFields...)...)),
	Outputs: []kind.Output{
		{Name: "endpoint", Path: "endpoint", Doc: "The address of its control plane."},
		{Name: "version", Path: "currentMasterVersion", Doc: "The version of its control plane."},
	},
	AlsoReads: []string{
		"status", "statusMessage", "conditions", "autoscaling", "createTime", "controlPlaneEndpointsConfig",
		"loggingService", "monitoringService",
	},
	Reserved: []string{
		"enable-master-authorized-networks", "enable-basic-auth", "username", "password", "create-subnetwork",
	},
	Rejected: map[string]string{
		"username": noBasicAuth, "password": noBasicAuth,
		"enable-master-authorized-networks": "it follows from master-authorized-networks: list the ranges there, " +
			"or write any",
	},
	Unsaid: []string{
		"description", "networkPolicy.enabled", "binaryAuthorization.evaluationMode=DISABLED",
		"databaseEncryption.keyName", "autoscaling.enableNodeAutoprovisioning", "verticalPodAutoscaling.enabled",
		"networkConfig.dnsConfig.clusterDns", "networkConfig.gatewayApiConfig.channel",
		"networkConfig.enableIntraNodeVisibility", "ipAllocationPolicy.stackType=IPV4",
		"maintenancePolicy.window.maintenanceExclusions", "notificationConfig.pubsub.topic", "fleet.project",
		"authenticatorGroupsConfig.securityGroup", "confidentialNodes.enabled", "costManagementConfig.enabled",
		"legacyAbac.enabled", "secretManagerConfig.enabled",
	},
	CheckName: kind.NameUpTo(40),
	Locator:   clusterLocator{kind.Listed{Index: "location name", LocationFlag: "--location", Complete: true}},
	Behavior:  cluster{},
}

type cluster struct{ operated }

func (cluster) Normalize(d kind.Values) { implyAutoscaling(d) }

func (cluster) Links(d kind.Declared) kind.Links { return kind.Links{Lock: clusterLock(d)} }

func (c cluster) Status(o kind.Observed) kind.Status {
	status := c.operated.Status(o)
	status.Link = kind.ConsoleLink(o, "kubernetes/clusters/details", o.Place().Location(), o.Name())
	return status
}

const (
	podRange     = "cluster-secondary-range-name"
	serviceRange = "services-secondary-range-name"
)

func (cluster) Validate(d kind.Declared) []kind.Flaw {
	flaws := slices.Concat(keys.CheckSubnet(d), checkNodeLocations(d), checkDefaultPool(d), checkMaintenance(d),
		checkComponents(d, "logging"), checkComponents(d, "monitoring"), checkAutopilot(d), checkAutoscaling(d))
	fail := func(key, message string) { flaws = append(flaws, kind.Flaw{Key: key, Message: key + ": " + message}) }
	if zones := d.Value("node-locations"); d.Place().Zone != "" && !zones.Empty() &&
		!slices.Contains(zones.Items, d.Place().Zone) {
		fail("node-locations", "a zonal cluster has nodes in its own zone: add "+d.Place().Zone)
	}
	if ranges := d.Value("master-authorized-networks").Items; len(ranges) > 1 && slices.Contains(ranges, anyNetwork) {
		fail("master-authorized-networks", "any lets every address in: keep it alone, or remove it")
	}
	if d.IsTrue(privateEndpoint) && d.Text("master-authorized-networks") == anyNetwork {
		fail("master-authorized-networks", endpointNeedsNetworks)
	}
	declares := func(key string) bool { return d.Has(key) && d.Text(key) != "false" }
	for _, key := range []string{podRange, serviceRange, "enable-private-nodes"} {
		if declares(key) && d.Text("enable-ip-alias") == "false" {
			fail(key, "it needs alias IPs: remove enable-ip-alias: false")
		}
	}
	for _, key := range []string{"enable-private-endpoint", "master-ipv4-cidr"} {
		if declares(key) && !declares("enable-private-nodes") {
			fail(key, "it is for a private cluster: add enable-private-nodes: true")
		}
	}
	if block := d.Value("master-ipv4-cidr").Prefix(); block.IsValid() && block.Bits() != 28 {
		fail("master-ipv4-cidr", "GKE takes a /28: write one such as 172.16.0.0/28")
	}
	if name := d.Text(podRange); name != "" && name == d.Text(serviceRange) {
		fail(serviceRange, "pods and services cannot share a range: name another")
	}
	if subnet := keys.Subnetwork(d); subnet != nil && d.IsTrue("enable-private-nodes") &&
		subnet.Text(keys.GoogleAccess) == "false" {
		fail("enable-private-nodes",
			fmt.Sprintf("GKE turns on Private Google Access for such nodes: declare %s: true on %s", keys.GoogleAccess,
				subnet.ID()))
	}
	return flaws
}

func unlessOwnZone(o kind.Observed, zones kind.Value) kind.Value {
	if zones.Text() == o.Place().Zone {
		return kind.Value{}
	}
	return zones
}

func unlessGKEsRange(_ kind.Observed, name kind.Value) kind.Value {
	if strings.HasPrefix(name.Text(), "gke-") {
		return kind.Value{}
	}
	return name
}

// onlyWithPrivateNodes leaves out what GKE can hold, but gcloud cannot create, on a cluster with public nodes.
func onlyWithPrivateNodes(o kind.Observed, v kind.Value) kind.Value {
	if o.Live("enable-private-nodes").Text() != "true" {
		return kind.Value{}
	}
	return v
}
