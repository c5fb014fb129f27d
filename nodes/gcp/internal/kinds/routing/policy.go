package routing

import (
	"slices"

	"github.com/tidwall/gjson"

	"salmon/nodes/gcp/gcloud"
	"salmon/nodes/gcp/internal/keys"
	"salmon/nodes/gcp/internal/kind"
)

var policyKind = &kind.Kind{
	Name: "firewall-policy",
	Doc:  "A network firewall policy, with its rules and networks. It is global, unless the node itself has a region.",
	Example: `- kind: firewall-policy
  name: shop
  networks: [shop]
  rules:
    - {priority: 100, action: allow, src-ip-ranges: [35.235.240.0/20], layer4-configs: [tcp:22]}
    - {priority: 200, action: deny, src-ip-ranges: [0.0.0.0/0], layer4-configs: [tcp:22]}
`,
	Notes: []string{
		"New rules are added first, lowest priority number first, and old ones are removed last. " +
			"A network is attached only once the rules are in place.",
	},
	Roles: []string{"roles/compute.securityAdmin", "roles/compute.networkAdmin"},
	API:   kind.ComputeAPI, Command: "compute network-firewall-policies", Collection: "firewallPolicies",
	Scope:  kind.GlobalOrRegional,
	Owner:  kind.Owner{Mark: kind.InDescription},
	Delete: kind.Delete{Data: kind.NoData},
	Fields: []kind.Field{
		{Key: "rules", Path: "rules", Type: rules, Change: kind.Live, Read: readRules, CreateFlags: kind.NoFlags,
			Mend:  mendRules,
			Reset: kind.ResetTo(),
			Doc:   "All its rules but the four that GCP adds, each a map of priority and the flags of rules create."},
		{Key: "networks", Path: "associations.#.attachmentTarget", Type: kind.SetOf(kind.RefTo("network")),
			Relation: kind.On,
			Change:   kind.Live, CreateFlags: kind.NoFlags, Mend: mendNetworks, Reset: kind.ResetTo(),
			Doc: "All networks that it is associated with. A network has one global policy, and one for each region."},
		kind.DescriptionField(kind.Live),
	},
	Unsaid:  []string{"packetMirroringRules.#(priority<2147483548)#.priority", "rules.#.securityProfileGroup"},
	Locator: kind.Compute{}, Behavior: policy{},
}

type policy struct{ kind.Default }

func (policy) Validate(d kind.Declared) []kind.Flaw { return checkRules(d) }

// Exposures implements [kind.Exposed], for a policy whose key rules is left out.
func (policy) Exposures(o kind.Observed) (all []kind.Exposure) {
	if o.Has("rules") || o.Ignores("rules") {
		return nil
	}
	for _, text := range o.Live("rules").Items {
		rule := gjson.Parse(text)
		if rule.Get("action").Str == "allow" && rule.Get("direction").Str != "EGRESS" && !rule.Get("disabled").Bool() &&
			kind.CoverEveryone(kind.TextsAt(rule, "src-ip-ranges")) {
			all = append(all, kind.Exposure{
				How: "its rule " + priorityOf(text) + " lets every address in", Declare: "that under rules",
				Close: []kind.Call{partCall(o, "rules", "delete", priorityOf(text))},
			})
		}
	}
	return all
}

func (policy) Links(d kind.Declared) kind.Links {
	return kind.Links{Serves: func(other kind.Declared) bool {
		return slices.ContainsFunc(d.Value("networks").Items, func(network string) bool {
			return keys.MayBeOn(other, network)
		})
	}}
}

func (policy) Create(o kind.Observed) kind.Decision {
	return kind.Do(slices.Concat([]kind.Call{o.CreateCall("create")},
		mendRules(o, kind.Change{Declared: o.Value("rules")}),
		mendNetworks(o, kind.Change{Declared: o.Value("networks")}))...)
}

// Delete detaches it first, as GCP demands. A network that the recipe does not name is left to a person.
func (policy) Delete(o kind.Observed, _ kind.Purpose) kind.Decision {
	live := o.Live("networks")
	if others := live.Minus(o.Value("networks")); len(others) > 0 {
		return kind.Decision{Refusal: kind.Objection{Reason: "in-use",
			Message: kind.SomeOf(others) + " uses it: declare that in networks, or remove the association"}}
	}
	return kind.Do(append(mendNetworks(o, kind.Change{Live: live}), kind.Disruptive(o.Call("delete")))...)
}

// partCall applies a verb to one of a policy's rules or associations.
func partCall(o kind.Observed, parts, verb, name string, flags ...string) kind.Call {
	scope := "--global-firewall-policy"
	if region := o.Place().Region; region != "" {
		scope = "--firewall-policy-region=" + region
	}
	return kind.NewCall(o.Kind().Command+" "+parts, verb, name,
		append(flags, "--firewall-policy="+o.Name(), scope, "--project="+o.Project())...)
}

func mendNetworks(o kind.Observed, c kind.Change) (calls []kind.Call) {
	association := func(verb, name string, flags ...string) {
		call := partCall(o, "associations", verb, name, flags...)
		call.NameFlag = "--name"
		calls = append(calls, call)
	}
	for _, network := range c.Declared.Minus(c.Live) {
		association("create", kind.BaseName(network), "--network="+keys.URLs(network))
	}
	for _, live := range o.Get("associations").Array() {
		if slices.Contains(c.Live.Minus(c.Declared), gcloud.ResourcePath(live.Get("attachmentTarget").Str)) {
			association("delete", live.Get("name").Str)
		}
	}
	return calls
}
