package engine

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"pgregory.net/rapid"
)

func numbered(count int) (vertices []*vertex) {
	for i := range count {
		id := fmt.Sprintf("%s/web-%d-a%s", []string{"vm", "disk"}[i%2], i/2, []string{"", "", "@p/zone"}[i%3])
		vertices = append(vertices, &vertex{Meta: Meta{ID: ID(id)}, names: namesOf(ID(id))})
	}
	return vertices
}

func TestTheIndexMissesNoMatch(t *testing.T) {
	all := numbered(300)
	index := newIDIndex(all)
	pieces := rapid.SampledFrom([]string{
		"*", "*", "?", "vm/", "web-", "1", "2", "-a", "@p/zone", "[1-3]", `[^\]]`, `\1`, "[",
	})
	rapid.Check(t, func(t *rapid.T) {
		glob := strings.Join(rapid.SliceOfN(pieces, 0, 6).Draw(t, "pieces"), "")
		assert.Equal(t, matching(glob, all), matching(glob, index.candidates(glob)))
	})
}

func TestAGlobForEachCopyIsComparedWithFewIDs(t *testing.T) {
	index := newIDIndex(numbered(10_000))
	for _, glob := range []string{"vm/web-77-*", "*/web-77-a", "*-77-*", "vm/wbe-77-a"} {
		assert.LessOrEqual(t, len(index.candidates(glob)), 2, glob)
	}
}
