package gcloud

import (
	"cmp"
	"encoding/base64"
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

// Redact hides what an error may repeat of some values: each whole, quoted or encoded, and each of its lines.
func Redact(stderr string, values []string) string {
	const shortest = 4 // hiding every "1" would hide the error, and no secret
	var secrets []string
	for _, value := range values {
		quoted := strconv.QuoteToASCII(value)
		secrets = append(secrets, value, quoted[1:len(quoted)-1])
		secrets = append(secrets, strings.FieldsFunc(value, func(r rune) bool { return r == '\n' || r == '\r' })...)
		if len(value) >= shortest {
			secrets = append(secrets, base64.RawStdEncoding.EncodeToString([]byte(value)),
				base64.RawURLEncoding.EncodeToString([]byte(value)))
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
