package report

import (
	"bufio"
	"fmt"
	"io"
	"slices"
	"strings"

	"salmon/engine"
	"salmon/internal/printable"
)

// Tree prints each selected node once, under the last to come up of the nodes that it needs.
// Its other needs stand beside it.
func Tree(out io.Writer, g *engine.Graph) error {
	ids, place := selectedIDs(g)
	children := map[engine.ID][]engine.ID{} // the roots are those of ""
	others := map[engine.ID][]engine.ID{}
	for _, id := range ids {
		needs := slices.SortedFunc(slices.Values(g.Needs(id)), func(a, b engine.ID) int { return place[a] - place[b] })
		var parent engine.ID
		if last := len(needs) - 1; last >= 0 {
			parent, others[id] = needs[last], needs[:last]
		}
		children[parent] = append(children[parent], id)
	}

	w := bufio.NewWriter(out)
	var branch func(id engine.ID, lead, below string)
	branch = func(id engine.ID, lead, below string) {
		fmt.Fprint(w, lead, printable.Line(string(id)))
		if len(others[id]) > 0 {
			fmt.Fprintf(w, "  (also needs %s)", listIDs(others[id], len(others[id])))
		}
		fmt.Fprintln(w)
		for i, child := range children[id] {
			if i < len(children[id])-1 {
				branch(child, below+"├── ", below+"│   ")
			} else {
				branch(child, below+"└── ", below+"    ")
			}
		}
	}
	for _, root := range children[""] {
		branch(root, "", "")
	}
	return w.Flush()
}

// DOT prints the selected nodes for Graphviz. An arrow leads from a node to one that needs it.
func DOT(out io.Writer, g *engine.Graph) error {
	escape := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "&", "&amp;")
	const start = "digraph salmon {\n  rankdir=LR\n  node [shape=box, style=rounded, fontname=Helvetica]\n"
	return drawGraph(out, g, start, "  n%d [label=\"%s\"]\n", "  n%d -> n%d\n", "}\n", escape.Replace)
}

// Mermaid prints the same graph as DOT, as a Mermaid flowchart.
func Mermaid(out io.Writer, g *engine.Graph) error {
	escape := func(label string) string {
		return mapCharacters(label, func(r rune, raw string) string {
			if isAlphanumeric(raw[0]) || strings.ContainsRune("/-. ", r) {
				return raw
			}
			return fmt.Sprintf("#%d;", r)
		})
	}
	return drawGraph(out, g, "flowchart LR\n", "  n%d[\"%s\"]\n", "  n%d --> n%d\n", "", escape)
}

// drawGraph numbers the nodes, so that an id is only ever a label.
func drawGraph(out io.Writer, g *engine.Graph, start, nodeFormat, edgeFormat, end string, escape func(string) string) error {
	ids, place := selectedIDs(g)
	w := bufio.NewWriter(out)
	fmt.Fprint(w, start)
	for _, id := range ids {
		fmt.Fprintf(w, nodeFormat, place[id], escape(printable.Line(string(id))))
	}
	for _, id := range ids {
		for _, need := range g.Needs(id) {
			fmt.Fprintf(w, edgeFormat, place[need], place[id])
		}
	}
	fmt.Fprint(w, end)
	return w.Flush()
}

func selectedIDs(g *engine.Graph) (ids []engine.ID, place map[engine.ID]int) {
	place = map[engine.ID]int{}
	for i, node := range g.Nodes() {
		id := node.Meta().ID
		ids, place[id] = append(ids, id), i+1
	}
	return ids, place
}
