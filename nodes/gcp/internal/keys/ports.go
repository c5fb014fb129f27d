package keys

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"salmon/internal/decl"
	"salmon/nodes"
	"salmon/nodes/gcp/internal/kind"
)

// PortRules is a firewall rule's protocols and ports, whatever their order and grouping.
var PortRules = kind.Type{
	Name: "protocol and ports", Form: nodes.FormList, Parse: parsePortRules, Read: readPortRules,
}

// A portRule is a protocol and a range of its ports. One with no ports has them all.
type portRule struct {
	protocol string
	from, to int
}

var (
	portRulePattern = regexp.MustCompile(`^([a-z]+|\d{1,3}) *(?:: *(\d{1,5}) *(?:- *(\d{1,5}))?)?$`)
	protocolNames   = map[string]string{"1": "icmp", "6": "tcp", "17": "udp", "50": "esp", "51": "ah", "132": "sctp"}
	knownProtocols  = []string{"all", "tcp", "udp", "icmp", "esp", "ah", "sctp", "ipip"}
)

func parsePortRule(text string) (portRule, error) {
	bad := fmt.Errorf("%q is not a valid protocol with ports: write one such as tcp:22, udp:8000-9000, icmp or all",
		text)
	parts := portRulePattern.FindStringSubmatch(strings.ToLower(text))
	if parts == nil {
		return portRule{}, bad
	}
	protocol := parts[1]
	if number, err := strconv.Atoi(protocol); err == nil && number <= 255 {
		protocol = cmp.Or(protocolNames[strconv.Itoa(number)], strconv.Itoa(number))
	} else if !slices.Contains(knownProtocols, protocol) {
		return portRule{}, bad
	}
	if parts[2] == "" {
		return portRule{protocol, 0, kind.LastPort}, nil
	}
	rule := portRule{protocol, kind.One(parts[2]).Number(), kind.One(cmp.Or(parts[3], parts[2])).Number()}
	if rule.from > rule.to || rule.to > kind.LastPort || protocol != "tcp" && protocol != "udp" && protocol != "sctp" {
		return portRule{}, bad
	}
	return rule, nil
}

func parsePortRules(_ kind.Declared, v nodes.Value) (kind.Value, error) {
	var rules []portRule
	withPorts := ""
	err := decl.Each(v, func(text string) error {
		// gcloud would read the 80 of tcp:22,80 as IP protocol 80.
		if withPorts != "" && strings.Trim(text, "0123456789-") == "" {
			return fmt.Errorf("%s has no protocol: write %s:%[1]s, or list protocol numbers first", text, withPorts)
		}
		rule, err := parsePortRule(text)
		if rules = append(rules, rule); strings.Contains(text, ":") {
			withPorts = rule.protocol
		}
		return err
	})
	return mergePortRules(rules), err
}

func readPortRules(list gjson.Result) (kind.Value, error) {
	if !list.IsArray() {
		return kind.Value{}, errors.New("it is not a list")
	}
	var rules []portRule
	for _, entry := range list.Array() {
		protocol := entry.Get("IPProtocol").String() + entry.Get("ipProtocol").String() // as in a policy's rule
		written := []string{protocol}
		if ports := entry.Get("ports").Array(); len(ports) > 0 {
			written = nil
			for _, port := range ports {
				written = append(written, protocol+":"+port.String())
			}
		}
		for _, text := range written {
			rule, err := parsePortRule(text)
			if err != nil {
				return kind.Value{}, err
			}
			rules = append(rules, rule)
		}
	}
	return mergePortRules(rules), nil
}

// mergePortRules joins ranges that touch, so that equal sets of ports compare equal.
func mergePortRules(rules []portRule) (merged kind.Value) {
	if slices.ContainsFunc(rules, func(r portRule) bool { return r.protocol == "all" }) {
		return kind.One("all")
	}
	slices.SortFunc(rules, func(a, b portRule) int {
		return cmp.Or(strings.Compare(a.protocol, b.protocol), a.from-b.from)
	})
	for len(rules) > 0 {
		rule := rules[0]
		rules = rules[1:]
		for len(rules) > 0 && rules[0].protocol == rule.protocol && rules[0].from <= rule.to+1 {
			rule.to, rules = max(rule.to, rules[0].to), rules[1:]
		}
		merged.Items = append(merged.Items, rule.String())
	}
	return merged
}

func (r portRule) String() string {
	switch {
	case r.from == 0 && r.to == kind.LastPort:
		return r.protocol
	case r.from == r.to:
		return fmt.Sprintf("%s:%d", r.protocol, r.from)
	}
	return fmt.Sprintf("%s:%d-%d", r.protocol, r.from, r.to)
}
