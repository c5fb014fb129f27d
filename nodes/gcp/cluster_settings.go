package gcp

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// atUpdate makes updateFlags of createFlags.
func atUpdate(flags func(*situation, value) []string) func(*situation, change) []string {
	return func(s *situation, c change) []string { return flags(s, c.declared) }
}

// flagsOrNone spells a key whose value may be none, for which it gives the flags off.
func flagsOrNone(flag string, off ...string) func(*situation, value) []string {
	return func(_ *situation, v value) []string {
		if v.text() == none {
			return off
		}
		return []string{flag + "=" + v.text()}
	}
}

const noChannel = "None"

var releaseChannel = enum(map[string]string{"UNSPECIFIED": noChannel}, "rapid", "regular", "stable", "extended", noChannel)

// readChannel says None, so that import writes it: a cluster is created on a channel otherwise.
func readChannel(s *situation) (value, error) {
	channel, err := releaseChannel.readValue(s.live.Get("releaseChannel.channel"))
	if channel.empty() {
		return one(noChannel), err
	}
	return channel, err
}

var workloadPool = func() valueType {
	t := matching("workload pool", `none|[-.:a-z0-9]+\.svc\.id\.goog`, "write PROJECT.svc.id.goog, or none")
	parse := t.parse
	t.parse = func(n *node, text string) (string, error) { return parse(n, strings.ToLower(text)) }
	return t
}()

func readDataplaneV2(s *situation) (value, error) {
	return one(strconv.FormatBool(s.live.Get("networkConfig.datapathProvider").Str == "ADVANCED_DATAPATH")), nil
}

const noComponents = "NONE"

var (
	componentNames    = map[string]string{"SYSTEM_COMPONENTS": "SYSTEM", "WORKLOADS": "WORKLOAD", "APISERVER": "API_SERVER"}
	loggingComponents = []string{
		noComponents, "SYSTEM", "WORKLOAD", "API_SERVER", "SCHEDULER", "CONTROLLER_MANAGER", "ADDON_MANAGER", "KCP_SSHD", "KCP_CONNECTION", "KCP_HPA",
	}
	monitoringComponents = []string{
		noComponents, "SYSTEM", "WORKLOAD", "API_SERVER", "SCHEDULER", "CONTROLLER_MANAGER", "STORAGE", "HPA", "POD",
		"DAEMONSET", "DEPLOYMENT", "STATEFULSET", "CADVISOR", "KUBELET", "DCGM", "JOBSET",
	}
)

// componentsField is logging or monitoring. Legacy is what a cluster from before components has, if its service is on.
func componentsField(key string, choices []string, legacy ...string) field {
	t := setOf(enum(componentNames, choices...))
	t.tidy = func(items []string) []string {
		// What no recipe can name is no drift.
		if items = slices.DeleteFunc(items, func(item string) bool { return !slices.Contains(choices, item) }); len(items) == 0 {
			return []string{noComponents}
		}
		return items
	}
	path := key + "Config.componentConfig"
	return field{
		key: key, path: path, value: t, change: live, call: "telemetry", doc: "What is sent to Cloud " + strings.ToUpper(key[:1]) + key[1:] + ": NONE, or SYSTEM and more.",
		read: func(s *situation) (value, error) {
			if service := s.live.Get(key + "Service").Str; !s.live.Get(path).Exists() && service != "" && service != none {
				return set(legacy...), nil
			}
			components, err := t.readValue(s.live.Get(path + ".enableComponents"))
			return t.setOf(components.items), err
		},
	}
}

func checkComponents(n *node, key string) []flaw {
	switch items := n.values[key].items; {
	case len(items) > 1 && slices.Contains(items, noComponents):
		return []flaw{{key, key + ": NONE turns all of it off: keep it alone, or remove it"}}
	case len(items) > 0 && items[0] != noComponents && !slices.Contains(items, "SYSTEM"):
		return []flaw{{key, key + ": the other components need SYSTEM: add it"}}
	}
	return nil
}

const (
	dailyWindow     = "maintenancePolicy.window.dailyMaintenanceWindow.startTime"
	recurringWindow = "maintenancePolicy.window.recurringWindow"
	// recurs is the live maintenance-window of a cluster that has the other sort.
	recurs = "(recurring)"
)

var recurringWindowKeys = []string{"maintenance-window-start", "maintenance-window-end", "maintenance-window-recurrence"}

var timeOfDay = normalised("time of day", func(text string) (string, error) {
	if strings.EqualFold(text, none) {
		return none, nil
	}
	at, err := time.Parse("15:04", text)
	if err != nil {
		return "", fmt.Errorf("%q is no time of day: write one in UTC, such as 03:00, or none", text)
	}
	return at.Format("15:04"), nil
})

var recurrenceRule = func() valueType {
	check := checkBy("recurrence rule", `([A-Z]+=[-+,0-9A-Z]+;)*FREQ=[A-Z]+(;[A-Z]+=[-+,0-9A-Z]+)*`, "write one such as FREQ=WEEKLY;BYDAY=SA,SU")
	spell := func(text string) string {
		return strings.TrimSuffix(strings.TrimPrefix(strings.ToUpper(text), "RRULE:"), ";")
	}
	t := scalar("recurrence rule", func(text string) (string, error) { return spell(text), check(spell(text)) })
	t.fromJSON = func(text string) (string, error) { return spell(text), nil }
	return t
}()

func readDailyWindow(s *situation) (value, error) {
	if s.live.Get(recurringWindow + ".recurrence").Exists() {
		return one(recurs), nil
	}
	return timeOfDay.readValue(s.live.Get(dailyWindow))
}

func exportDailyWindow(_ *situation, v value) value {
	if v.text() == recurs {
		return value{}
	}
	return v
}

// recurringWindowField is one of three keys that gcloud takes only together.
func recurringWindowField(part, path string, t valueType, doc string) field {
	return field{
		key: "maintenance-window-" + part, path: recurringWindow + "." + path, value: t, change: live, call: "maintenance", doc: doc,
		updateFlags: func(s *situation, _ change) []string { return s.declaredFlags(recurringWindowKeys...) },
	}
}

func checkMaintenance(n *node) []flaw {
	start, end := recurringWindowKeys[0], recurringWindowKeys[1]
	if n.text(end) != "" && n.text(end) <= n.text(start) {
		return []flaw{{end, end + ": it is not after " + start + ": write a later time"}}
	}
	return append(n.exclusive("maintenance-window", start), n.together(recurringWindowKeys...)...)
}

// An addon has a config that says either enabled or disabled, and leaves out false.
type addon struct {
	name, config string
	// saysDisabled makes an empty config mean on.
	saysDisabled bool
	onIfAbsent   bool
}

const (
	diskDriver = "GcePersistentDiskCsiDriver"
	dnsCache   = "NodeLocalDNS"
)

var addons = []addon{
	{name: "HttpLoadBalancing", config: "httpLoadBalancing", saysDisabled: true, onIfAbsent: true},
	{name: "HorizontalPodAutoscaling", config: "horizontalPodAutoscaling", saysDisabled: true, onIfAbsent: true},
	{name: "NetworkPolicy", config: "networkPolicyConfig", saysDisabled: true},
	{name: dnsCache, config: "dnsCacheConfig"},
	{name: "ConfigConnector", config: "configConnectorConfig"},
	{name: diskDriver, config: "gcePersistentDiskCsiDriverConfig"},
	{name: "GcpFilestoreCsiDriver", config: "gcpFilestoreCsiDriverConfig"},
	{name: "GcsFuseCsiDriver", config: "gcsFuseCsiDriverConfig"},
	{name: "BackupRestore", config: "gkeBackupAgentConfig"},
	{name: "StatefulHA", config: "statefulHaConfig"},
	{name: "ParallelstoreCsiDriver", config: "parallelstoreCsiDriverConfig"},
	{name: "HighScaleCheckpointing", config: "highScaleCheckpointingConfig"},
	{name: "LustreCsiDriver", config: "lustreCsiDriverConfig"},
	{name: "RayOperator", config: "rayOperatorConfig"},
}

func addonNames() (names []string) {
	for _, a := range addons {
		names = append(names, a.name)
	}
	return names
}

func (a addon) isOn(configs gjson.Result) bool {
	switch config := configs.Get(a.config); {
	case !config.Exists():
		return a.onIfAbsent
	case a.saysDisabled:
		return !config.Get("disabled").Bool()
	default:
		return config.Get("enabled").Bool()
	}
}

// readAddons leaves the disk driver out unless it is declared, so that it is never turned off.
func readAddons(s *situation) (value, error) {
	configs := s.live.Get("addonsConfig")
	if configs.Exists() && !configs.IsObject() {
		return value{}, errors.New("it is not a map")
	}
	var on []string
	for _, a := range addons {
		if a.isOn(configs) && (a.name != diskDriver || slices.Contains(s.values["addons"].items, diskDriver)) {
			on = append(on, a.name)
		}
	}
	return set(on...), nil
}

// createAddonFlags always names an add-on: only then does gcloud turn off those that are on by default.
// It leaves the DNS cache to GKE, which turns it on, unless told.
func createAddonFlags(_ *situation, on value) []string {
	if on.empty() {
		on = one(diskDriver)
	}
	if !slices.Contains(on.items, dnsCache) {
		return []string{"--addons=" + on.text() + "," + dnsCache + "=DISABLED"}
	}
	return []string{"--addons=" + on.text()}
}

func updateAddonFlags(_ *situation, c change) []string {
	switches := map[string]string{}
	for _, name := range c.declared.minus(c.live) {
		switches[name] = "ENABLED"
	}
	for _, name := range c.live.minus(c.declared) {
		switches[name] = "DISABLED"
	}
	return []string{"--update-addons=" + joinPairs(switches)}
}

const anyNetwork = "any"

var authorizedNetworks = func() valueType {
	t := setOf(cidr)
	t.name += ", or " + anyNetwork
	t.parse = func(n *node, text string) (string, error) {
		if strings.EqualFold(text, anyNetwork) {
			return anyNetwork, nil
		}
		return cidr.parse(n, text)
	}
	return t
}()

func readAuthorizedNetworks(s *situation) (value, error) {
	config := s.live.Get("controlPlaneEndpointsConfig.ipEndpointsConfig.authorizedNetworksConfig")
	if !config.Exists() {
		config = s.live.Get("masterAuthorizedNetworksConfig")
	}
	if !config.Get("enabled").Bool() {
		return one(anyNetwork), nil
	}
	return authorizedNetworks.readValue(config.Get("cidrBlocks.#.cidrBlock"))
}

func authorizedNetworkFlags(_ *situation, ranges value) []string {
	if ranges.text() == anyNetwork {
		return []string{"--no-enable-master-authorized-networks"}
	}
	return append([]string{"--enable-master-authorized-networks"}, optionalFlag("--master-authorized-networks", ranges.text())...)
}

func unlessAnyNetwork(_ *situation, ranges value) value {
	if ranges.text() == anyNetwork {
		return value{}
	}
	return ranges
}
