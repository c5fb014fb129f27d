package reference

import (
	"cmp"
	"errors"
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"salmon/recipes"
)

var update = flag.Bool("update", false, "rewrite docs/kinds.md and docs/kinds")

func TestKindsPagesAreCurrent(t *testing.T) {
	const docs = "../../docs/"
	current := pages()
	if *update {
		require.NoError(t, errors.Join(os.RemoveAll(docs+"kinds"), os.Mkdir(docs+"kinds", 0o755)))
	}
	for path, text := range current {
		if *update {
			require.NoError(t, os.WriteFile(docs+path, []byte(text), 0o644))
		}
		assert.Equal(t, text, readText(t, docs+path), "run: make docs")
	}
	found, err := os.ReadDir(docs + "kinds")
	require.NoError(t, err)
	assert.Len(t, found, len(current)-1, "run: make docs")
}

func TestEveryLinkLeadsSomewhere(t *testing.T) {
	manual, _ := filepath.Glob("../../docs/*.md")
	reference, _ := filepath.Glob("../../docs/kinds/*.md")
	link, notInAnchors := regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]+))?\)`), regexp.MustCompile(`[^-\w ]`)
	for _, page := range slices.Concat(manual, reference, []string{"../../README.md"}) {
		for _, found := range link.FindAllStringSubmatch(readText(t, page), -1) {
			target := filepath.Join(filepath.Dir(page), cmp.Or(found[1], filepath.Base(page)))
			if _, err := os.Stat(target); !assert.NoError(t, err, page) || found[2] == "" {
				continue
			}
			anchored := slices.ContainsFunc(strings.Split(readText(t, target), "\n"), func(line string) bool {
				title := notInAnchors.ReplaceAllString(strings.ToLower(line), "")
				return strings.HasPrefix(line, "#") &&
					strings.ReplaceAll(strings.TrimSpace(title), " ", "-") == found[2]
			})
			assert.True(t, anchored, "%s: %s", page, found[0])
		}
	}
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
			// Neither an included file nor its includer loads alone.
			if text := block[1]; hasNodes.MatchString(text) &&
				(!hasStack.MatchString(text) || strings.Contains(text, "include:")) {
				assert.NoError(t, validate(text), page)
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
