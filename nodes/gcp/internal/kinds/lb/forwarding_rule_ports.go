package lb

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"salmon/internal/decl"
	"salmon/nodes/gcp/internal/kind"
)

const allPorts = "ALL"

// ports is normalized to merged ranges, since GCP returns 80 as 80-80, and an internal 80-81 as two ports.
var ports = kind.Tidied(kind.SetOf(kind.Normalised("port, range or ALL", parsePortRange)), mergePorts)

func parsePortRange(text string) (string, error) {
	if strings.EqualFold(text, allPorts) {
		return allPorts, nil
	}
	from, to, _ := strings.Cut(text, "-")
	first, badFirst := decl.Int(from, 1, kind.LastPort)
	last, badLast := decl.Int(cmp.Or(to, from), first, kind.LastPort)
	if badFirst != nil || badLast != nil {
		return "", fmt.Errorf("%q is not a valid port: write one such as 443, a range such as 8000-8004, or ALL", text)
	}
	return spellRange(first, last), nil
}

func spellRange(first, last int) string {
	switch {
	case first == last:
		return strconv.Itoa(first)
	case first == 1 && last == kind.LastPort:
		return allPorts
	}
	return fmt.Sprintf("%d-%d", first, last)
}

func endsOf(item string) (first, last int) {
	if item == allPorts {
		return 1, kind.LastPort
	}
	from, to, _ := strings.Cut(item, "-")
	return kind.One(from).Number(), kind.One(cmp.Or(to, from)).Number()
}

func mergePorts(items []string) (merged []string) {
	start := func(item string) int { first, _ := endsOf(item); return first }
	for _, item := range slices.SortedFunc(slices.Values(items), func(a, b string) int { return start(a) - start(b) }) {
		first, last := endsOf(item)
		if n := len(merged); n > 0 {
			if from, to := endsOf(merged[n-1]); first <= to+1 {
				merged, first, last = merged[:n-1], from, max(to, last)
			}
		}
		merged = append(merged, spellRange(first, last))
	}
	return merged
}

func readPorts(o kind.Observed) (kind.Value, error) {
	switch {
	case o.Get("allPorts").Bool():
		return kind.One(allPorts), nil
	case o.Get("portRange").Exists():
		item, err := parsePortRange(o.Get("portRange").String())
		return kind.One(item), err
	}
	return ports.ReadValue(o.Get("ports"))
}

// portsFlag omits --ports for all ports of a target pool, since gcloud does not accept ALL there.
func portsFlag(o kind.Observed, v kind.Value) []string {
	if v.Text() == allPorts && o.Has("target-pool") {
		return nil
	}
	return kind.OptionalFlag("--ports", v.Text())
}

func checkPorts(d kind.Declared) []kind.FieldError {
	items, count := d.Value("ports").Items, 0
	for _, item := range items {
		first, last := endsOf(item)
		count += last - first + 1
	}
	why := ""
	switch few := count <= 5 || d.Value("ports").Text() == allPorts; {
	case d.Value("ports").Waits():
	case slices.ContainsFunc(proxyKeys, d.Has) && count != 1:
		why = "a rule that leads to a proxy has exactly one port: write for example ports: 443, and a rule for each"
	case d.Has("target-pool") && len(items) > 1:
		why = "a rule that leads to a target pool has one range: write for example ports: 80-443"
	case d.Has("backend-service") && (count == 0 || !few && (schemeOf(d) == "INTERNAL" || len(items) > 1)):
		why = "a passthrough rule has up to five ports, or all: write for example ports: [80, 443], or ports: ALL"
	}
	if why == "" {
		return nil
	}
	return kind.Invalid("ports", why)
}
