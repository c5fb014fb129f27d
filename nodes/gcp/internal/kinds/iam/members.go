package iam

import (
	"maps"

	"github.com/tidwall/gjson"

	"salmon/engine"
	"salmon/internal/decl"
	"salmon/nodes"
	"salmon/nodes/gcp/internal/kind"
)

// A binding with members stands for a binding for each. It is no grant itself, and only looks for the other members.
// allMembers takes the member's place in its name. No member is spelled so.
const allMembers = "members"

// Expand implements [kind.Expander].
func (binding) Expand(d kind.Draft) (each []nodes.Keys) {
	list, declared := d.Written()["members"]
	if _, both := d.Written()["member"]; !declared || both {
		return nil
	}
	items := list.Items
	if list.Shape == nodes.Scalar {
		items = decl.Split(list)
	}
	for _, item := range items {
		keys := maps.Clone(d.Written())
		delete(keys, "members")
		item.KeyPos = item.Pos
		keys["member"], each = item, append(each, keys)
	}
	return each
}

// observeMembers has the node exist on the way up, where its members have been seen to, and be gone on the way down.
func observeMembers(r kind.Reader, g grant) gjson.Result {
	if r.Goal() == engine.Down {
		return gjson.Result{}
	}
	return printed(g, nil, true)
}
