package kindtest

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"
)

// SplitNodes returns each item of a recipe's nodes as one line of YAML.
func SplitNodes(t testing.TB, items string) (lines []string) {
	var list []yaml.Node
	require.NoError(t, yaml.Unmarshal([]byte(items), &list))
	for _, item := range list {
		lines = append(lines, FormatLine(&item))
	}
	return lines
}

// JoinNodes undoes SplitNodes.
func JoinNodes(lines []string) string {
	if len(lines) == 0 {
		return "  []\n"
	}
	return "  - " + strings.Join(lines, "\n  - ") + "\n"
}

// ParseLine returns the mapping of a line that SplitNodes or FormatLine gave.
func ParseLine(line string) *yaml.Node {
	var document yaml.Node
	if err := yaml.Unmarshal([]byte(line), &document); err != nil {
		panic(err)
	}
	return document.Content[0]
}

func FormatLine(mapping *yaml.Node) string {
	var flatten func(*yaml.Node)
	flatten = func(n *yaml.Node) {
		if n.HeadComment, n.LineComment, n.FootComment = "", "", ""; n.Kind != yaml.ScalarNode {
			n.Style = yaml.FlowStyle
		}
		for _, child := range n.Content {
			flatten(child)
		}
	}
	flatten(mapping)
	text, err := yaml.Marshal(mapping)
	if err != nil {
		panic(err)
	}
	return strings.TrimSpace(string(text))
}

// KeyOf returns the text of one of a line's keys, or "".
func KeyOf(line, key string) string {
	for pair := range slices.Chunk(ParseLine(line).Content, 2) {
		if pair[0].Value == key {
			return pair[1].Value
		}
	}
	return ""
}

// WithKey returns a line in which the key has that text, or is left out if the text is empty.
func WithKey(line, key, text string) string {
	mapping := ParseLine(line)
	var pairs []*yaml.Node
	for pair := range slices.Chunk(mapping.Content, 2) {
		if pair[0].Value != key {
			pairs = append(pairs, pair...)
		}
	}
	if mapping.Content = pairs; text != "" {
		mapping.Content = append(mapping.Content, &yaml.Node{Kind: yaml.ScalarNode, Value: key},
			&yaml.Node{Kind: yaml.ScalarNode, Value: text})
	}
	return FormatLine(mapping)
}
