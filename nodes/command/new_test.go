package command_test

import (
	"maps"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"salmon/engine"
	"salmon/nodes"
	"salmon/nodes/command"
)

// spec declares a good command node, with some keys changed.
func spec(changes nodes.Keys) nodes.Spec {
	keys := nodes.Keys{"name": nodes.Text("a"), "check": nodes.Text("test -e made"), "up": nodes.Text("touch made")}
	maps.Copy(keys, changes)
	return nodes.Spec{Kind: "command", Keys: keys}
}

func TestBadDeclarations(t *testing.T) {
	for want, changes := range map[string]nodes.Keys{
		`unknown key "dwon": did you mean "down"?`: {"dwon": nodes.Text("x")},
		`name: "a/b" is not a valid name`:          {"name": nodes.Text("a/b")},
		"up: it names no program":                  {"up": nodes.List()},
		"down: it has no value":                    {"down": {}},
		"an output cannot be the program":          {"up": nodes.OutputOf("address/a", "ip")},
		"&& would be passed as an argument":        {"up": nodes.Text("mkdir a && touch b")},
		"its lines would run as one command":       {"up": nodes.Text("mkdir a\ntouch b\n")},
		"timeout: it must be more than zero":       {"timeout": nodes.Text("0")},
		"write a map of NAME: value":               {"env": nodes.List("A=hunter2")},
		`env: "A" is not followed by a colon`:      {"env": nodes.Map(nodes.Keys{"A=hunter2": {}})},
		"env: A: it is a list":                     {"env": nodes.Map(nodes.Keys{"A": nodes.List("hunter2")})},
		"env: A holds a NUL":                       {"env": nodes.Map(nodes.Keys{"A": nodes.Text("hunter2\x00")})},
	} {
		_, err := command.New(nodes.Stack{}, spec(changes))
		require.ErrorContains(t, err, want)
		assert.Len(t, err, 1)
		assert.NotContains(t, err.Error(), "hunter2")
	}
}

func TestNodesWithANameComeWithTheProblems(t *testing.T) {
	bare := nodes.Spec{Kind: "command", Keys: nodes.Keys{"Name": nodes.Text("a")}}
	made, err := command.New(nodes.Stack{}, bare, spec(nil), spec(nodes.Keys{"name": {}}))
	assert.EqualError(t, err, `command/a: it has no check: add that key
command/a: it has no up: add that key
command/a: it is declared twice: remove one, or give it another name
command: name: it has no value: give it one value, or leave the key out`)
	assert.Equal(t, engine.ID("command/a"), made[0].Meta().ID)
	assert.Nil(t, made[2])
}

func TestWordsOfUp(t *testing.T) {
	for _, c := range []struct {
		changes nodes.Keys
		want    []string
	}{
		{nodes.Keys{"up": nodes.Text("sh -c 'a &&\nb'\n")}, []string{"sh", "-c", "a &&\nb"}},
		{nodes.Keys{"up": nodes.List("tr", "|", "", "a, b")}, []string{"tr", "|", "", "a, b"}},
		{nodes.Keys{"extra_args": nodes.Text("-d 'a b'")}, []string{"touch", "made", "-d", "a b"}},
	} {
		made, err := command.New(nodes.Stack{}, spec(c.changes))
		require.NoError(t, err)
		plan := made[0].Plan(engine.Snapshot{Needs: map[engine.ID]engine.Verdict{"network/a": engine.Missing}})
		assert.Equal(t, c.want, plan.Steps[0].Argv())
	}
}
