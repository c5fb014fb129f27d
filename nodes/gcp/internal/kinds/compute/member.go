package compute

import (
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"salmon/engine"
	"salmon/internal/decl"
	"salmon/nodes"
	"salmon/nodes/gcp/internal/kind"
)

var memberKind = &kind.Kind{
	Name: "instance-group-member", Doc: "That an instance is in a group. It needs no name, and is where its group is.",
	Example: `- kind: instance-group-member
  group: web
  instance: web-1
`,
	Notes: []string{
		"It belongs to the stack that owns its group. Members that the recipe does not name are left alone."},
	Roles: []string{"roles/compute.instanceAdmin.v1"},
	API:   kind.ComputeAPI, Command: "compute instance-groups unmanaged", Collection: "instances",
	Scope: kind.OfParent, Parent: "group",
	Owner:  kind.Owner{Parent: true, GoesWith: memberInstance, OnlyIfNamed: kind.MayBeByHand},
	Delete: kind.Delete{Data: kind.NoData, Separately: true},
	Fields: []kind.Field{
		{Key: "group", Type: kind.RefTo("instance-group"), Change: kind.Fixed, Required: true, Doc: "The group."},
		{Key: "instance", Path: "instance", Type: kind.RefTo("instance"), Change: kind.Fixed, Required: true,
			Relation: kind.PartOf,
			Doc:      "The instance, in the group's zone."},
	},
	Nameless: true, Merges: []string{"add-instances", "remove-instances"},
	Locator: memberLocator{}, Behavior: member{},
}

// A memberLocator names a member after its instance.
type memberLocator struct{ kind.Listed }

func (memberLocator) Identify(d kind.Draft) kind.Ref {
	if _, declared := d.Written()["instance"]; !declared {
		d.Report().Addf(nodes.Pos{}, "it has no instance: add instance: NAME")
	}
	ref := d.Ref()
	ref.Name, _ = decl.Scalar(d.Written(), "instance", d.Report(), func(text string) (string, error) {
		instance, err := d.Resolve("instance", strings.TrimSpace(text))
		if err != nil {
			return "", err
		}
		if instance.Place() != d.Place() {
			return "", fmt.Errorf("%s is not in the project and zone of %s: a group holds only instances beside it",
				instance.Path(), d.Parent().Path())
		}
		return instance.Name(), nil
	})
	return ref
}

func (memberLocator) List(d kind.Declared, _ kind.Where) engine.Query {
	return kind.NewQuery(d.Kind().Command+" list-instances", "instance", nil,
		append([]string{d.Parent().Name()}, d.Place().Flags()...)...)
}

func (memberLocator) Observe(r kind.Reader) (gjson.Result, error) {
	if !r.Of(r.Parent()).Exists() {
		return gjson.Result{}, nil
	}
	return gjson.Parse(r.List(r.Query())[r.Stack().At("instance", r.Place(), r.Name()).Path()]), nil
}

func (memberLocator) Call(d kind.Declared, verb string) kind.Call {
	call := kind.NewCall(d.Kind().Command, verb, d.Name(), d.Place().Flags()...)
	call.Holder, call.NameFlag = d.Parent().Name(), "--instances"
	return call
}

type member struct{ kind.Default }

func (member) Validate(d kind.Declared) []kind.Flaw {
	if len(d.ExtraArgs()) > 0 {
		return []kind.Flaw{{Key: "extra-args", Message: "extra-args: a member has no create call: remove them"}}
	}
	return nil
}

func memberInstance(d kind.Declared) kind.Declared { return kind.RefersTo(d, "instance") }

func (member) Create(o kind.Observed) kind.Decision { return kind.Do(o.Call("add-instances")) }

func (member) Delete(o kind.Observed, _ kind.Purpose) kind.Decision {
	return kind.Do(kind.Disruptive(o.Call("remove-instances")))
}
