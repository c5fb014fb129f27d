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

// deepestBranch is where a tree starts again at the margin, since a long chain would fill any width.
const deepestBranch = 24

// Tree prints each selected node once, under the deepest of the nodes that it needs.
// Its other needs are listed below it, unless they are on the way there.
func Tree(out io.Writer, g *engine.Graph) error {
	ids, _ := selectedIDs(g)
	children := map[engine.ID][]engine.ID{} // the roots are those of ""
	depth := map[engine.ID]int{}
	for _, id := range ids {
		var parent engine.ID
		for _, need := range g.Needs(id) {
			if depth[need] > depth[parent] && depth[need] < deepestBranch {
				parent = need
			}
		}
		children[parent], depth[id] = append(children[parent], id), depth[parent]+1
	}

	w := bufio.NewWriter(out)
	var branch func(id engine.ID, above []engine.ID, lead, below string)
	branch = func(id engine.ID, above []engine.ID, lead, below string) {
		fmt.Fprintln(w, lead+printable.Line(string(id)))
		stem := "  "
		if len(children[id]) > 0 {
			stem = "│ "
		}
		for _, need := range g.Needs(id) {
			if !slices.Contains(above, need) {
				fmt.Fprintln(w, below+stem+"also needs "+printable.Line(string(need)))
			}
		}
		for i, child := range children[id] {
			if i < len(children[id])-1 {
				branch(child, append(above, id), below+"├── ", below+"│   ")
			} else {
				branch(child, append(above, id), below+"└── ", below+"    ")
			}
		}
	}
	for _, root := range children[""] {
		branch(root, nil, "", "")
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
func drawGraph(
	out io.Writer, g *engine.Graph, start, nodeFormat, edgeFormat, end string, escape func(string) string,
) error {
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
