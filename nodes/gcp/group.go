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

var instanceGroup = kind{
	name: "instance-group", doc: "An unmanaged group of instances in one zone, such as a load balancer takes.",
	example: "- kind: instance-group\n  name: web\n  named-ports: [http:80]\n",
	roles:   []string{"roles/compute.instanceAdmin.v1"},
	api:     computeAPI, command: "compute instance-groups unmanaged", collection: "instanceGroups", scope: zonal,
	mark: inDescription, merges: []string{"delete"},
	fields: []field{
		{key: "named-ports", path: "namedPorts", value: namedPorts, change: live, createFlags: noFlags, doc: "Ports by name, as http:80.",
			mend: func(s *situation, c change) []engine.Step { return []engine.Step{setNamedPorts(s, c.declared)} }},
		descriptionField(atCreate),
	},
	create: func(s *situation) []engine.Step {
		if ports := s.values["named-ports"]; !ports.empty() {
			return []engine.Step{s.createStep(), setNamedPorts(s, ports)}
		}
		return []engine.Step{s.createStep()}
	},
	madeByOthers: madeByGKE(`^k8s-ig--`),
}

func setNamedPorts(s *situation, ports value) engine.Step {
	return s.step("set-named-ports", "--named-ports="+ports.text())
}

// namedPorts is a set and not a map, since a name may have several ports. It can be written as either.
var namedPorts = valueType{
	name: "name and port", form: nodes.FormList,
	parseWhole: func(n *node, v nodes.Value) (value, error) {
		if v.Shape == nodes.Mapped {
			list := nodes.Value{Shape: nodes.Listed}
			for name, port := range v.Keys {
				port.Parts = append([]nodes.Part{{Text: name + ":"}}, port.Parts...)
				list.Items = append(list.Items, port)
			}
			v = list
		}
		t := setOf(scalar("", parseNamedPort))
		return t.parseValue(n, v)
	},
	readWhole: func(list gjson.Result) (value, error) {
		items, err := readEach(list, func(port gjson.Result) (string, error) {
			return parseNamedPort(port.Get("name").String() + ":" + port.Get("port").String())
		})
		return set(items...), err
	},
}

func parseNamedPort(text string) (string, error) {
	name, digits, _ := strings.Cut(text, ":")
	name = strings.TrimSpace(name)
	port, err := decl.Int(digits, 1, lastPort)
	if err != nil || checkResourceName(name) != nil {
		return "", fmt.Errorf("%q is no named port: write a lower-case name and a port, such as http:80", text)
	}
	return fmt.Sprintf("%s:%d", name, port), nil
}

var instanceGroupMember = kind{
	name: "instance-group-member", doc: "That an instance is in a group. It needs no name, and is where its group is.",
	example: "- kind: instance-group-member\n  group: web\n  instance: web-1\n",
	notes:   []string{"It belongs to the stack that owns its group. Members that the recipe does not name are left alone."},
	roles:   []string{"roles/compute.instanceAdmin.v1"},
	api:     computeAPI, command: "compute instance-groups unmanaged", collection: "instances", scope: ofParent, parent: "group",
	fields: []field{
		{key: "group", value: refTo("instance-group"), change: fixed, required: true, doc: "The group."},
		{key: "instance", path: "instance", value: refTo("instance"), change: fixed, required: true, doc: "The instance, in the group's zone."},
	},
	nameless: true, identify: nameAfterInstance,
	validate: func(n *node) []flaw {
		if len(n.extraArgs) > 0 {
			return []flaw{{"extra-args", "extra-args: a member has no create call: remove them"}}
		}
		return nil
	},
	query:       func(n *node) engine.Query { return membersQuery(n.parent) },
	find:        findMember,
	create:      func(s *situation) []engine.Step { return []engine.Step{memberStep(s, "add-instances")} },
	delete:      func(s *situation) []engine.Step { return []engine.Step{disruptive(memberStep(s, "remove-instances"))} },
	goesWith:    func(n *node) *node { return n.refersTo("instance") },
	onlyIfNamed: "it has no mark of its own, and may have been added by hand",
	survey:      everyChild,
	namesIn: func(group *situation) (names []string) {
		for _, path := range slices.Sorted(maps.Keys(group.list(membersQuery(group.node)))) {
			names = append(names, baseName(path))
		}
		return names
	},
}

func nameAfterInstance(n *node, keys nodes.Keys, r *decl.Report) {
	if _, declared := keys["instance"]; !declared {
		r.Addf(nodes.Pos{}, "it has no instance: add instance: NAME")
	}
	decl.Scalar(keys, "instance", r, func(text string) (string, error) {
		instance, err := n.resolve(kindsByName["instance"], strings.TrimSpace(text))
		if err != nil {
			return "", err
		}
		if instance.place != n.place {
			return "", fmt.Errorf("%s is not in the project and zone of %s: a group holds only instances beside it", instance.path, n.parent.path)
		}
		n.name = instance.name
		return n.name, nil
	})
}

func membersQuery(group *node) engine.Query {
	return newQuery(group.kind.command+" list-instances", "instance", nil, append([]string{group.name}, group.flags()...)...)
}

func findMember(s *situation) (gjson.Result, error) {
	if !s.of(s.parent).live.Exists() {
		return gjson.Result{}, nil
	}
	return gjson.Parse(s.list(s.query())[kindsByName["instance"].pathOf(s.place, s.name)]), nil
}

func memberStep(s *situation, verb string) engine.Step {
	step := s.step(verb)
	step.Command, step.NameFlag, step.Merge = append(step.Command, s.parent.name), "--instances", true
	return step
}
