package decl

import (
	"slices"

	"salmon/nodes"
)

// LoaderKeys are the keys of a node that the recipe loader consumes, and no constructor sees.
var LoaderKeys = []string{"kind", "count", "for-each", "when"}

// CommonKeys describes the keys that every node takes.
var CommonKeys = []nodes.Key{
	{Name: "kind", Form: nodes.FormText, Type: "kind", Required: true, Doc: "What sort of node it is."},
	{Name: "name", Form: nodes.FormText, Type: "name", Doc: "The resource's name."},
	{Name: "project", Form: nodes.FormText, Type: "project id", Doc: "Its project, if not the recipe's."},
	{Name: "region", Form: nodes.FormText, Type: "region", Doc: "Its region, if not the recipe's or its zone's."},
	{Name: "zone", Form: nodes.FormText, Type: "zone", Doc: "Its zone, if not the recipe's."},
	{Name: "count", Form: nodes.FormNumber, Type: "number", Doc: "Makes that many copies, told apart by ${{ index }}."},
	{
		Name: "for-each", Form: nodes.FormList, Type: "text or map",
		Doc: "Makes a copy per item, as ${{ item }} or ${{ item.KEY }}.",
	},
	{
		Name: "when", Form: nodes.FormBoolean, Default: "true",
		Doc: "If false, the node is left out of the recipe, and a needs on it is dropped.",
	},
	{
		Name: "max-unavailable", Form: nodes.FormNumber, Type: "number", Default: "1",
		Doc: "How many copies may be stopped for a change, or replaced, at once.",
	},
	{
		Name: "needs", Form: nodes.FormList, Type: "node id or glob",
		Doc: "Nodes that come first, besides those that it refers to.",
	},
	{
		Name: "may", Form: nodes.FormList, Type: "permission", Choices: Permissions,
		Doc: "Standing permissions for changes that cost downtime or data.",
	},
	{
		Name: "lifecycle", Form: nodes.FormText, Type: "choice", Choices: lifecycles, Default: "manage",
		Doc: "keep: down leaves it. protect: a down that includes it deletes nothing. " +
			"observe: it is only checked, and needs only the keys that identify it.",
	},
	{
		Name: "exact", Form: nodes.FormBoolean,
		Doc: "up removes the grants and entries that the recipe lacks, and resets the keys that it leaves out. " +
			"By default it is as at the top of the recipe.",
	},
	{
		Name: "ignore", Form: nodes.FormList, Type: "key, KEY.ENTRY glob, grants or child kind",
		Doc: "What somebody else keeps. It is not compared, and is no stray. A declared value counts only at creation.",
	},
	{
		Name: "absent", Form: nodes.FormBoolean, Default: "false",
		Doc: "It must not exist, and up deletes it as down would. It needs only the keys that identify it.",
	},
	{
		Name: "ready", Form: nodes.FormSubKeys, Type: "tcp, http or command",
		Doc: "A probe that must pass before what needs it, or its next copy, goes on: {tcp: PORT or HOST:PORT}, " +
			"{http: URL} or {command: …}. ${{ self.ip }} is the node's own output.",
	},
	{Name: "ready-timeout", Form: nodes.FormText, Type: "duration", Default: "10m",
		Doc: "How long up waits for ready."},
	{
		Name: "change-window", Form: nodes.FormList, Type: "span of hours",
		Doc: "When a stop, roll or replacement may begin, as Sat,Sun 02:00-06:00 Europe/Berlin.",
	},
	{
		Name: "extra-args", Form: nodes.FormList, Type: "flag",
		Doc: "More flags for the create call. An edit of them takes a replacement.",
	},
}

// CommonNames returns the names of the common keys that reach a constructor.
func CommonNames() (names []string) {
	for _, key := range CommonKeys {
		if !slices.Contains(LoaderKeys, key.Name) {
			names = append(names, key.Name)
		}
	}
	return names
}
