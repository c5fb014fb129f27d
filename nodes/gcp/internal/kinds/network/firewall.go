package network

import (
	"regexp"
	"slices"

	"salmon/internal/decl"
	"salmon/nodes"
	"salmon/nodes/gcp/internal/keys"
	"salmon/nodes/gcp/internal/kind"
)

var firewallRuleKind = &kind.Kind{
	Name: "firewall-rule", Doc: "A rule that allows or denies traffic on a network.",
	Example: `- kind: firewall-rule
  name: shop-https
  network: shop
  allow: [tcp:443]
  source-ranges: [0.0.0.0/0]
  target-tags: [web]
`,
	Notes: []string{
		"Every key but the logging ones is compared, declared or not: a list that is left out means empty, " +
			"so a rule that was widened by hand is drift.",
		"An ingress rule must name a source. An egress rule with no destination is for 0.0.0.0/0.",
	},
	Roles: []string{"roles/compute.securityAdmin"},
	API:   kind.ComputeAPI, Command: "compute firewall-rules", Collection: "firewalls", Scope: kind.Global,
	Merges: []string{"delete"},
	Owner:  kind.Owner{Mark: kind.InDescription},
	Delete: kind.Delete{Data: kind.NoData},
	Fields: append([]kind.Field{
		{Key: "network", Path: "network", Type: kind.RefTo("network"), Change: kind.Fixed, Initial: "default",
			Relation: kind.On,
			Doc:      "The network that it guards."},
		{Key: "direction", Path: "direction",
			Type:   kind.Enum(map[string]string{"IN": "INGRESS", "OUT": "EGRESS"}, "INGRESS", "EGRESS"),
			Change: kind.Fixed, Implied: true, Absent: "INGRESS",
			Doc: "Which way the traffic goes."},
		{Key: "allow", Path: "allowed", Type: keys.PortRules, Change: kind.Live, Implied: true,
			WhyFixed: actionIsFixed,
			Doc:      "What it allows, as tcp:22, udp:8000-9000, icmp or all."},
		{Key: "deny", Flag: "rules", Path: "denied", Type: keys.PortRules, Change: kind.Live, Implied: true,
			WhyFixed: actionIsFixed, CreateFlags: denyFlags,
			Doc: "What it denies, written as for allow."},
		{Key: "action", Type: kind.OneOf("allow", "deny"),
			Doc: "With rules, gcloud's other way to write allow or deny."},
		{Key: "rules", Type: keys.PortRules, Doc: "What action applies to."},
		{Key: "source-ranges", Path: "sourceRanges", Type: kind.SetOf(kind.CIDR), Change: kind.Live,
			Implied: true,
			Doc:     "Where the traffic comes from."},
		{Key: "source-tags", Path: "sourceTags", Type: kind.SetOf(kind.ResourceName), Change: kind.Live,
			Implied: true,
			Doc:     "The instances that it comes from, by tag."},
		{Key: "source-service-accounts", Path: "sourceServiceAccounts", Type: kind.SetOf(keys.Account),
			Loose: true, Change: kind.Live, Implied: true,
			Doc: "The instances that it comes from, by account."},
		{Key: "destination-ranges", Path: "destinationRanges", Type: kind.SetOf(kind.CIDR), Change: kind.Live,
			Implied: true,
			Doc:     "Where the traffic goes."},
		{Key: "target-tags", Path: "targetTags", Type: kind.SetOf(kind.ResourceName), Change: kind.Live,
			Implied: true,
			Doc:     "The instances that it applies to, by tag; else all."},
		{Key: "target-service-accounts", Path: "targetServiceAccounts", Type: kind.SetOf(keys.Account),
			Loose: true, Change: kind.Live, Implied: true,
			Doc: "The instances that it applies to, by account."},
		{Key: "priority", Path: "priority", Type: kind.Number(0, 65535), Change: kind.Live, Implied: true,
			Absent: "1000",
			Doc:    "Of rules that match, the lowest number counts; 1000 if left out."},
		{Key: "disabled", Path: "disabled", Type: kind.Boolean, Change: kind.Live, Implied: true,
			Absent: "false",
			Doc:    "Keeps the rule, without effect."},
		kind.DescriptionField(kind.Live),
	}, kind.Added(
		kind.Field{Key: "enable-logging", Path: "logConfig.enable", Type: kind.Boolean, Change: kind.Live,
			Absent: "false",
			Doc:    "Logs the connections that it matches."},
		kind.Field{Key: "logging-metadata", Path: "logConfig.metadata", Type: logMetadata, Change: kind.Live,
			Export:      onlyIf("enable-logging"),
			UpdateFlags: kind.Restated("enable-logging", "logging-metadata"),
			Reset:       kind.ResetTo("include-all").While("enable-logging"),
			Doc:         "Whether those logs say which instances and networks."},
	)...),
	Locator: kind.Compute{}, Behavior: firewallRule{},
}

type firewallRule struct{ kind.Default }

func (firewallRule) Links(d kind.Declared) kind.Links {
	return kind.Links{Serves: func(other kind.Declared) bool { return guards(d, other) }}
}

var gkeRuleName = regexp.MustCompile(`^(gke-.*-[0-9a-f]{8}-[a-z]+|k8s2?-.*[0-9a-f]{16}.*|k8s2-.*)$`)

var defaultRuleName = regexp.MustCompile(`^default-allow-(icmp|internal|rdp|ssh)$`)

func (firewallRule) MadeBy(o kind.Observed) kind.Maker {
	if defaultRuleName.MatchString(o.Name()) && kind.BaseName(o.Live("network").Text()) == "default" &&
		o.Claim().Owner == "" {
		return kind.Maker{Name: "the default network", Watched: true}
	}
	return keys.MadeByGKE(o, gkeRuleName)
}

func denyFlags(_ kind.Observed, rules kind.Value) []string {
	if rules.Empty() {
		return nil
	}
	return []string{"--action=DENY", "--rules=" + rules.Text()}
}

func actionIsFixed(_ kind.Observed, c kind.Change) string {
	if c.Live.Empty() || c.Declared.Empty() {
		return "a rule cannot change between allow and deny"
	}
	return ""
}

func (firewallRule) Prepare(d kind.Draft) {
	keys, r := d.Written(), d.Report()
	if _, declared := keys["network"]; !declared {
		keys["network"] = nodes.Text("default")
	}
	action, hasAction := decl.Scalar(keys, "action", r, func(text string) (string, error) {
		return decl.Choice(text, []string{"allow", "deny"})
	})
	rules, hasRules := keys["rules"]
	if _, twice := keys[action]; hasAction && hasRules && !twice {
		keys[action] = rules
	} else if hasAction || hasRules {
		r.Addf(nodes.Pos{}, "action and rules go together, in place of allow or deny: write allow: or deny: alone")
	}
	delete(keys, "action")
	delete(keys, "rules")
}

func (firewallRule) Normalize(d kind.Values) {
	if d.Text("direction") == "EGRESS" && !d.Waits("destination-ranges") && d.Value("destination-ranges").Empty() {
		d.Set("destination-ranges", kind.One("0.0.0.0/0")) // as GCP fills it in
	}
}

func (firewallRule) Validate(d kind.Declared) (flaws []kind.Flaw) {
	some := func(keys ...string) bool {
		return slices.ContainsFunc(keys, func(key string) bool { return d.Waits(key) || !d.Value(key).Empty() })
	}
	if some("allow") == some("deny") {
		flaws = append(flaws,
			kind.Flaw{Key: "deny",
				Message: "a rule either allows or denies: give it one of allow and deny, such as allow: [tcp:22]"})
	}
	if some("source-tags", "target-tags") && some("source-service-accounts", "target-service-accounts") {
		flaws = append(flaws,
			kind.Flaw{Key: "target-tags", Message: "a rule cannot mix tags and service accounts: use one or the other"})
	}
	switch ingress := d.Text("direction") != "EGRESS"; {
	case ingress && !some("source-ranges", "source-tags", "source-service-accounts"):
		flaws = append(flaws,
			kind.Flaw{Key: "allow",
				Message: "an ingress rule must name a source, or it would be open to the whole internet: " +
					"add source-ranges, source-tags or source-service-accounts"})
	case !ingress && some("source-tags", "source-service-accounts"):
		flaws = append(flaws,
			kind.Flaw{Key: "direction",
				Message: "an egress rule has no source instances: use target-tags or target-service-accounts"})
	}
	return slices.Concat(flaws, kind.SameProject(d, "network"), needsSwitch(d, "enable-logging", "logging-metadata"))
}

// guards reports whether the rule applies to a machine, as far as the recipe shows.
func guards(rule, other kind.Declared) bool {
	if !keys.MayBeOn(other, rule.Text("network")) {
		return false
	}
	tags, accounts := rule.Value("target-tags"), rule.Value("target-service-accounts")
	// its nodes have tags that no recipe shows
	return tags.Empty() && accounts.Empty() || other.Kind().Name == "cluster" ||
		len(tags.Minus(other.Value("tags"))) < len(tags.Items) ||
		slices.Contains(accounts.Items, other.Text("service-account"))
}
