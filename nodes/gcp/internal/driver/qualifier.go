package driver

import (
	"strings"

	"salmon/nodes/gcp/internal/kind"
)

// suffixOf is what a qualifier adds to a path. The usual value adds nothing.
func suffixOf(k *kind.Kind, qualifier string) string {
	if qualifier == "" || qualifier == k.Field(k.Names.Qualifier).ServerDefault {
		return ""
	}
	return "@" + qualifier
}

// writtenQualifier is not parsed, since it may take an output.
func (d *draft) writtenQualifier() string {
	if d.kind.Names.Qualifier == "" {
		return ""
	}
	return strings.TrimSpace(d.keys[d.kind.Names.Qualifier].String())
}

func (st *stack) Qualified(parent kind.Declared, kindName, name, qualifier string) kind.Declared {
	k := st.Kind(kindName)
	suffix := suffixOf(k, qualifier)
	n := st.childOf(nodeBehind(parent), k, name+suffix)
	if !n.InRecipe() {
		n.name, n.suffix, n.values = name, suffix, map[string]kind.Value{k.Names.Qualifier: kind.One(qualifier)}
	}
	return n
}
