package recipes

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"salmon/internal/decl"
	"salmon/nodes"
)

func FuzzParse(f *testing.F) {
	for _, ready := range ReadyRecipes() {
		text, err := readyFiles.ReadFile("ready/" + ready.Name + ".yaml")
		require.NoError(f, err)
		f.Add(string(text))
	}
	for _, kind := range Kinds() {
		f.Add(head + "nodes:\n" + kind.Example)
	}
	f.Add(`{"stack": "a", "vars": {"n": 2, "v": null}, "nodes": [{"kind": "command", "name": "a", "check": "b", "up": ["c"]}]}`)
	f.Add(head + "x-a: &a {kind: command, check: a}\nvars: {l: [{n: a}], s: $${{}\nnodes:\n" +
		"- <<: *a\n  name: ${{ item.n }}\n  for-each: ${{ vars.l }}\n  up: b '${{ address/a-${{ index }}.ip }}'\n" +
		"  needs: '*'\n")
	f.Add(head + "vars: {e: a, o: '${{ omit }}', w: {a: no}}\nnodes:\n" +
		"- {kind: disk, name: 'd${{ index }}', count: 2, when: '${{ vars.w.${{ vars.e }} }}', size: " +
		"'${{ vars.o }}'}\n" +
		"- {kind: tpu, name: t, needs: disk/d1, zones: [us-central1-a, us-east1-b], running-hours: " +
		"Mon 1:00-2:00 UTC,\n" +
		"   ready: {http: 'http://${{ self.ip }}/${{ project-number }}'}, change-window: [00:00-24:00 UTC]}\n")

	name := filepath.Join(f.TempDir(), "salmon.yaml")
	f.Fuzz(func(t *testing.T, text string) {
		if folded := decl.Fold(text); strings.Contains(folded, "file") || strings.Contains(folded, "include") {
			t.Skip("it could name any file on this machine")
		}
		recipe, err := Parse(name, []byte(text), Options{})
		if err == nil {
			for _, node := range recipe.Graph.Nodes() {
				require.NotEmpty(t, node.Meta().ID)
				planAbsent(node)
			}
			return
		}
		var found nodes.Problems
		require.ErrorAs(t, err, &found)
		require.NotEmpty(t, found)
		for _, problem := range found {
			require.Equal(t, name, problem.Pos.File)
			require.NotContains(t, problem.Message, errAlreadyReported.Error())
		}
	})
}
