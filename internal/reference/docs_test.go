package reference

import (
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"salmon/recipes"
)

var update = flag.Bool("update", false, "rewrite docs/kinds.md")

func TestKindsPageIsCurrent(t *testing.T) {
	const path = "../../docs/kinds.md"
	if *update {
		require.NoError(t, os.WriteFile(path, []byte(kindsPage()), 0o644))
	}
	assert.Equal(t, kindsPage(), readText(t, path), "run: go test ./internal/reference -update")
}

func readText(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return strings.ReplaceAll(string(data), "\r\n", "\n")
}

// load loads a recipe as its reader would, who sets the variables that it requires.
func load(t *testing.T, text string) (*recipes.Recipe, error) {
	t.Helper()
	var top struct{ Vars map[string]yaml.Node }
	require.NoError(t, yaml.Unmarshal([]byte(text), &top), text)
	required := map[string]string{}
	for name, value := range top.Vars {
		if value.Tag == "!!null" {
			required[name] = "value"
		}
	}
	return recipes.Parse(filepath.Join(t.TempDir(), "salmon.yaml"), []byte(text), recipes.Options{Vars: required})
}

func TestEveryExampleLoads(t *testing.T) {
	for _, kind := range recipes.Kinds() {
		recipe, err := load(t, head+kind.Example)
		if assert.NoError(t, err, kind.Name) {
			_, err := recipe.Graph.Match(kind.Name + "/*")
			assert.NoError(t, err, "the example is of its kind")
		}
	}
}

func TestEveryRecipeInTheDocsLoads(t *testing.T) {
	pages, err := filepath.Glob("../../docs/*.md")
	require.NoError(t, err)
	readme, err := filepath.Glob("../../README.md")
	require.NoError(t, err)
	validate := validator(t)
	yamlBlock, hasNodes := regexp.MustCompile("(?ms)^```yaml\n(.*?)^```"), regexp.MustCompile(`(?m)^nodes:`)

	hasStack := regexp.MustCompile(`(?m)^stack:`)

	loaded := 0
	for _, page := range append(pages, readme...) {
		for _, block := range yamlBlock.FindAllStringSubmatch(readText(t, page), -1) {
			if text := block[1]; hasNodes.MatchString(text) && !hasStack.MatchString(text) {
				assert.NoError(t, validate(text), "%s: an included file", page)
			} else if hasNodes.MatchString(text) {
				_, err := load(t, text)
				assert.NoError(t, err, "%s:\n%s", page, text)
				assert.NoError(t, validate(text), page)
				loaded++
			}
		}
	}
	assert.Positive(t, loaded)
}
