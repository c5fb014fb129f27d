package redact_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"salmon/redact"
)

func TestWithoutCredentials(t *testing.T) {
	for text, want := range map[string]string{
		"https://bot:p@ss@example.com/a@b":                   "https://example.com/a@b",
		"https://example.com/?token=abc":                     "https://example.com/",
		"https://example.com/?page=2&api_key=abc#top":        "https://example.com/?page=2#top",
		"see https://example.com/?t=zq7lm2vbxk4pw9rthj5nd8f": "see https://example.com/",
		"https://example.com/?keyword=a&day=2030-01-01":      "https://example.com/?keyword=a&day=2030-01-01",
		"user:ann@example.com":                               "user:ann@example.com",
	} {
		rest, credentials := redact.WithoutCredentials(text)
		assert.Equal(t, want, rest)
		assert.Equal(t, want != text, len(credentials) > 0, text)
	}
}
