package suggest_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"salmon/internal/suggest"
)

func TestOr(t *testing.T) {
	known := []string{"ip", "zone", "tags", "machine-type", "machine-image"}
	for typed, want := range map[string]string{
		"zoen":                       `did you mean "zone"?`,
		"TAG":                        `did you mean "tags"?`,
		"machin-typ":                 `did you mean "machine-type"?`,
		"machine-imag":               `did you mean "machine-image"?`,
		"network":                    "no idea",
		"xy":                         "no idea", // any two letters are two edits from "ip"
		"":                           "no idea",
		strings.Repeat("zone", 1000): "no idea",
	} {
		assert.Equal(t, want, suggest.Or(typed, known, "no idea"), typed)
	}
	assert.Equal(t, "no idea", suggest.Or("zone", nil, "no idea"))
}
