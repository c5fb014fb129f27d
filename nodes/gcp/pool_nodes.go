package gcp

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"salmon/internal/decl"
)

const (
	kubernetesName = `[a-zA-Z0-9](?:[-_.a-zA-Z0-9]{0,61}[a-zA-Z0-9])?`
	kubernetesKey  = `(?:[a-z0-9][-.a-z0-9]{0,252}/)?` + kubernetesName
)

var kubernetesLabels = mapOf(
	checkBy("Kubernetes label key", kubernetesKey, "use at most 63 letters, digits, hyphens, underscores and dots, perhaps after a domain and a slash"),
	matching("Kubernetes label value", `(?:`+kubernetesName+`)?`, "use at most 63 letters, digits, hyphens, underscores and dots"))

var (
	taintPattern = regexp.MustCompile(`^(` + kubernetesKey + `)(?:=(` + kubernetesName + `)?)?:([-_a-zA-Z]+)$`)
	taintEffects = []string{"NoSchedule", "PreferNoSchedule", "NoExecute"}
	// gkeTaintKeys are those of the taints that GKE gives special nodes.
	gkeTaintKeys = []string{
		"nvidia.com/gpu", "google.com/tpu", "sandbox.gke.io/runtime", "kubernetes.io/arch", "node.kubernetes.io/os", "cloud.google.com/gke-queued",
	}
)

// taints are spelled KEY=VALUE:Effect.
var taints = func() valueType {
	t := setOf(scalar("taint", parseTaint))
	t.readWhole = func(list gjson.Result) (value, error) {
		items, err := readEach(list, func(taint gjson.Result) (string, error) {
			return parseTaint(taint.Get("key").Str + "=" + taint.Get("value").Str + ":" + taint.Get("effect").Str)
		})
		return set(items...), err
	}
	return t
}()

func parseTaint(text string) (string, error) {
	parts := taintPattern.FindStringSubmatch(text)
	if parts == nil {
		return "", fmt.Errorf("%q is no taint: write one such as dedicated=batch:NoSchedule", text)
	}
	effect, err := decl.Choice(parts[3], taintEffects)
	return parts[1] + "=" + parts[2] + ":" + effect, err
}

func taintKey(taint string) string {
	key, _, _ := strings.Cut(taint, "=")
	return key
}

// splitTaints tells the taints that GKE added from the rest. One whose key the recipe names is the recipe's.
func splitTaints(s *situation) (gkes, others []string, err error) {
	held, err := taints.readValue(s.live.Get("config.taints"))
	for _, taint := range held.items {
		key := taintKey(taint)
		declared := slices.ContainsFunc(s.values["node-taints"].items, func(own string) bool { return taintKey(own) == key })
		if slices.Contains(gkeTaintKeys, key) && !declared {
			gkes = append(gkes, taint)
		} else {
			others = append(others, taint)
		}
	}
	return gkes, others, err
}

func readTaints(s *situation) (value, error) {
	_, others, err := splitTaints(s)
	return set(others...), err
}

// withoutSandboxKeys drops the labels or taints of GKE Sandbox, which GKE keeps by itself and refuses to be sent.
func withoutSandboxKeys(items []string) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(items), func(item string) bool {
		return strings.HasPrefix(item, "sandbox.gke.io/")
	}), ",")
}

func createNodeLabelFlags(_ *situation, labels value) []string {
	return optionalFlag("--node-labels", withoutSandboxKeys(strings.Split(joinPairs(labels.pairs), ",")))
}

func updateNodeLabelFlags(_ *situation, c change) []string {
	return []string{"--node-labels=" + withoutSandboxKeys(strings.Split(applied(c.live.pairs, c), ","))}
}

func createTaintFlags(_ *situation, taints value) []string {
	return optionalFlag("--node-taints", withoutSandboxKeys(taints.items))
}

// taintFlags carries GKE's taints over, since the flag replaces all.
func taintFlags(s *situation, c change) []string {
	gkes, _, _ := splitTaints(s) // readTaints has told of any error
	return []string{"--node-taints=" + withoutSandboxKeys(set(append(gkes, c.declared.items...)...).items)}
}

func checkTaints(n *node) []flaw {
	sorted := n.values["node-taints"].items
	for i := 1; i < len(sorted); i++ {
		if key := taintKey(sorted[i]); key == taintKey(sorted[i-1]) {
			return []flaw{{"node-taints", "node-taints: two have the key " + key + ", and gcloud would keep only one: remove the other"}}
		}
	}
	return nil
}

var imageType = func() valueType {
	check := checkBy("image type", `[A-Z][_A-Z0-9]*`, "write one such as COS_CONTAINERD")
	return normalised("image type", func(text string) (string, error) {
		text = strings.ReplaceAll(strings.ToUpper(text), "-", "_")
		return text, check(text)
	})
}()

func diskTypeFlags(s *situation, diskType value) []string {
	if !s.has("disk-type") && s.has("machine-type") && !takesStandardDisks(s.text("machine-type")) {
		return nil
	}
	return []string{"--disk-type=" + diskType.text()}
}

var nodeAccelerators = subKeys(
	subKey{key: "type", path: "acceleratorType", value: catalogName("accelerator type", "nvidia-tesla-t4"), required: true},
	subKey{key: "count", path: "acceleratorCount", value: number(1, 64), absent: "1"},
	subKey{key: "gpu-driver-version", path: "gpuDriverInstallationConfig.gpuDriverVersion",
		value: enum(map[string]string{"INSTALLATION_DISABLED": "disabled"}, "default", "latest", "disabled")},
	subKey{key: "gpu-partition-size", path: "gpuPartitionSize", value: catalogName("partition size", "1g.5gb")},
	subKey{key: "gpu-sharing-strategy", path: "gpuSharingConfig.gpuSharingStrategy", value: oneOf("time-sharing", "mps")},
	subKey{key: "max-shared-clients-per-gpu", path: "gpuSharingConfig.maxSharedClientsPerGpu", value: number(2, 48)},
)

// sameAccelerator compares the parts that are declared: GKE fills in others, such as the driver.
func sameAccelerator(s *situation, live, declared value) bool {
	parts := func(v value) value { return set(strings.Split(v.text(), ",")...) }
	return len(live.items) == len(declared.items) && includes(s, parts(live), parts(declared))
}

// acceleratorFlags carries over the parts that are not declared, since the flag replaces all. Only the driver suits another type.
func acceleratorFlags(_ *situation, c change) []string {
	live, parts := c.live.text(), c.declared.text()
	sameType := subKeyOf(live, "type") == subKeyOf(parts, "type")
	for part := range strings.SplitSeq(live, ",") {
		if key, _, _ := strings.Cut(part, "="); subKeyOf(parts, key) == "" && (sameType || key == "gpu-driver-version") {
			parts += "," + part
		}
	}
	return []string{"--accelerator=" + parts}
}

func whyAcceleratorIsFixed(s *situation, c change) string {
	from, to := s.liveValue("machine-type").text(), s.expected("machine-type").text()
	switch {
	case c.declared.empty():
		return "gcloud cannot take a pool's GPUs away"
	case !c.live.empty() && familyOf(from) != familyOf(to):
		return "gcloud cannot change a pool's GPUs and its machine family together"
	}
	return ""
}

const (
	mostLocalSSDs   = 32
	machinesOwnSSDs = "count=0"
)

var localSSDs = subKeys(subKey{key: "count", path: "localSsdCount", value: number(0, mostLocalSSDs), absent: "0"})

func sameLocalSSDs(_ *situation, live, declared value) bool {
	return live.text() == declared.text() || declared.text() == machinesOwnSSDs && !live.empty()
}

func unlessOnlyDataCache(s *situation, ssds value) value {
	if ssds.text() == machinesOwnSSDs && s.liveValue("data-cache-count").number() > 0 {
		return value{}
	}
	return ssds
}

var podSandbox = func() valueType {
	t := subKeys(subKey{key: "type", path: "type", value: oneOf("gvisor"), required: true})
	read := t.readWhole
	t.readWhole = func(config gjson.Result) (value, error) {
		if config.IsObject() && len(config.Map()) == 0 {
			return value{}, nil
		}
		return read(config)
	}
	return t
}()

var reservationAffinity = enum(
	map[string]string{"UNSPECIFIED": "any", "ANY_RESERVATION": "any", "NO_RESERVATION": none, "SPECIFIC_RESERVATION": "specific"}, "any", none, "specific")
