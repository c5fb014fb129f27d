package driver

import (
	"fmt"
	"slices"
	"strings"

	"salmon/nodes/gcp/internal/kind"
)

// Resolve looks for a bare name in the node's own project and location, or in its host project if it is declared there.
func (st *stack) Resolve(from kind.Declared, kindName, text string) (kind.Declared, error) {
	n, k := nodeBehind(from), st.Kind(kindName)
	if id, isID := strings.CutPrefix(text, k.Name+"/"); isID && !strings.Contains(id, "/") {
		text = id
	}
	resolve := n.resolveName
	if strings.Contains(text, "/") {
		resolve = n.resolvePath
	}
	target, err := resolve(k, text)
	return orNil(target), err
}

func (n *node) resolveName(k *kind.Kind, name string) (*node, error) {
	if err := k.NameError(name); err != nil {
		return nil, err
	}
	sameName := n.stack.byName[kindAndName{k, name}]
	here, isClear := n.placeOfA(k, sameName)
	switch {
	case k.Path.Parent != "" && len(sameName) == 1:
		return sameName[0], nil
	case k.Path.Parent != "" || !isClear:
		return nil, fmt.Errorf(
			"it is not clear where %q is: write its whole path, or set the project and the zone or region", name)
	}
	target := n.stack.nodeAt(k, here, name)
	if target.InRecipe() {
		return target, nil
	}
	for _, other := range sameName {
		if k.Names.Shared && other.Project() == n.host() && other.place.Location() == here.Location() {
			return other, nil
		}
	}
	// A mistake is far likelier than a second resource of that name which the recipe does not mention.
	for _, other := range sameName {
		if other.Project() == here.Project {
			return nil, fmt.Errorf(
				"%s is in %s, and this node needs one in %s: move either, or write %s if you mean that one",
				other.meta.ID, other.place.LocationOrGlobal(), here.LocationOrGlobal(), target.path)
		}
	}
	return target, nil
}

// placeOfA says where a resource of the kind is, if the node names it by a bare name.
func (n *node) placeOfA(k *kind.Kind, sameName []*node) (_ kind.Place, isClear bool) {
	here := n.place.Within(k.Path.Scope)
	declaredAt := func(p kind.Place) bool {
		return slices.ContainsFunc(sameName, func(other *node) bool { return other.place == p })
	}
	switch global := here.Within(kind.Global); {
	case k.Path.Scope == kind.GlobalOrRegional && !declaredAt(here) && (declaredAt(global) || n.place.Zone != ""):
		here = global
	case k.Path.Scope == kind.ZonalOrRegional && !declaredAt(here) && declaredAt(here.Within(kind.Regional)):
		here = here.Within(kind.Regional)
	case here.Fits(k.Path.Scope) || n.path == "":
	case len(sameName) == 1 && sameName[0].Project() == here.Project: // as a global service names a zonal group
		here = sameName[0].place
	case here.Region == "" || here.Region == n.stack.place.Region:
		here = here.At(n.stack.place.Within(k.Path.Scope).Location())
	}
	return here, here.Project != "" && here.Fits(k.Path.Scope)
}

// host returns the project whose shared resources the recipe lets the node's project use, or "".
func (n *node) host() string {
	if attachment := n.stack.byPath[kind.AttachmentPath(n.Project())]; attachment != nil {
		return attachment.links().Host
	}
	return ""
}

func (n *node) resolvePath(k *kind.Kind, text string) (*node, error) {
	if target := n.stack.nodeOf(k, text, n.Project()); target != nil && n.mayName(target) {
		return target, nil
	}
	example := kind.Place{Project: "PROJECT", Region: "REGION", Zone: "ZONE"}
	return nil, fmt.Errorf("%q is not a valid path of a %s: write its name, or a path such as %s",
		text, k.Name, k.Path.Of(example.Within(k.Path.Scope), "NAME"))
}

func (n *node) mayName(target *node) bool {
	if target.InRecipe() {
		return true
	}
	if target.kind.NameError(target.name) != nil {
		return false
	}
	if target.parent != nil {
		return n.mayName(target.parent)
	}
	p := target.place
	// A node that is still being identified may take its project from the target, so that must be an id.
	byNumber := kind.IsProjectNumber(p.Project) && n.path != ""
	return (kind.ProjectPattern.MatchString(p.Project) || byNumber) && p.Fits(target.kind.Path.Scope) &&
		(p.Region == "" || kind.RegionPattern.MatchString(p.Region) ||
			target.kind.Field("location") != nil && kind.CheckResourceName(p.Region) == nil)
}
