package networks

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"salmon/internal/sandbox/api/compute/gce"
	"salmon/internal/sandbox/core"
)

// A firewallPolicy is a network's. Those of folders and organizations are not imitated.
type firewallPolicy struct {
	gce.Header
	Rules          []policyRule  `json:"rules,omitempty"`
	Associations   []association `json:"associations,omitempty"`
	RuleTupleCount int           `json:"ruleTupleCount"`
	SelfLinkWithID string        `json:"selfLinkWithId,omitempty"`
	Fingerprint    string        `json:"fingerprint,omitempty"`
}

type policyRule struct {
	Kind           string       `json:"kind"`
	Priority       int          `json:"priority"`
	Action         string       `json:"action"`
	Direction      string       `json:"direction"`
	Description    string       `json:"description"`
	Match          ruleMatch    `json:"match"`
	EnableLogging  bool         `json:"enableLogging"`
	RuleTupleCount int          `json:"ruleTupleCount"`
	Unknown        core.Unknown `json:",embed"`
}

type ruleMatch struct {
	Sources      []string       `json:"srcIpRanges,omitempty"`
	Destinations []string       `json:"destIpRanges,omitempty"`
	Protocols    []layer4Config `json:"layer4Configs,omitempty"`
	Unknown      core.Unknown   `json:",embed"`
}

type layer4Config struct {
	Protocol string   `json:"ipProtocol"`
	Ports    []string `json:"ports,omitempty"`
}

type association struct {
	Name    string `json:"name"`
	Network string `json:"attachmentTarget"`
}

// firstDefaultRule is the priority from which the four rules that every policy has follow.
const firstDefaultRule = 2147483644

func (p *firewallPolicy) Uses() []string {
	var used []string
	for _, a := range p.Associations {
		used = append(used, core.Relative(a.Network))
	}
	return used
}

func (p *firewallPolicy) Derive(*core.Store) {
	slices.SortFunc(p.Rules, func(a, b policyRule) int { return cmp.Compare(a.Priority, b.Priority) })
	p.RuleTupleCount, p.Fingerprint = 0, gce.Fingerprint(p.ID, p.Description, p.Rules, p.Associations)
	for _, rule := range p.Rules {
		p.RuleTupleCount += rule.RuleTupleCount
	}
}

func (s *API) serveFirewallPolicies() {
	policies := gce.Collection[firewallPolicy]{
		Name: "firewallPolicies", Kind: "firewallPolicy", Scopes: []string{gce.Regional, gce.Global},
		Complete: completeFirewallPolicy,
		Remove: func(p *firewallPolicy) (gce.Change, error) {
			if len(p.Associations) > 0 {
				return gce.Change{}, gce.InUse("firewall_policy", p.Path(), core.Relative(p.Associations[0].Network))
			}
			return gce.Change{}, nil
		},
	}.Serve(s.Base)
	policies.Action("addRule", addPolicyRule)
	policies.Action("patchRule", patchPolicyRule)
	policies.Action("removeRule", func(r *core.Request, p *firewallPolicy) (gce.Change, error) {
		i, err := p.ruleAskedFor(r)
		if err == nil {
			err = gce.CheckBetween("priority", p.Rules[i].Priority, 0, firstDefaultRule-1)
		}
		return gce.Change{Finish: func() { p.Rules = slices.Delete(p.Rules, i, i+1) }}, err
	})
	policies.Read("GET", "getRule", func(r *core.Request, p *firewallPolicy) (any, error) {
		i, err := p.ruleAskedFor(r)
		if err != nil {
			return nil, err
		}
		return p.Rules[i], nil
	})
	policies.Action("addAssociation", s.addAssociation)
	policies.Action("removeAssociation", func(r *core.Request, p *firewallPolicy) (gce.Change, error) {
		i, err := p.associationAskedFor(r)
		return gce.Change{Finish: func() {
			p.Associations = slices.Delete(p.Associations, i,
				i+1)
			s.Store.Reindex(p.Path())
		}}, err
	})
	policies.Read("GET", "getAssociation", func(r *core.Request, p *firewallPolicy) (any, error) {
		i, err := p.associationAskedFor(r)
		if err != nil {
			return nil, err
		}
		return p.Associations[i], nil
	})
}

// completeFirewallPolicy ignores the rules and associations that are sent: they have verbs of their own.
func completeFirewallPolicy(p, current *firewallPolicy) error {
	p.Description, p.SelfLinkWithID = core.OrDefault(p.Description, ""), p.LinkWithID()
	if current != nil {
		p.Rules, p.Associations = current.Rules, current.Associations
		return nil
	}
	p.Rules, p.Associations = nil, nil
	for i, everywhere := range []string{"::/0", "::/0", "0.0.0.0/0", "0.0.0.0/0"} {
		rule := policyRule{Priority: firstDefaultRule + i, Action: "goto_next", Direction: "INGRESS"}
		rule.Match = ruleMatch{Sources: []string{everywhere}, Protocols: []layer4Config{{Protocol: "all"}}}
		if i%2 == 0 {
			rule.Direction, rule.Match.Sources, rule.Match.Destinations = "EGRESS", nil, rule.Match.Sources
		}
		rule.Description = "default " + strings.ToLower(rule.Direction) + " rule"
		rule.addDefaults()
		p.Rules = append(p.Rules, rule)
	}
	return nil
}

func (p *firewallPolicy) ruleWith(priority int) int {
	return slices.IndexFunc(p.Rules, func(rule policyRule) bool { return rule.Priority == priority })
}

func (p *firewallPolicy) ruleAskedFor(r *core.Request) (int, error) {
	priority, err := strconv.Atoi(r.Query.Get("priority"))
	if err != nil || p.ruleWith(priority) < 0 {
		return 0, gce.Invalid("priority", r.Query.Get("priority"),
			"The firewall policy does not contain a rule at priority %s.", r.Query.Get("priority"))
	}
	return p.ruleWith(priority), nil
}

func addPolicyRule(r *core.Request, p *firewallPolicy) (gce.Change, error) {
	var rule policyRule
	err := core.FirstError(r.Decode(&rule), p.completeRule(&rule, -1))
	return gce.Change{Finish: func() { p.Rules = append(p.Rules, rule) }}, err
}

func patchPolicyRule(r *core.Request, p *firewallPolicy) (gce.Change, error) {
	i, err := p.ruleAskedFor(r)
	if err != nil {
		return gce.Change{}, err
	}
	next, err := core.Patched(&p.Rules[i], r.Body)
	if err != nil {
		return gce.Change{}, err
	}
	return gce.Change{Finish: func() { p.Rules[i] = *next }}, p.completeRule(next, i)
}

func (rule *policyRule) addDefaults() {
	rule.Kind, rule.Direction = "compute#firewallPolicyRule", cmp.Or(rule.Direction, "INGRESS")
	rule.RuleTupleCount = len(rule.Match.Sources) + len(rule.Match.Destinations) + len(rule.Match.Protocols)
}

// completeRule checks the rule that is to be at an index, which is -1 for a new one.
func (p *firewallPolicy) completeRule(rule *policyRule, index int) error {
	rule.addDefaults()
	match, otherEnd, prefix := rule.Match, rule.Match.Sources, "src"
	if rule.Direction == "EGRESS" {
		otherEnd, prefix = match.Destinations, "dest"
	}
	hasOtherEnd := len(otherEnd) > 0
	for field, value := range match.Unknown {
		hasOtherEnd = hasOtherEnd || strings.HasPrefix(field, prefix) && string(value) != "[]"
	}
	switch taken := p.ruleWith(rule.Priority); {
	case taken >= 0 && taken != index:
		return gce.Invalid("resource.priority", rule.Priority, "Cannot have rules with the same priorities.")
	case len(match.Protocols) == 0:
		return gce.Invalid("resource.match.layer4Configs", "", "At least one layer 4 config must be specified.")
	case !hasOtherEnd:
		return gce.Invalid("resource.match", "", "An ingress rule needs a source, and an egress rule a destination.")
	}
	checks := []error{
		gce.CheckBetween("resource.priority", rule.Priority, 0, firstDefaultRule-1),
		gce.CheckEnum("resource.action", rule.Action, "allow", "deny", "goto_next", "apply_security_profile_group"),
		checkFirewallRanges(slices.Concat(match.Sources, match.Destinations)),
	}
	for _, config := range match.Protocols {
		checks = append(checks, portRule(config).check())
	}
	return core.FirstError(checks...)
}

func (p *firewallPolicy) associationAskedFor(r *core.Request) (int, error) {
	name := r.Query.Get("name")
	i := slices.IndexFunc(p.Associations, func(a association) bool { return a.Name == name })
	if i < 0 {
		return 0, gce.Invalid("name", name, "An association with that name does not exist.")
	}
	return i, nil
}

// addAssociation gives a network its one global policy, or its one for a region.
func (s *API) addAssociation(r *core.Request, p *firewallPolicy) (gce.Change, error) {
	var sent association
	if err := core.FirstError(r.Decode(&sent),
		s.CompleteLink(&p.Header, "attachmentTarget", &sent.Network, "networks")); err != nil {
		return gce.Change{}, err
	}
	if slices.ContainsFunc(p.Associations, func(a association) bool { return a.Name == sent.Name }) {
		return gce.Change{}, gce.Invalid("name", sent.Name, "An association with that name already exists.")
	}
	rivals := slices.DeleteFunc(core.UsersOfType[firewallPolicy](s.Store, core.Relative(sent.Network)),
		func(other *firewallPolicy) bool { return other.Region != p.Region })
	if len(rivals) > 0 && !strings.EqualFold(r.Query.Get("replaceExistingAssociation"), "true") {
		return gce.Change{},
			gce.Invalid("attachmentTarget", sent.Network, "An association already exists for the network.")
	}
	return gce.Change{Finish: func() {
		for _, other := range rivals {
			other.Associations = slices.DeleteFunc(other.Associations,
				func(a association) bool { return a.Network == sent.Network })
			s.Store.Reindex(other.Path())
		}
		p.Associations = append(p.Associations, sent)
		s.Store.Reindex(p.Path())
	}}, nil
}
