package gcloud

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestRedactKnowsEachWayToQuote(t *testing.T) {
	const secret = `Kx9"é'<\n 🐟w4`
	for way, quoted := range map[string]string{
		"as it is":       secret,
		"JSON":           `Kx9\"é'<\\n 🐟w4`,
		"JSON in ASCII":  `Kx9\"\u00e9\u0027\u003C\\n \ud83d\udc1fw4`,
		"JSON in JSON":   `Kx9\\\"\\u00e9'<\\\\n \\ud83d\\udc1fw4`,
		"Python":         `Kx9"é\'<\\n 🐟w4`,
		"Python's ascii": `Kx9"\xe9\'<\\n \U0001f41fw4`,
		"Python's bytes": `Kx9"\xc3\xa9\'<\\n \xf0\x9f\x90\x9fw4`,
		"protobuf":       `Kx9\"\303\251\'<\\n \360\237\220\237w4`,
		"YAML":           `Kx9"é''<\n 🐟w4`,
		"folded YAML":    "Kx9\\\"\\xE9'<\\\\n\\\n    \\ \\U0001F41Fw4",
		"a URL":          `Kx9%22%C3%A9%27%3C%5Cn+%F0%9F%90%9Fw4`,
		"HTML":           `Kx9&quot;&#233;&#39;&lt;\n 🐟w4`,
		"a shell":        `Kx9"é'"'"'<\n 🐟w4`,
		"an old console": `Kx9"?'<\n ?w4`,
		"base64":         "S3g5IsOpJzxcbiDwn5CfdzQ",
	} {
		assert.Equal(t, "Bad value [(hidden)].", Redact("Bad value ["+quoted+"].", []string{secret}), way)
	}
}

func TestRedactHidesTheSecretAndNoMore(t *testing.T) {
	for _, c := range []struct{ secret, text, want string }{
		{"пароль", `Bad "\u043f\u0430\u0440\u043e\u043b\u044c"`, `Bad "(hidden)"`},
		{"one line\nand another", `Bad "one line\nand another"`, `Bad "(hidden)"`},
		{"correct-horse-battery", "Bad 'correct-hor...'", "Bad '(hidden)...'"},
		{"correct-horse-battery", "Bad correct-horse-\n  battery", "Bad (hidden)"},
		{`"quoted"`, `Bad [\"quoted\"]`, "Bad [(hidden)]"},
		{`a"'\`, `Bad [a\"'\\]`, "Bad [(hidden)]"},
		{"beef-cake", "Bad 100%beef-cake", "Bad 100%(hidden)"},
		{"test", "the create step failed", "the create step failed"},
		{"projects/other", "projects/shop was not found", "projects/shop was not found"},
		{"1", "line 1", "line 1"},
	} {
		assert.Equal(t, c.want, Redact(c.text, []string{c.secret}), c.secret)
	}
}
