package gcp

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

// A kind that says nothing is safe, and a fight to use.
func TestEveryKindStatesItsOwnerAndItsDelete(t *testing.T) {
	for _, k := range registry.Kinds() {
		o, d := k.Owner, k.Delete
		assert.True(t, o.Mark != nil || o.Rule != nil || o.Parent || o.GoesWith != nil, "%s has no Owner", k.Name)
		assert.True(t, !o.Parent || k.Parent != "", "%s has no parent to belong to", k.Name)
		assert.True(t, d.Never != "" || d.Loses != "" || d.Data != nil, "%s does not say what a delete loses", k.Name)
	}
}
