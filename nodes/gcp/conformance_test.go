package gcp_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"salmon/nodes/gcp"
)

// Each case names its kinds in the first line of its snapshot.
func TestEveryKindHasAConformanceCase(t *testing.T) {
	var covered []string
	for _, folder := range []string{"", "*"} {
		files, err := filepath.Glob(filepath.Join("internal", "kinds", folder, "testdata", "TestConformance*.txt"))
		require.NoError(t, err)
		for _, file := range files {
			text, err := os.ReadFile(file)
			require.NoError(t, err)
			first, _, _ := strings.Cut(string(text), "\n")
			covered = append(covered, strings.Fields(first)...)
		}
	}
	for _, k := range gcp.Kinds() {
		assert.Contains(t, covered, k.Name, "give its keys try values, and run make testdata")
	}
}

func TestEveryKindHasItsFlagsListed(t *testing.T) {
	flags, err := os.ReadFile("flags.txt")
	require.NoError(t, err)
	for _, k := range gcp.Kinds() {
		assert.True(t, strings.Contains("\n"+string(flags), "\n"+k.Name+":"), "%s: run make testdata", k.Name)
	}
}
