package gcloud

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"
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

// redact hides what an error may repeat of a flags file's values: each whole, and each of its lines.
func redact(stderr string, input []byte) string {
	const shortest = 4 // hiding every "1" would hide the error, and no secret
	var secrets []string
	for line := range strings.Lines(string(input)) {
		_, quoted, _ := strings.Cut(strings.TrimSpace(line), `": `)
		if value, err := strconv.Unquote(quoted); err == nil {
			secrets = append(secrets, value, quoted[1:len(quoted)-1])
			secrets = append(secrets, strings.FieldsFunc(value, func(r rune) bool { return r == '\n' || r == '\r' })...)
		}
	}
	slices.SortFunc(secrets, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	stderr = flatten(stderr) // gcloud wraps some errors, within a value too
	for _, secret := range secrets {
		if secret = flatten(secret); len(secret) >= shortest {
			stderr = strings.ReplaceAll(stderr, secret, "(hidden)")
		}
	}
	return stderr
}
