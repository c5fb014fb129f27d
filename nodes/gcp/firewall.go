package gcp

import (
	"regexp"
	"slices"

	"salmon/internal/decl"
	"salmon/nodes"
)

var firewallRule = kind{
	name: "firewall-rule", doc: "A rule that allows or denies traffic on a network.",
	example: "- kind: firewall-rule\n  name: shop-https\n  network: shop\n  allow: [tcp:443]\n  source-ranges: [0.0.0.0/0]\n  target-tags: [web]\n",
	notes: []string{
		"Every key is compared, declared or not: a list that is left out means empty, so a rule that was widened by hand is drift.",
		"An ingress rule must name a source. An egress rule with no destination is for 0.0.0.0/0.",
	},
	roles: []string{"roles/compute.securityAdmin"},
	api:   computeAPI, command: "compute firewall-rules", collection: "firewalls", scope: global,
	mark: inDescription, merges: []string{"delete"},
	fields: []field{
		{key: "network", path: "network", value: refTo("network"), change: fixed, initial: "default", doc: "The network that it guards."},
		{key: "direction", path: "direction", value: enum(map[string]string{"IN": "INGRESS", "OUT": "EGRESS"}, "INGRESS", "EGRESS"), change: fixed, implied: true, absent: "INGRESS", doc: "Which way the traffic goes."},
		{key: "allow", path: "allowed", value: portRules, change: live, implied: true, whyFixed: actionIsFixed, doc: "What it allows, as tcp:22, udp:8000-9000, icmp or all."},
		{key: "deny", flag: "rules", path: "denied", value: portRules, change: live, implied: true, whyFixed: actionIsFixed, createFlags: denyFlags, doc: "What it denies, written as for allow."},
		{key: "action", value: oneOf("allow", "deny"), doc: "With rules, gcloud's other way to write allow or deny."},
		{key: "rules", value: portRules, doc: "What action applies to."},
		{key: "source-ranges", path: "sourceRanges", value: setOf(cidr), change: live, implied: true, doc: "Where the traffic comes from."},
		{key: "source-tags", path: "sourceTags", value: setOf(resourceName), change: live, implied: true, doc: "The instances that it comes from, by tag."},
		{key: "source-service-accounts", path: "sourceServiceAccounts", value: setOf(account), change: live, implied: true, doc: "The instances that it comes from, by account."},
		{key: "destination-ranges", path: "destinationRanges", value: setOf(cidr), change: live, implied: true, doc: "Where the traffic goes."},
		{key: "target-tags", path: "targetTags", value: setOf(resourceName), change: live, implied: true, doc: "The instances that it applies to, by tag; else all."},
		{key: "target-service-accounts", path: "targetServiceAccounts", value: setOf(account), change: live, implied: true, doc: "The instances that it applies to, by account."},
		{key: "priority", path: "priority", value: number(0, 65535), change: live, implied: true, absent: "1000", doc: "Of rules that match, the lowest number counts; 1000 if left out."},
		{key: "disabled", path: "disabled", value: boolean, change: live, implied: true, absent: "false", doc: "Keeps the rule, without effect."},
		descriptionField(live),
	},
	prepare:      prepareFirewallRule,
	validate:     validateFirewallRule,
	serves:       guards,
	madeByOthers: madeByGKE(`^(gke-.*-[0-9a-f]{8}-[a-z]+|k8s2?-.*[0-9a-f]{16}.*|k8s2-.*)$`),
}

// madeByGKE knows GKE's resources by name, where nothing else tells them apart.
func madeByGKE(pattern string) func(*situation) string {
	names := regexp.MustCompile(pattern)
	return func(s *situation) string {
		if names.MatchString(s.name) && s.readClaim().owner == "" {
			return "GKE"
		}
		return ""
	}
}

func denyFlags(_ *situation, rules value) []string {
	if rules.empty() {
		return nil
	}
	return []string{"--action=DENY", "--rules=" + rules.text()}
}

func actionIsFixed(_ *situation, c change) string {
	if c.live.empty() || c.declared.empty() {
		return "a rule cannot change between allow and deny"
	}
	return ""
}

func prepareFirewallRule(_ *node, keys nodes.Keys, r *decl.Report) {
	if _, declared := keys["network"]; !declared {
		keys["network"] = nodes.Text("default")
	}
	action, hasAction := decl.Scalar(keys, "action", r, func(text string) (string, error) { return decl.Choice(text, []string{"allow", "deny"}) })
	rules, hasRules := keys["rules"]
	if _, twice := keys[action]; hasAction && hasRules && !twice {
		keys[action] = rules
	} else if hasAction || hasRules {
		r.Addf(nodes.Pos{}, "action and rules go together, in place of allow or deny: write allow: or deny: alone")
	}
	delete(keys, "action")
	delete(keys, "rules")
}

func validateFirewallRule(n *node) (flaws []flaw) {
	some := func(keys ...string) bool {
		return slices.ContainsFunc(keys, func(key string) bool { _, later := n.deferred[key]; return later || !n.values[key].empty() })
	}
	if some("allow") == some("deny") {
		flaws = append(flaws, flaw{"deny", "a rule either allows or denies: give it one of allow and deny, such as allow: [tcp:22]"})
	}
	if some("source-tags", "target-tags") && some("source-service-accounts", "target-service-accounts") {
		flaws = append(flaws, flaw{"target-tags", "a rule cannot mix tags and service accounts: use one or the other"})
	}
	switch ingress := n.text("direction") != "EGRESS"; {
	case ingress && !some("source-ranges", "source-tags", "source-service-accounts"):
		flaws = append(flaws, flaw{"allow", "an ingress rule must name a source, or it would be open to the whole internet: " +
			"add source-ranges, source-tags or source-service-accounts"})
	case !ingress && some("source-tags", "source-service-accounts"):
		flaws = append(flaws, flaw{"direction", "an egress rule has no source instances: use target-tags or target-service-accounts"})
	case !ingress && !some("destination-ranges"):
		n.values["destination-ranges"] = one("0.0.0.0/0") // as GCP fills it in
	}
	return append(flaws, n.sameProject("network")...)
}

// guards reports whether the rule applies to a machine, as far as the recipe shows.
func guards(rule, other *node) bool {
	if !other.mayBeOn(rule.text("network")) {
		return false
	}
	tags, accounts := rule.values["target-tags"], rule.values["target-service-accounts"]
	return tags.empty() && accounts.empty() || other.kind.name == "cluster" || // its nodes have tags that no recipe shows
		len(tags.minus(other.values["tags"])) < len(tags.items) || slices.Contains(accounts.items, other.text("service-account"))
}
