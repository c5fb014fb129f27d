package recipes

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"salmon/nodes"
)

// assertProblems checks that the problems are exactly these, each given as "LINE:COLUMN: part of its message".
func assertProblems(t *testing.T, text string, opts Options, want ...string) {
	t.Helper()
	recipe, err := Parse("salmon.yaml", []byte(text), opts)
	assert.Nil(t, recipe)
	var found nodes.Problems
	require.ErrorAs(t, err, &found)
	require.Len(t, found, len(want), "%v", err)
	for i, problem := range found {
		place, words, _ := strings.Cut(want[i], ": ")
		assert.Equal(t, "salmon.yaml:"+place,
			fmt.Sprintf("%s:%d:%d", problem.Pos.File, problem.Pos.Line, problem.Pos.Column), problem.Message)
		assert.Contains(t, problem.Message, words)
	}
}

func TestProblems(t *testing.T) {
	list := head + "nodes:\n"    // lines 1 to 4
	one := list + echo("a", "x") // lines 5 to 8
	for name, c := range map[string][]string{
		"empty":           {"# nothing\n", "1:1: the recipe is empty"},
		"a bare list":     {"- kind: network\n", "1:1: this is not a valid recipe"},
		"two documents":   {one + "---\nstack: b\n", "10:1: a second YAML document"},
		"Latin-1":         {head + "# caf\xe9\n", "4:6: the byte 0xE9 is not UTF-8"},
		"UTF-16, no BOM":  {"s\x00t\x00", "1:2: byte order mark"},
		"half of UTF-16":  {"\xff\xfes\x00t", "1:1: this is not a valid recipe"},
		"an escape code":  {head + "\x1b[0m", "4:1: U+001B is a control character"},
		"cut before list": {head, `1:1: has no "nodes:"`},
		"cut after nodes": {list, "4:1: cut off"},
		"cut after dash":  {one + "  -", "9:4: cut off"},
		"cut in a key":    {one + "    nee", "9:5: cut off"},
		"cut in a list":   {one + "    needs: [a, b", "9:12: cut off"},
		"cut in quotes":   {one + "    down: \"rm\n", "9:11: a quote is never closed"},
		"cut JSON":        {"{\n  \"stack\": \"shop\",\n  \"nodes\": [", "3:1: cut off"},
		"tab":             {one + "\tdown: x\n", "9:1: indent with spaces"},
		"no-break space":  {"stack:\u00a0shop # a\nnodes: []\n", "1:1: no-break space"},
		"cramped key":     {list + "  - kind:network\n    name: a\n", "5:3: a space after its colon"},
		"cramped, later":  {one + "    down:x\n    timeout: 1s\n", "9:5: a space after its colon"},
		"JSON comment":    {"{\n  // a\n  \"stack\": \"shop\"\n}", "2:3: write #"},
		"misaligned":      {one + echo("b", "x") + "   down: x\n" + echo("c", "x"), "13:4: line it up"},
		"colon in value":  {one + "    down: echo a: b\n", "9:17: put quotes around"},
		"unquoted glob":   {one + "    needs: *-web\n", "9:12: put quotes around"},
		"Windows path":    {one + `    down: "C:\work"` + "\n", "9:14: single quotes"},
		"tag":             {one + "    down: !Ref x\n", "9:11: YAML tag"},
		"negation":        {one + "    down: ! rm x\n", "9:11: YAML tag"},
		"bare templates": {list + echo("a", "${{ stack }}") + "    env: {A: x-${{ zone }}}\n",
			"8:16: needs quotes inside"},
		"no dollar":     {one + "    down: {{ vars.x }}\n", "9:11: write it with a $"},
		"duplicate key": {one + "    name: b\n", `9:5: "name" is given twice, first on line 6`},
		"duplicate, JSON": {"{\"stack\": \"shop\",\n \"é\": 1, \"stack\": \"b\", \"nodes\": []}", "2:2: unknown key",
			"2:10: given twice"},
		"two spellings":   {one + "Zone: us-east1-b\n", `9:1: "Zone" is the key zone again`},
		"top-level typo":  {one + "regoin: x\n", `9:1: did you mean "region"?`},
		"no stack":        {"nodes: []\n", `1:1: has no "stack:"`},
		"blank setting":   {one + "region:\n", "9:8: region: it has no value"},
		"nodes as a map":  {head + "nodes:\n  kind: network\n", "4:1: it is not a valid list"},
		"no kind":         {list + "  - name: a\n", `5:5: has no "kind:"`},
		"kind typo":       {list + "  - kind: comand\n", `5:11: unknown kind "comand": did you mean "command"?`},
		"merge of text":   {one + "    <<: x\n", "9:9: merges maps"},
		"alias in itself": {one + "x-a: &a [*a]\n", "9:10: inside its own anchor"},

		"unknown variable": {list + echo("${{ vars.siez }}", "x") + "vars: {size: a}\n", `6:11: did you mean "size"?`},
		"no vars prefix":   {list + echo("${{ size }}", "x") + "vars: {size: a}\n", "6:11: write ${{ vars.size }}"},
		"unknown name":     {list + echo("${{ stak }}", "x"), `6:11: did you mean "stack"?`},
		"unclosed":         {list + echo("${{ stack }", "x"), "6:11: is not closed"},
		"index, no copies": {list + echo("a-${{ index }}", "x"), "6:11: count or for-each"},
		"item under count": {list + echo("a-${{ item }}", "x") + "    count: 1000\n", "6:11: with for-each"},
		"item lacks a key": {list + echo("${{ item.name }}", "x") +
			"    for-each:\n      - name: a\n      - title: b\n", `6:11: the map on line 11 has no key "name"`},
		"list within text": {list + echo("a-${{ vars.l }}", "x") + "vars: {l: [a]}\n", "6:11: it is not one value"},
		"no zone": {"stack: shop\nnodes:\n" + echo("${{ zone }}", "x"),
			"4:11: set it at the top level, or give --zone"},
		"no output": {list + echo("a", `"${{ address/web }}"`), "8:16: write KIND/NAME.OUTPUT"},
		"required variable": {list + echo("${{ vars.my-name }}", "x") + "vars:\n  my-name:\n",
			"10:3: give --var my-name=VALUE, or set SALMON_VAR_MY_NAME"},
		"circular": {"stack: ${{ vars.a }}\nvars:\n  a: x${{ stack }}\nnodes: []\n",
			"1:8: a is defined by itself"},
		"variable twice": {one + "vars: {a-b: 1, a_b: 2}\n", "9:16: the variable a-b again"},
		"keys collide":   {one + "    env: {shop: a, '${{ stack }}': b}\n", "9:20: the same as another"},

		"count and for-each": {one + "    count: 1\n    for-each: [a]\n", "10:5: exclude each other"},
		"negative count":     {one + "    count: -1\n", "9:12: from 0 to 50000"},
		"blank for-each":     {one + "    for-each:\n", "9:14: it has no value"},
		"copies alike":       {one + "    count: 3\n", "5:5: put ${{ index }}"},
		"told once": {list + echo("a-${{ index }}", "x") + "    count: 1000\n    dwon: x\n",
			`10:5: command/a-1: unknown key "dwon": did you mean "down"? (999 more nodes fail here)`},
		"duplicate node": {one + echo("a", "x"), "9:5: declared twice"},
		"unknown need":   {one + "    needs:\n      - Command/bb\n", `10:9: it needs "command/bb"`},
		"unknown source": {list + echo("a", `x, "${{ command/b.ip }}"`), `8:19: an output of "command/b"`},
		"cycle": {one + "    needs: command/b\n" + echo("b", "x") + "    needs: command/a\n",
			"5:5: command/a -> command/b -> command/a"},
		"need of a bad node": {one + "    needs: command/b\n  - kind: comand\n    name: b\n", "10:11: unknown kind"},
		"all at once": {one + "    needs: command/z\n    timeout: soon\n  - kind: nothing\nzome: x\n",
			"9:12: matches no node", "10:14: not a valid duration", "11:11: unknown kind", "12:1: unknown key"},
	} {
		t.Run(name, func(t *testing.T) { assertProblems(t, c[0], Options{}, c[1:]...) })
	}
}

func TestAVariableFromOutsideIsNotEchoed(t *testing.T) {
	text := head + "vars:\n  token: a\n  map: {a: b}\nnodes: []\n"
	opts := Options{Vars: map[string]string{"tokne": "hunter2", "map": "{hunter2"}}
	assertProblems(t, text, opts, `4:1: --var tokne: the recipe declares no variable "tokne": did you mean "token"?`,
		"6:3: like its default")
	_, err := Parse("salmon.yaml", []byte(text), opts)
	assert.NotContains(t, err.Error(), "hunter2")
}

func TestLimits(t *testing.T) {
	chain := func(first, format string, length int) string {
		for i := 1; i <= length; i++ {
			first += strings.NewReplacer("THIS", fmt.Sprint(i), "LAST", fmt.Sprint(i-1)).Replace(format)
		}
		return head + "nodes: []\n" + first
	}
	nested := func(depth int) string {
		return head + "nodes: []\nx-a: " + strings.Repeat("[", depth-1) + strings.Repeat("]", depth-1)
	}
	mustParse(t, nested(maxDepth), Options{})

	copies := func(name string, count int) string {
		return echo(name+"-${{ index }}", "x") + fmt.Sprintf("    count: %d\n", count)
	}
	for name, c := range map[string]struct{ text, want string }{
		"size":            {strings.Repeat("#", maxBytes+1), "larger than 16 MiB"},
		"nesting":         {nested(maxDepth + 1), "more than 64 levels"},
		"far too deep":    {nested(20_000), "more than 64 levels"},
		"nested aliases":  {chain("x-0: &a0 []\n", "x-THIS: &aTHIS [*aLAST]\n", 70), "more than 64 levels"},
		"doubled aliases": {chain("x-0: &a0 []\n", "x-THIS: &aTHIS [*aLAST, *aLAST]\n", 40), "expands to more than"},
		"doubled lists": {chain("vars:\n  v0: []\n", "  vTHIS: ['${{ vars.vLAST }}', '${{ vars.vLAST }}']\n", 40),
			"expands to more than"},
		"nested lists": {chain("vars:\n  v0: []\n", "  vTHIS: ['${{ vars.vLAST }}']\n", 70),
			"more than 64 levels"},
		"a long flow list": {head + "nodes: [" + strings.Repeat("a,", 7<<20) + "]", "more than 50000 entries"},
		"a long block list": {head + "nodes:\n" + strings.Repeat("- kind: a\n  name: b\n", 1<<19),
			"more than 50000 entries"},
		"many lists": {head + "nodes:\n" + strings.Repeat("- ["+strings.Repeat("a,", 7<<10)+"]\n", 1<<10),
			"expands to more than"},
		"many commas": {head + "nodes:\n" + echo("a", "x") + "    needs: " + strings.Repeat("a,", 1<<20),
			"more than 50000 items"},
		"edges": {head + "nodes:\n" + copies("a", 3000) + copies("b", 3000) + "    needs: command/a-*",
			"more than 5000000 edges"},
		"nodes": {head + "nodes:\n" + copies("a", 1) + copies("b", 50_000), "more than 50000 nodes"},
		"heavy copies": {head + "nodes:\n" + copies("a", 1000) + "    down: " + strings.Repeat("x", 1<<20),
			"expands to more than"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := Parse("salmon.yaml", []byte(c.text), Options{})
			require.ErrorContains(t, err, c.want)
			assert.Len(t, err, 1)
		})
	}
}
