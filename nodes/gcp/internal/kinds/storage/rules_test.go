package storage_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"salmon/engine"
	"salmon/nodes/gcp/internal/kindtest"
)

func withRulesFile(t *testing.T, text string) (recipe string) {
	path := filepath.Join(t.TempDir(), "rules.yaml")
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return fmt.Sprintf("  - {kind: bucket, name: logs, lifecycle-file: %q}", path)
}

func TestFormsOfARulesFile(t *testing.T) {
	const rule = "- {action: {type: Delete}, condition: {age: 30, isLive: true, matchesPrefix: [007]}}\n"
	utf16 := "\xff\xfe"
	for _, r := range rule {
		utf16 += string(r) + "\x00"
	}
	for name, text := range map[string]string{
		"plain": rule, "BOM": "\ufeff" + rule, "UTF-16": utf16, "empty documents": "---\n" + rule + "---\n",
		"alias":    "x-p: &p 007\nrule: [{action: {type: Delete}, condition: {age: 30, isLive: True, matchesPrefix: [*p]}}]",
		"spelling": "[{action: {type: delete}, condition: {age: 30.0, isLive: true, matchesPrefix: [007]}}]",
		"merge": "x-c: &c {age: 1, matchesPrefix: [007]}\n" +
			"rule: [{action: {type: Delete}, condition: {age: 30, <<: *c, isLive: true}}]",
		"JSON": "\ufeff{\r\n\t\"lifecycle\": {\"rule\": [{\"action\": {\"type\": \"Delete\"},\r\n" +
			"\t\t\"condition\": {\"age\": 30, \"isLive\": true, \"matchesPrefix\": [\"007\"]}}]}\r\n}",
	} {
		plan := kindtest.Replies{}.OrEmpty().Plan(t, withRulesFile(t, text), engine.Snapshot{})
		sent := ""
		for _, step := range plan.Steps {
			sent += step.File + string(step.Input)
		}
		assert.Contains(t, sent,
			`{"action":{"type":"Delete"},"condition":{"age":30,"isLive":true,"matchesPrefix":["007"]}}`, name)
	}
}

func TestATypoNeverWidensARule(t *testing.T) {
	const empty = "is empty or has an empty item"
	for condition, says := range map[string]string{
		"{age: 1, matchesPrefix: []}":                      "rule 1: matchesPrefix " + empty,
		"{age: 1, matchesPrefix: [a, '']}":                 empty,
		"{age: 1, matchesSuffix: [null]}":                  empty,
		"{age: 1, matchesStorageClass: []}":                empty,
		"{age: 1, createdBefore: ''}":                      empty,
		"{age: 1, noncurrentTimeBefore: null}":             empty,
		"{age: 1, isLive: }":                               empty,
		"{age: 1, isLive: 'null'}":                         "cannot be a string",
		"{createdBefore: 01/02/2030}":                      "is not a valid date",
		"{}":                                               "it has no condition",
		"null":                                             "it has no condition",
		"{matchesPrefix: [a], MatchesPrefix: [b], age: 1}": "twice",
	} {
		rules := "[{action: {type: Delete}, condition: " + condition + "}]"
		for _, recipe := range []string{
			"  - {kind: bucket, name: logs, lifecycle-file: " + rules + "}", withRulesFile(t, rules),
		} {
			_, err := kindtest.TryLoad(recipe)
			assert.ErrorContains(t, err, says, recipe)
		}
	}

	const rule = "- action: {type: Delete}\n  condition: {age: 1}\n"
	for text, says := range map[string]string{
		rule + "  condition: {age: 2}\n":                 `line 3: mapping key "condition" already defined at line 2`,
		rule + "---\n" + rule:                            "line 4: a second YAML document",
		"rule:\n" + rule + "matchesPrefix: [a]":          `"matchesPrefix" stands beside rule`,
		"- condition: {age: 1}":                          "it has no action",
		"- {action: {type: Delte}, condition: {age: 1}}": `"Delte" is not known`,
		"rule:\n":                              "it has no value",
		"&a [*a]":                              "contains itself",
		"- condition: {matchesPrefix: [!a b]}": "line 1: a ! starts a YAML tag",
	} {
		_, err := kindtest.TryLoad(withRulesFile(t, text))
		assert.ErrorContains(t, err, says, text)
	}
}
