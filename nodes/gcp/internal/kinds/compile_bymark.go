package kinds

import (
	"slices"

	"salmon/nodes/gcp/internal/kind"
)

// byMark also gives the kind the key id, and a rule against two nodes with the same id.
func (c *compiler) byMark(listed kind.Listed) kind.Locator {
	k := c.k
	c.require(c.Owner == "label" && k.Path.Scope == kind.OfProject && listed.Complete, "list.by-mark",
		"it takes owner: label, complete: true, and a path with no location or parent")
	c.require(!slices.ContainsFunc(k.Fields, func(f kind.Field) bool { return f.NoCreateFlag }), "list.by-mark",
		"no key can be set after the create, since the id is not known then")
	c.require(k.IAM == kind.NoPolicy, "list.by-mark", "a binding would name it by the wrong name: remove iam")
	k.Fields, k.AlsoReads = append(k.Fields, kind.IDField), append(k.AlsoReads, "name")
	k.Names.Check = kind.CheckBy("name", `[a-z0-9][-_a-z0-9]{0,62}`,
		"use at most 63 lower-case letters, digits, hyphens and underscores, since it goes in a label")
	k.Rules = append(k.Rules, func(d kind.Values) []kind.FieldError {
		sameID := func(other kind.Declared) bool {
			return other.Path() != d.Path() && other.Value("id").Text() == d.Value("id").Text()
		}
		if d.Value("id").Waits() || d.Has("id") && slices.ContainsFunc(d.Stack().All(k.Name), sameID) {
			return []kind.FieldError{{Key: "id", Message: "id: write one that no other node has, and no output"}}
		}
		return nil
	})
	return kind.ByMark{Listed: listed}
}
