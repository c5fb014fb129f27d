package gcp_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"salmon/nodes/gcp"
)

var caseKinds = regexp.MustCompile(`Conformance\{\s*Kinds: +\[\]string\{([^}]*)\}`)

// The cases are in the kinds' own packages, so that each can be run alone.
func TestEveryKindHasAConformanceCase(t *testing.T) {
	files, err := filepath.Glob(filepath.Join("internal", "kinds", "*", "*_test.go"))
	require.NoError(t, err)
	var covered strings.Builder
	for _, file := range files {
		text, err := os.ReadFile(file)
		require.NoError(t, err)
		for _, found := range caseKinds.FindAllSubmatch(text, -1) {
			covered.Write(found[1])
		}
	}
	for _, k := range gcp.Kinds() {
		assert.Contains(t, covered.String(), strconv.Quote(k.Name))
	}
}

func TestEveryKindHasItsFlagsListed(t *testing.T) {
	flags, err := os.ReadFile("flags.txt")
	require.NoError(t, err)
	for _, k := range gcp.Kinds() {
		assert.True(t, strings.Contains("\n"+string(flags), "\n"+k.Name+":"), "%s: run make testdata", k.Name)
	}
}
