package kindtest

import (
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"salmon/nodes/gcp/internal/driver"
	"salmon/nodes/gcp/internal/kind"
	"salmon/recipes"
)

// Top is the top level of a recipe that has none, and the constants are where its resources are.
const (
	Top        = "stack: shop\nproject: demo-project\nzone: europe-west1-b\nnodes:\n"
	InGlobal   = "projects/demo-project/global/"
	InRegion   = "projects/demo-project/regions/europe-west1/"
	SomeKMSKey = "projects/demo-project/locations/europe-west1/keyRings/ring/cryptoKeys/"
	InZone     = "projects/demo-project/zones/europe-west1-b/"
)

// Load takes a whole recipe, or only the items of its nodes.
func Load(t testing.TB, recipe string, vars ...string) *recipes.Recipe {
	t.Helper()
	loaded, err := TryLoad(recipe, vars...)
	require.NoError(t, err)
	return loaded
}

// TryLoad takes vars as NAME=VALUE.
func TryLoad(recipe string, vars ...string) (*recipes.Recipe, error) {
	if !strings.Contains(recipe, "\nnodes:") {
		recipe = Top + recipe
	}
	options := recipes.Options{Vars: map[string]string{}}
	for _, v := range vars {
		name, value, _ := strings.Cut(v, "=")
		options.Vars[name] = value
	}
	return recipes.Parse("salmon.yaml", []byte(recipe), options)
}

// Ready returns a ready recipe, with a value for the secret that it may require.
func Ready(t testing.TB, name string) string {
	t.Helper()
	text, err := recipes.Init(name, "shop", "demo-project")
	require.NoError(t, err)
	return requiredVariable.ReplaceAllString(string(text), "$1 hunter2\n")
}

var requiredVariable = regexp.MustCompile(`(?m)(^vars:\n  token:)\n`)

// Kinds returns the table of every kind.
func Kinds(t testing.TB) []*kind.Kind {
	return driver.Declared(Load(t, "  - {kind: network, name: a}").Graph.Nodes()[0]).Stack().Kinds()
}
