package recipes

import (
	"slices"
	"strings"

	"salmon/internal/decl"
	"salmon/internal/suggest"
	"salmon/nodes"
)

var (
	includedKeys = []string{"vars", "nodes"}
	topKeys      = slices.Concat(settings, []string{"exact"}, includedKeys)
)

// readTop returns the top-level keys of the recipe or of an included file, under their proper names.
func readTop(root nodes.Value, names []string, problems *problems) nodes.Keys {
	top, others := takeKeys(root.Keys, names, problems)
	for _, typed := range decl.Names(others) {
		switch pos := others[typed].KeyPos; {
		case isFreeKey(typed):
		case slices.Contains(topKeys, decl.Fold(typed)):
			problems.addf(pos, "an included file has no %s of its own, and sees the recipe's: remove this key", typed)
		default:
			problems.addf(pos, "unknown key %q: %s", typed, suggest.Or(typed, names,
				"the top level takes "+strings.Join(names, ", ")+", and keys that start with x-"))
		}
	}
	switch list, ok := top["nodes"]; {
	case !ok:
		problems.addf(root.Pos, `the recipe has no "nodes:": add them, and see whether the file is cut off`)
	case list.Shape == nodes.Blank || list.Shape == nodes.Null:
		problems.addf(list.KeyPos,
			"nodes: it has no value: list the nodes, or write [] for none, and see whether the file is cut off")
	case list.Shape != nodes.Listed:
		problems.addf(list.KeyPos, `nodes: it is not a valid list: start each node with "- kind:"`)
	}
	return top
}

func isFreeKey(typed string) bool {
	return strings.HasPrefix(strings.ToLower(typed), "x-") || typed == "$schema"
}

// takeKeys parts the keys that spell one of the names from the others, and gives them their proper spelling.
func takeKeys(keys nodes.Keys, names []string, problems *problems) (taken, others nodes.Keys) {
	taken, others = nodes.Keys{}, make(nodes.Keys, len(keys))
	proper := make(map[string]string, len(names))
	for _, name := range names {
		proper[decl.Fold(name)] = name
	}
	for _, typed := range decl.Names(keys) {
		name, wanted := proper[decl.Fold(typed)]
		if _, twice := taken[name]; twice {
			problems.addf(keys[typed].KeyPos, "%q is the key %s again: keep one", typed, name)
		} else if wanted {
			taken[name] = keys[typed]
		} else {
			others[typed] = keys[typed]
		}
	}
	return taken, others
}
