package iam

import (
	"slices"
	"strings"

	"salmon/nodes/gcp/internal/keys"
	"salmon/nodes/gcp/internal/kind"
)

// A grant is a binding's identity. It is all in the node's name, since one that was only found has no keys:
// [KIND/[LOCATION/][PARENT/]NAME/]ROLE/MEMBER[ if TITLE].
type grant struct {
	// on is nil for the project.
	on                  kind.Declared
	role, member, title string
}

const beforeTitle = " if " // No member has a space.

func (g grant) name() string {
	name := g.role + "/" + g.member
	if g.title != "" {
		name += beforeTitle + g.title
	}
	if g.on == nil {
		return name
	}
	parts := []string{g.on.Kind().Name}
	if g.on.Kind().Scope != kind.OfProject {
		parts = append(parts, g.on.Place().LocationOrGlobal())
	}
	if parent := g.on.Parent(); parent != nil {
		parts = append(parts, parent.Name())
	}
	return strings.Join(append(parts, g.on.Name(), name), "/")
}

func grantOf(d kind.Declared) (g grant) {
	rest := d.Name()
	next := func() (part string) {
		part, rest, _ = strings.Cut(rest, "/")
		return part
	}
	if first, _, _ := strings.Cut(rest, "/"); slices.Contains(keys.BoundKinds, first) {
		k, at := d.Stack().Kind(next()), kind.Place{Project: d.Project()}
		if k.Scope != kind.OfProject {
			at.Region = strings.TrimSuffix(next(), "global")
		}
		if k.Parent == "" {
			g.on = d.Stack().At(k.Name, at, next())
		} else {
			g.on = d.Stack().Child(d.Stack().At(k.Field(k.Parent).Type.Refers[0], at, next()), k.Name, next())
		}
	}
	rest, g.title, _ = strings.Cut(rest, beforeTitle)
	owner, rest, _ := strings.Cut("/"+rest, "/roles/")
	id, member, _ := strings.Cut(rest, "/")
	g.role, g.member = (owner + "/roles/" + id)[1:], member
	return g
}

// resourceFields are the keys that say what a binding is on.
func resourceFields() (fields []kind.Field) {
	for _, name := range keys.BoundKinds {
		fields = append(fields, kind.Field{
			Key: name, Path: "on." + name, Type: kind.RefTo(name), Relation: kind.PartOf, Change: kind.Fixed,
			Doc: "Grants it on this " + name + " alone.",
		})
	}
	return kind.Added(fields...)
}

// resourceNamed finds what a binding is on wherever that is declared, and takes the usual spellings of a name.
func resourceNamed(d kind.Draft, kindName, text string) (kind.Declared, error) {
	text = strings.TrimPrefix(strings.TrimSpace(text), "gs://")
	if account := keys.AccountOf(d.Stack(), text); account != nil && kindName == "service-account" {
		return account, nil
	}
	if kindName == "run-job" {
		text = strings.Replace(text, "/jobs/", "/"+d.Stack().Kind(kindName).Collection+"/", 1)
	}
	return d.ResolveAnywhere(kindName, text)
}
