package report_test

import (
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"salmon/engine"
	"salmon/report"
)

func drawn(t *testing.T, draw func(io.Writer, *engine.Graph) error, nodes ...[]engine.ID) string {
	var out strings.Builder
	require.NoError(t, draw(&out, graphOf(t, nodes...)))
	return out.String()
}

func TestTreeShowsEachNodeOnce(t *testing.T) {
	require.Equal(t, `address/web
network/shop
├── subnet/shop
│   └── instance/web
│         also needs address/web
└── firewall-rule/http
`, drawn(t, report.Tree,
		[]engine.ID{"address/web"}, []engine.ID{"network/shop"}, []engine.ID{"subnet/shop", "network/shop"},
		[]engine.ID{"firewall-rule/http", "network/shop"},
		[]engine.ID{"instance/web", "network/shop", "subnet/shop", "address/web"}))
}

func TestIDsStayLabels(t *testing.T) {
	nodes := [][]engine.ID{{"network/shop"}, {`command/"]-->x\N&lt;` + "\n", "network/shop"}}
	require.Equal(t, `digraph salmon {
  rankdir=LR
  node [shape=box, style=rounded, fontname=Helvetica]
  n1 [label="network/shop"]
  n2 [label="command/\"]-->x\\N&amp;lt;\\n"]
  n1 -> n2
}
`, drawn(t, report.DOT, nodes...))
	require.Equal(t, `flowchart LR
  n1["network/shop"]
  n2["command/#34;#93;--#62;x#92;N#38;lt#59;#92;n"]
  n1 --> n2
`, drawn(t, report.Mermaid, nodes...))
}

func TestTreeOfALongChainStaysNarrow(t *testing.T) {
	chain := [][]engine.ID{{"step/0"}}
	for i := range 5000 {
		chain = append(chain, []engine.ID{engine.ID(fmt.Sprint("step/", i+1)), chain[i][0]})
	}
	tree := drawn(t, report.Tree, chain...)
	require.Contains(t, tree, "\nstep/24\n│ also needs step/23\n")
	require.Less(t, len(tree), 100*len(chain))
}
