package recipes

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"salmon/engine"
)

func instances(count int) string {
	return head + fmt.Sprintf(`nodes:
  - kind: instance
    name: web-${{ index }}
    count: %d
    machine-type: e2-small
    tags: [web]
    labels: {stack: "${{ stack }}"}
`, count)
}

func TestEachCopyTakesItsOwnOutput(t *testing.T) {
	text := head + "nodes:\n" + echo("c-${{ index }}", `"http://${{ Address/a-${{ index }}.IP }}:80"`) +
		"    count: 2\n" +
		"  - kind: address\n    name: a-${{ index }}\n    count: 2\n"
	recipe := mustParse(t, text, Options{})
	assert.Equal(t, []engine.ID{"address/a-2"}, recipe.Graph.Needs("command/c-2"))
	assert.Equal(t, []string{"http://${{ address/a-2.ip }}:80"}, echoed(recipe)["c-2"])
}

func TestNamedFilesAreRelativeAndListedOnce(t *testing.T) {
	dir := t.TempDir()
	path, script := filepath.Join(dir, "salmon.yaml"), filepath.Join(dir, "start.sh")
	require.NoError(t,
		os.WriteFile(path, []byte(instances(2)+"    metadata-from-file: {startup-script: start.sh}\n"), 0o600))
	_, err := Load(path, Options{})
	assert.ErrorContains(t, err, script)

	require.NoError(t, os.WriteFile(script, []byte("echo ${{ not a template"), 0o600))
	recipe, err := Load(path, Options{})
	require.NoError(t, err)
	assert.Equal(t, []string{path, script}, recipe.Files)
}

func TestProblemsOfCloudNodes(t *testing.T) {
	assertProblems(t, "stack: My Shop\nzone: nowhere\nnodes: []\n", Options{Project: "a b"}, "0:0: --project: ",
		"1:8: stack: ", "2:7: zone: ")
	assertProblems(t, instances(1000)+"    machine-typo: a\n", Options{}, "11:5: (999 more nodes fail here)")
	assertProblems(t, instances(1)+"    metadata: {a: '${{ instance/web-1.pi }}'}\n", Options{},
		`11:19: has no output "pi"`)
	assertProblems(t, head+"nodes:\n  - kind: network\n    name: a_${{ index }}\n    count: 1000\n", Options{},
		"6:11: a_1")

	// A consequence of one problem is not reported as a second.
	assertProblems(t,
		instances(1)[len(head):]+"stack: ${{ vars.a }}\nproject: ${{ vars.a }}\nzone: ${{ vars.a }}\nvars:\n  a:\n",
		Options{}, "12:3: required")
	assertProblems(t, head+"nodes:\n  - kind: address\n    name: ${{ vars.a }}\n"+echo("c", `"${{ address/a.ip }}"`),
		Options{}, "6:11: no variable")
}

func BenchmarkParse10000Instances(b *testing.B) {
	text := instances(10_000)
	b.ReportAllocs()
	for b.Loop() {
		mustParse(b, text, Options{})
	}
}
