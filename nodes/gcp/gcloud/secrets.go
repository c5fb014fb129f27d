package gcloud

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"salmon/engine"
)

// FlagsFile returns the input for --flags-file=- that gives a flag these pairs. It is the only
// way in which every value arrives exactly, and it keeps them out of argv.
//
// It is YAML in ASCII, so that no locale can change it. The values must be valid UTF-8.
func FlagsFile(flag string, pairs map[string]string) []byte {
	text := strconv.AppendQuoteToASCII(nil, flag)
	text = append(text, ":\n"...)
	for _, key := range slices.Sorted(maps.Keys(pairs)) {
		text = strconv.AppendQuoteToASCII(append(text, "  "...), key)
		text = strconv.AppendQuoteToASCII(append(text, ": "...), pairs[key])
		text = append(text, '\n')
	}
	return text
}

// secretsOf returns the values that a step names. A program's own step may have only a flags file.
func secretsOf(step engine.Step) (values []string) {
	if step.Secrets != nil {
		return step.Secrets
	}
	for line := range strings.Lines(string(step.Input)) {
		_, quoted, _ := strings.Cut(strings.TrimSpace(line), `": `)
		if value, err := strconv.Unquote(quoted); err == nil {
			values = append(values, value)
		}
	}
	return values
}
