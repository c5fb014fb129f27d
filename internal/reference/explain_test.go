package reference

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"salmon/recipes"
)

func explained(t *testing.T, topic string) string {
	t.Helper()
	var text strings.Builder
	require.NoError(t, Explain(&text, topic))
	for line := range strings.SplitSeq(text.String(), "\n") {
		assert.LessOrEqual(t, utf8.RuneCountInString(line), width, "%s: %s", topic, line)
	}
	return text.String()
}

func TestExplainCoversEveryKindAndKey(t *testing.T) {
	overview := explained(t, "")
	for _, kind := range recipes.Kinds() {
		assert.Contains(t, overview, "\n  "+kind.Name+" ")
		text := explained(t, kind.Name)
		for _, key := range kind.Keys {
			assert.Contains(t, text, "\n  "+key.Name+" ")
			assert.Contains(t, explained(t, kind.Name+"."+key.Name), kind.Name+"."+key.Name+": ")
			assert.NotEmpty(t, key.Doc, "%s.%s", kind.Name, key.Name)
			assert.True(t, key.Change == "" || changeDoc(key.Change) != "", "%s.%s: class %q", kind.Name, key.Name,
				key.Change)
		}
	}
}

func TestExplainOneKey(t *testing.T) {
	assert.Equal(t, `command.max-unavailable: How many copies may be stopped for a change, or replaced, at once.

  value    number
  default  1
`, explained(t, "Command.maxUnavailable"))
}

func TestExplainSuggests(t *testing.T) {
	var text strings.Builder
	assert.EqualError(t, Explain(&text, "comand"), `unknown kind "comand": did you mean "command"?`)
	assert.EqualError(t, Explain(&text, "command.chek"), `command has no key "chek": did you mean "check"?`)
	assert.Empty(t, text.String())
}
