package driver

import (
	"fmt"
	"slices"
	"strings"

	"salmon/nodes/gcp/internal/kind"
)

// Resolve takes a bare name to be beside the node, or in its host project if it is declared there.
func (n *node) Resolve(kindName, text string) (kind.Declared, error) {
	k := n.stack.Kind(kindName)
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
	namesakes := n.stack.byName[kindAndName{k, name}]
	here, isClear := n.placeOfA(k, namesakes)
	switch {
	case k.Parent != "" && len(namesakes) == 1:
		return namesakes[0], nil
	case k.Parent != "" || !isClear:
		return nil, fmt.Errorf(
			"it is not clear where %q is: write its whole path, or set the project and the zone or region", name)
	}
	target := n.stack.nodeAt(k, here, name)
	if target.InRecipe() {
		return target, nil
	}
	for _, other := range namesakes {
		if k.Shared && other.Project() == n.host() && other.place.Location() == here.Location() {
			return other, nil
		}
	}
	// Far likelier a slip than a second resource of that name which the recipe does not mention.
	for _, other := range namesakes {
		if other.Project() == here.Project {
			return nil, fmt.Errorf(
				"%s is in %s, and this node needs one in %s: move either, or write %s if you mean that one",
				other.meta.ID, other.place.LocationOrGlobal(), here.LocationOrGlobal(), target.path)
		}
	}
	return target, nil
}

// placeOfA says where a resource of the kind is, if the node names it by a bare name.
func (n *node) placeOfA(k *kind.Kind, namesakes []*node) (_ kind.Place, isClear bool) {
	here := n.place.Within(k.Scope)
	declaredAt := func(p kind.Place) bool {
		return slices.ContainsFunc(namesakes, func(other *node) bool { return other.place == p })
	}
	switch global := here.Within(kind.Global); {
	case k.Scope == kind.GlobalOrRegional && !declaredAt(here) && (declaredAt(global) || n.place.Zone != ""):
		here = global
	case k.Scope == kind.ZonalOrRegional && !declaredAt(here) && declaredAt(here.Within(kind.Regional)):
		here = here.Within(kind.Regional)
	case here.Fits(k.Scope) || n.path == "":
	case len(namesakes) == 1 && namesakes[0].Project() == here.Project: // as a global service names a zonal group
		here = namesakes[0].place
	case here.Region == "" || here.Region == n.stack.place.Region:
		here = here.At(n.stack.place.Within(k.Scope).Location())
	}
	return here, here.Project != "" && here.Fits(k.Scope)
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
	return nil, fmt.Errorf("%q is no path of a %s: write its name, or a path such as %s",
		text, k.Name, k.PathOf(example.Within(k.Scope), "NAME"))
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
	// A node may take its project from what it names while it gets its identity, so that must be named by id.
	byNumber := kind.IsProjectNumber(p.Project) && n.path != ""
	return (kind.ProjectPattern.MatchString(p.Project) || byNumber) && p.Fits(target.kind.Scope) &&
		(p.Region == "" || kind.RegionPattern.MatchString(p.Region) ||
			target.kind.Field("location") != nil && kind.CheckResourceName(p.Region) == nil)
}
