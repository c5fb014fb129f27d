package recipes

import (
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"salmon/engine"
)

type files = map[string]string

// loadFrom loads salmon.yaml from a working directory that holds the files.
func loadFrom(t *testing.T, all files, opts Options) (*Recipe, error) {
	t.Helper()
	t.Chdir(t.TempDir())
	for path, text := range all {
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
		require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	}
	return Load("salmon.yaml", opts)
}

func mustLoadFrom(t *testing.T, all files, opts Options) *Recipe {
	t.Helper()
	recipe, err := loadFrom(t, all, opts)
	require.NoError(t, err)
	return recipe
}

// assertLines checks that each line of the error starts and ends as given, on either side of a "…".
func assertLines(t *testing.T, err error, want ...string) {
	t.Helper()
	require.Error(t, err)
	lines := strings.Split(err.Error(), "\n")
	require.Len(t, lines, len(want), "%v", err)
	for i, line := range lines {
		start, end, _ := strings.Cut(want[i], "…")
		assert.True(t, strings.HasPrefix(line, start) && strings.HasSuffix(line, end), "%s\nis not\n%s", line, want[i])
	}
}

func metaOf(t *testing.T, recipe *Recipe, id engine.ID) (engine.Meta, engine.Plan) {
	t.Helper()
	for _, node := range recipe.Graph.Nodes() {
		if node.Meta().ID == id {
			return node.Meta(), planAbsent(node)
		}
	}
	require.FailNow(t, "no such node", id)
	panic("unreachable")
}

var service = "vars:\n  name:\n  size: small\n  ports: [80]\nnodes:\n" +
	echo("${{ vars.name }}", `"${{ vars.size }}", "${{ stack }}"`)

func TestInclude(t *testing.T) {
	recipe := mustLoadFrom(t, files{
		"salmon.yaml": head + "vars: {size: large, sizes: {api: huge, web: '${{ omit }}'}}\nnodes:\n" +
			echo("first", "x") + `
  - include: parts/service.yaml
    for-each: [api, web]
    needs: command/first
    with: {name: "${{ item }}", size: "${{ vars.sizes.${{ item }} }}"}
  - include: more[[]1]/all.yaml
`,
		"parts/service.yaml":      service,
		"more[1]/all.yaml":        "nodes:\n  - {include: '*.part.yaml', with: {only-b: '$${{ b }}'}}\n",
		"more[1]/a.part.yaml":     "nodes:\n" + echo("a", "x"),
		"more[1]/b.part.yaml":     "vars: {only-b: }\nnodes:\n" + echo("b", `"${{ vars.only-b }}"`),
		"more[1]/.#a.part.yaml":   "an editor's lock",
		"more[1]/other.yaml.orig": "no match",
	}, Options{Vars: map[string]string{"size": "not for the included file"}})

	assert.Equal(t, map[string][]string{
		"first": {"x"}, "api": {"huge", "shop"}, "web": {"small", "shop"}, "a": {"x"}, "b": {"${{ b }}"},
	}, echoed(recipe))
	assert.Equal(t, []engine.ID{"command/first"}, recipe.Graph.Needs("command/web"))
	api, plan := metaOf(t, recipe, "command/api")
	web, _ := metaOf(t, recipe, "command/web")
	a, _ := metaOf(t, recipe, "command/a")
	assert.Equal(t, "parts", plan.Steps[0].Dir)
	assert.NotEmpty(t, api.Rollout.Group)
	assert.Equal(t, api.Rollout.Group, web.Rollout.Group, "copies of an include take turns")
	assert.Empty(t, a.Rollout.Group)
	assert.Equal(t, []string{
		"salmon.yaml", "parts/service.yaml", "more[1]/all.yaml", "more[1]/a.part.yaml", "more[1]/b.part.yaml",
	}, recipe.Files)
}

func TestProblemsOfIncludes(t *testing.T) {
	list := head + "nodes:\n" // lines 1 to 4
	for name, c := range map[string]struct {
		nodes, part string
		want        []string
	}{
		"absent, and needed": {"  - include: gone.yaml\n" + echo("a", "x") + "    needs: command/b\n", "",
			[]string{"salmon.yaml:5:14: include: gone.yaml: there is no such file"}},
		"no match": {"  - include: x/*.yaml\n", "", []string{"salmon.yaml:5:14: include: x/*.yaml matches no file"}},
		"a folder": {"  - include: .\n", "", []string{"salmon.yaml:5:14: include: .: it is a folder"}},
		"no path":  {"  - include:\n", "", []string{"salmon.yaml:5:13: include: it has no value"}},
		"stray key": {"  - {include: p.yaml, name: a}\n", "nodes: []",
			[]string{`salmon.yaml:5:23: unknown key "name"`}},
		"empty": {"  - include: p.yaml\n", "",
			[]string{"p.yaml:1:1: the file is empty…(included at salmon.yaml:5)"}},
		"a stack": {"  - include: p.yaml\n", "stack: b\nnodes: []",
			[]string{"p.yaml:1:1: an included file has no stack"}},
		"a cycle": {"  - include: p.yaml\n", "nodes:\n  - include: ./salmon.yaml\n",
			[]string{"p.yaml:2:14: include: salmon.yaml would include itself…(included at salmon.yaml:5)"}},
		"with lacks one": {"  - include: p.yaml\n", service,
			[]string{"salmon.yaml:5:14: include: the variable name of p.yaml has no default"}},
		"with has a slip": {"  - {include: p.yaml, with: {name: a, sise: b}}\n", service,
			[]string{`salmon.yaml:5:39: with: p.yaml declares no variable "sise": did you mean "size"?`}},
		"with has a map for a list": {"  - {include: p.yaml, with: {name: a, ports: {a: b}}}\n", service,
			[]string{"salmon.yaml:5:39: with: ports: it is a map"}},
		"the recipe's variable": {"  - include: p.yaml\nvars: {size: a}\n",
			"nodes:\n" + echo("a", `"${{ vars.size }}"`),
			[]string{`p.yaml:5:16: ${{ vars.size }}: this file declares no variable "size"`}},
		"under the second include only": {
			"  - {include: p.yaml, with: {name: a}}\n  - {include: p.yaml, with: {name: a b}}\n", service,
			[]string{`p.yaml:7:11: command: name: "a b" is not a valid name…(included at salmon.yaml:6)`}},
		"included twice": {"  - include: p.yaml\n  - include: p.yaml\n", "nodes: [{kind: network, name: a}]",
			[]string{"p.yaml:1:9: network/a: it is declared twice, " +
				"first on line 1 of p.yaml as included at salmon.yaml:5:…salmon.yaml:6)"}},
		"two deep": {"  - include: outer.yaml\n", "nodes:\n  - kind: comand\n",
			[]string{"p.yaml:2:11: unknown kind…(included at outer.yaml:2, and that at salmon.yaml:5)"}},
		"like copies": {"  - {include: p.yaml, count: 2, with: {name: a}}\n", service,
			[]string{"salmon.yaml:5:5: its 2 copies would be one and the same"}},
		"too many in all": {echo("a", "x") + "  - include: p.yaml\n", "nodes: [{kind: disk, count: 50000}]",
			[]string{"p.yaml:1:9: the recipe comes to more than 50000 nodes"}},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := loadFrom(t, files{
				"salmon.yaml": list + c.nodes, "p.yaml": c.part, "outer.yaml": "nodes:\n  - include: p.yaml\n",
			}, Options{})
			assertLines(t, err, c.want...)
		})
	}
}

func TestIncludesThatDoubleAreRefused(t *testing.T) {
	all := files{"salmon.yaml": head + "nodes: [include: 0.yaml]", "40.yaml": "nodes: []"}
	for i := range 40 {
		all[fmt.Sprint(i, ".yaml")] = fmt.Sprintf("nodes: [include: %d.yaml, include: %[1]d.yaml]", i+1)
	}
	_, err := loadFrom(t, all, Options{})
	assert.ErrorContains(t, err, "includes files more than 10000 times")
}

func TestWhen(t *testing.T) {
	all := files{
		"salmon.yaml": head + `vars:
  env: dev
  prod: {dev: no, prod: yes}
  names: {prod: late}
nodes:
  - {kind: network, name: "${{ vars.names.${{ vars.env }} }}", when: "${{ vars.prod.${{ vars.env }} }}"}
  - {include: p.yaml, with: {name: part}, when: "${{ vars.prod.${{ vars.env }} }}"}
` + echo("${{ item.name }}", "x") + `    for-each: [{name: a, wanted: true}, {name: b, wanted: false}]
    when: ${{ item.wanted }}
` + echo("last", "x") + "    needs: [network/late, 'command/pa*', command/a, command/b]\n",
		"p.yaml": service,
	}
	assert.Equal(t, []engine.ID{"command/a"}, mustLoadFrom(t, all, Options{}).Graph.Needs("command/last"))
	prod := mustLoadFrom(t, all, Options{Vars: map[string]string{"env": "prod"}})
	assert.Equal(t, []engine.ID{"network/late", "command/part", "command/a"}, prod.Graph.Needs("command/last"))
	assert.Len(t, prod.Graph.Nodes(), 4)

	list := head + "nodes:\n  - {kind: address, name: a, when: false}\n" // lines 1 to 5
	assertProblems(t, list+"  - {kind: disk, name: a, when: false, sise: 1}\n", Options{}, `6:40: unknown key "sise"`)
	assertProblems(t, list+"  - {kind: disk, name: a, when: maybe}\n", Options{}, "6:33: neither true nor false")
	assertProblems(t, list+"  - {kind: disk, name: a, when: a == b}\n", Options{}, "6:33: it cannot compare values")
	assertProblems(t, list+echo("b", "x")+"    needs: address/b\n", Options{}, "10:12: matches no node")
	assertProblems(t, list+echo("b", `"${{ address/a.ip }}"`), Options{}, "9:16: address/a, which is left out")
	_, err := loadFrom(t, files{
		"salmon.yaml": list + "  - {include: p.yaml, when: false}\n", "p.yaml": "nodes: [{kind: disk, sise: 1}]",
	}, Options{})
	assertLines(t, err, `p.yaml:1:22: disk: unknown key "sise"`)
}

func TestOmitAndLookUps(t *testing.T) {
	text := "stack: shop\nzone: ${{ vars.none }}\nvars:\n  none: ${{ omit }}\n  host: a.b/c\n  by-host: {a.b/c: " +
		"found}\nnodes:\n" +
		echo("a", `x, "${{ vars.none }}", "${{ vars.by-host.${{ vars.host }} }}"`) +
		"    count: ${{ omit }}\n    timeout: ${{ vars.none }}\n    env: {A: '${{ vars.none }}', B: b}\n"
	recipe := mustParse(t, text, Options{})
	_, plan := metaOf(t, recipe, "command/a")
	assert.Equal(t, []string{"echo", "x", "found"}, plan.Steps[0].Argv())
	assert.Equal(t, []string{"B=b"}, plan.Steps[0].Env)
	assert.Zero(t, plan.Steps[0].Timeout)
	assert.Empty(t, recipe.Stack.Zone)

	assertProblems(t, text, Options{Vars: map[string]string{"host": "d"}}, `11:39: the map on line 6 has no key "d"`)
	assertProblems(t, text+echo("b-${{ vars.none }}", "x"), Options{}, "16:11: can only be the whole value")
}

func TestOmitPassesThroughWith(t *testing.T) {
	recipe := mustLoadFrom(t, files{
		"salmon.yaml": head + `vars: {none: "${{ omit }}", by-env: {prod: "${{ omit }}"}}
nodes:
  - include: part.yaml
    with: {required: "${{ vars.none }}", optional: "${{ vars.none }}", map: "${{ vars.by-env }}"}
  - {include: empty.yaml, with: "${{ omit }}"}
`,
		"empty.yaml": "nodes: []",
		"part.yaml": "vars: {required: , optional: default, map: }\nnodes:\n" +
			echo("a", `"${{ vars.required }}", "${{ vars.optional }}", "${{ vars.map.prod }}"`),
	}, Options{})
	_, plan := metaOf(t, recipe, "command/a")
	assert.Equal(t, []string{"echo", "default"}, plan.Steps[0].Argv())
}

func TestVariableFiles(t *testing.T) {
	all := files{
		"salmon.yaml": head +
			"vars: {a: default, b: default, c: default, d: default, e: , list: [x], map: {k: v}}\nnodes:\n" +
			echo("a", `"${{ vars.a }}", "${{ vars.b }}", "${{ vars.c }}", "${{ vars.d }}", "${{ vars.e }}"`) +
			echo("${{ item }}", `"${{ vars.map.k }}"`) + "    for-each: ${{ vars.list }}\n",
		"first.yaml": utf16Of("A: first\r\nb: first\r\nc: first\r\ne: 007\r\nlist: p, q\r\n", binary.LittleEndian),
		"last.json":  `{"a": "last", "b": "last", "c": "${{ stack }}", "map": {"k": 1.10}}`,
		"bad.yaml":   "ee: s3cret\nmap: s3cret\nb:\n",
		"prod.env":   "a=s3cret\n",
	}
	recipe := mustLoadFrom(t, all, Options{
		VarFiles:  []string{"first.yaml", "last.json"},
		Vars:      map[string]string{"a": "flag"},
		LookupEnv: func(name string) (string, bool) { return "env", name == "SALMON_VAR_A" || name == "SALMON_VAR_B" },
	})
	assert.Equal(t, map[string][]string{"a": {"flag", "env", "shop", "default", "007"}, "p": {"1.10"}, "q": {"1.10"}},
		echoed(recipe))
	assert.Equal(t, []string{"salmon.yaml", "first.yaml", "last.json"}, recipe.Files)

	_, err := loadFrom(t, all, Options{VarFiles: []string{"bad.yaml", "prod.env", "gone.yaml"}})
	assertLines(t, err, `bad.yaml:1:1: the recipe declares no variable "ee"`, "bad.yaml:2:1: map: it is one value",
		"bad.yaml:3:1: b: it has no value", "prod.env:1:1: a file of variables is a map",
		"gone.yaml: there is no such file")
	assert.NotContains(t, err.Error(), "s3cret")
}

func TestVariablesThatOnlyFillSecrets(t *testing.T) {
	all := files{
		"salmon.yaml": head + "vars: {token: , header: 'Bearer ${{ vars.token }}'}\nnodes:\n" +
			"  - {include: p.yaml, with: {header: '${{ vars.header }}'}}\n",
		"p.yaml": "vars: {header: }\nnodes:\n" + echo("a", "x") +
			"    down: rm a\n    env: {HEADER: '${{ vars.header }}'}\n",
	}
	const required = "salmon.yaml:4:8: the variable token has no default"
	_, err := loadFrom(t, all, Options{})
	assertLines(t, err, required)

	node := mustLoadFrom(t, all, Options{WithoutSecrets: true}).Graph.Nodes()[0]
	down := engine.Snapshot{Goal: engine.Down}
	assert.Empty(t, node.Reads(down), "no command runs with half its env")
	assert.Equal(t, engine.Refused, node.Plan(down).Verdict)
	assert.Contains(t, node.Plan(down).Message, "the variable token")

	base := all["salmon.yaml"]
	for _, more := range []string{
		echo("b", `"${{ vars.header }}"`),
		echo("${{ vars.token }}", "x"),
		echo("b", "x") + "    when: ${{ vars.token }}\n",
		echo("b", "x") + "    env: {'${{ vars.token }}': a}\n",
		echo("b", `"${{ vars.token.key }}"`),
		"  - include: ${{ vars.token }}\n",
		"region: ${{ vars.token }}\n",
	} {
		all["salmon.yaml"] = base + more
		_, err := loadFrom(t, all, Options{WithoutSecrets: true})
		assertLines(t, err, required)
	}
}

func TestProjectNumber(t *testing.T) {
	text := head + "nodes:\n" + echo("a", `"${{ project-number }}"`)
	recipe := mustParse(t, text, Options{})
	assert.Equal(t, []engine.ID{"project-number/demo-project"}, recipe.Graph.Needs("command/a"))

	reader := recipe.Graph.Nodes()[0]
	answer := func(printed string) engine.Plan {
		q := reader.Reads(engine.Snapshot{})[0]
		return reader.Plan(engine.Snapshot{
			Listings: map[string]engine.Listing{q.Key(): {Items: map[string]string{"": printed}}},
		})
	}
	assert.Equal(t, map[string]string{"number": "123"}, answer(`{"projectNumber":"123"}`).Outputs)
	assert.Equal(t, engine.Unknown, answer(`{}`).Verdict)

	assertProblems(t, strings.Replace(text, "project: demo-project", "#", 1), Options{},
		"8:16: the recipe has no project")
}

func environment(set map[string]string) func(string) (string, bool) {
	return func(name string) (string, bool) {
		text, ok := set[name]
		return text, ok
	}
}

func TestAnEmptyValueRemovesNoCopies(t *testing.T) {
	recipe := head + "vars: {all: [a, b]}\nnodes:\n" + echo("${{ item }}", "x") + "    for-each: ${{ vars.all }}\n"
	for text, copies := range map[string]int{"": 2, "\n": 2, "[]": 0, "c": 1} {
		opts := Options{LookupEnv: environment(map[string]string{"SALMON_VAR_ALL": text})}
		assert.Len(t, mustParse(t, recipe, opts).Graph.Nodes(), copies, "%q", text)
	}
	_, err := Parse("salmon.yaml", []byte(recipe), Options{Vars: map[string]string{"all": ""}})
	assertLines(t, err, "salmon.yaml:4:8: …write [] for no items")

	_, err = Parse("salmon.yaml", []byte(head+"vars: {token: }\nnodes: []"),
		Options{LookupEnv: environment(map[string]string{"SALMON_VAR_TOKEN": ""})})
	assert.ErrorContains(t, err, "the variable token has no default")
}

func TestTheEnvironmentMayNotTurnAFileOnOtherResources(t *testing.T) {
	all := files{
		"salmon.yaml": "stack: shop-${{ vars.env }}\nproject: demo-project\nzone: europe-west1-b\n" +
			"vars: {env: , copies: , home: , size: }\nnodes:\n" +
			"- {kind: disk, name: 'd${{ index }}', count: '${{ vars.copies }}', project: '${{ vars.home }}',\n" +
			"   size: '${{ vars.size }}'}\n",
		"dev.yaml":   "env: dev\ncopies: 1\nhome: shop-dev\nsize: 10\n",
		"unset.yaml": "size: set it in the environment\n",
	}
	for _, c := range []struct {
		set, vars map[string]string
		more      []string
		refusal   string
	}{
		{set: map[string]string{"SALMON_VAR_ENV": "prod", "SALMON_VAR_SIZE": "20"},
			refusal: "dev.yaml:1:1: env: SALMON_VAR_ENV is set too…unset it, or choose with --var env=VALUE"},
		{set: map[string]string{"SALMON_VAR_copies": "2"}, refusal: "dev.yaml:2:1: copies: SALMON_VAR_copies is…"},
		{set: map[string]string{"SALMON_VAR_HOME": "shop-prod"}, refusal: "dev.yaml:3:1: home:…"},
		{set: map[string]string{"SALMON_VAR_HOME": "shop-prod", "SALMON_VAR_SIZE": "20"}, more: []string{"unset.yaml"},
			refusal: "dev.yaml:3:1: home:…"},
		{set: map[string]string{"SALMON_VAR_SIZE": "20"}, more: []string{"unset.yaml"}},
		{set: map[string]string{"SALMON_VAR_ENV": "dev", "SALMON_VAR_SIZE": "20"}},
		{set: map[string]string{"SALMON_VAR_ENV": "prod"}, vars: map[string]string{"env": "test"}},
	} {
		_, err := loadFrom(t, all,
			Options{VarFiles: append([]string{"dev.yaml"}, c.more...), LookupEnv: environment(c.set), Vars: c.vars})
		if c.refusal == "" {
			assert.NoError(t, err, c.set)
		} else {
			assertLines(t, err, c.refusal)
		}
	}
}

func TestAVariableStaysWholeInAListThatIsHandedOn(t *testing.T) {
	recipe := mustLoadFrom(t, files{
		"salmon.yaml": head + "vars: {token: 'a, b'}\nnodes:\n" +
			"- {include: part.yaml, with: {words: 'echo, -t=${{ vars.token }}'}}\n",
		"part.yaml": "vars: {words: []}\nnodes:\n- {kind: command, name: a, check: a, up: '${{ vars.words }}'}\n",
	}, Options{})
	assert.Equal(t, []string{"-t=a, b"}, echoed(recipe)["a"])
}
