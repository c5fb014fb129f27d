package reference

import (
	"bytes"
	"encoding/json"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"salmon/recipes"
)

const head = "stack: shop\nproject: demo-project\nzone: europe-west1-b\nnodes:\n"

// validator returns a function that holds YAML against the schema, as an editor does.
func validator(t *testing.T) func(text string) error {
	t.Helper()
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(Schema()))
	require.NoError(t, err)
	compiler := jsonschema.NewCompiler()
	require.NoError(t, compiler.AddResource("recipe.json", document))
	compiled, err := compiler.Compile("recipe.json")
	require.NoError(t, err)

	return func(text string) error {
		var tree any
		require.NoError(t, yaml.Unmarshal([]byte(text), &tree))
		asJSON, err := json.Marshal(tree)
		require.NoError(t, err)
		recipe, err := jsonschema.UnmarshalJSON(bytes.NewReader(asJSON))
		require.NoError(t, err)
		return compiled.Validate(recipe)
	}
}

func TestSchemaAcceptsWhatShips(t *testing.T) {
	validate := validator(t)
	for _, ready := range recipes.ReadyRecipes() {
		text, err := recipes.Init(ready.Name, "", "")
		require.NoError(t, err)
		assert.NoError(t, validate(string(text)), ready.Name)
	}
	for _, kind := range recipes.Kinds() {
		assert.NoError(t, validate(head+kind.Example), kind.Name)
	}
}

func TestSchemaOnKeysAndValues(t *testing.T) {
	validate := validator(t)
	instance := head + "- kind: instance\n  name: a\n  machine-type: e2-small\n  "
	for _, line := range []string{
		"count: ${{ vars.n }}",
		"deletion-protection: ${{ vars.safe }}",
		"deletion-protection: yes",
		"lifecycle: ${{ vars.lifecycle }}",
		"lifecycle: Keep",
		"may: stop-to-resize, adopt",
		"may: [STOP_TO_RESIZE, '${{ vars.may }}']",
		"tags: a,b",
		"labels: a=b,c=d",
		"labels: {a: 1, b: null}",
		"boot-disk-size: 20 GB",
		"max-run-duration: 28800",
		"power: off",
		"when: ${{ vars.wanted }}",
		"\n- {include: 'parts/*.yaml', for-each: [a], when: true, needs: instance/a, with: {name: a}}",
		"\nx-free: [1]",
	} {
		assert.NoError(t, validate(instance+line), line)
	}
	for text, want := range map[string]string{
		instance + "machine-typo: a":            "'machine-typo' not allowed",
		instance + "range: 10.0.0.0/24":         "'range' not allowed",
		head + "- {include: a.yaml, name: a}":   "'name' not allowed",
		instance + "count: many":                "/nodes/0/count",
		instance + "lifecycle: forever":         "/nodes/0/lifecycle",
		instance + "may: [anything]":            "/nodes/0/may",
		instance + "deletion-protection: maybe": "/nodes/0/deletion-protection",
		instance + "\nzome: a":                  "'zome' not allowed",
		head + "- {kind: instanze, name: a}":    "/nodes/0/kind",
		head + "- {kind: instance, name: a}":    "missing property 'machine-type'",
		head + "- {name: a}":                    "missing property 'kind'",
	} {
		assert.ErrorContains(t, validate(text), want)
	}
}
