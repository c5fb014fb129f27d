package recipes_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"salmon/engine"
	"salmon/recipes"
	"salmon/redact"
)

func TestASecretIsKnownByWhereItCameFrom(t *testing.T) {
	const (
		value    = "some-value"
		describe = "\n  - {kind: address, name: a, description: 'is ${{ vars.v }}'}"
		store    = "\n  - {kind: secret, name: s, value: '${{ vars.v }}'}"
	)
	environment := recipes.Options{LookupEnv: func(name string) (string, bool) { return value, name == "SALMON_VAR_V" }}
	flag := recipes.Options{Vars: map[string]string{"v": value}}
	for _, c := range []struct {
		name, vars, nodes string
		given             recipes.Options
		secret            bool
	}{
		{"required, from the environment", "v: ", describe, environment, true},
		{"required, from a flag", "v: ", describe, flag, false},
		{"with a default, from the environment", "v: x", describe, environment, false},
		{"it fills a secret key elsewhere", "v: x", describe + store, flag, true},
		{"its default fills a secret key", "v: " + value, describe + store, recipes.Options{}, true},
		{"through another variable", "v: , w: 'a ${{ vars.v }}'",
			"\n  - {kind: address, name: a, description: '${{ vars.w }}'}", environment, true},
		{"it names a node", "v: ", describe + "\n  - {kind: address, name: 'b-${{ vars.v }}'}", environment, false},
		{"it names a place", "v: ", describe + "\n  - {kind: disk, name: b, project: '${{ vars.v }}'}", environment, false},
		{"it names a member", "v: ",
			describe + "\n  - {kind: iam-binding, role: roles/viewer, member: 'user:${{ vars.v }}@example.com'}",
			environment, false},
	} {
		text := "stack: shop\nproject: demo-project\nzone: europe-west1-b\nvars: {" + c.vars + "}\nnodes:" + c.nodes
		loaded, err := recipes.Parse("salmon.yaml", []byte(text), c.given)
		require.NoError(t, err, c.name)
		all := loaded.Graph.Nodes()
		address := all[slices.IndexFunc(all, func(n engine.Node) bool { return n.Meta().ID == "address/a" })]
		assert.Equal(t, c.secret, slices.Contains(address.Meta().Secrets, redact.Secret{Name: "v", Value: value}), c.name)
	}
}
