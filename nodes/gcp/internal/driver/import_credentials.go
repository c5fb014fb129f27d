package driver

import (
	"fmt"
	"maps"
	"slices"

	"salmon/nodes"
	"salmon/redact"
)

// withoutCredentials strips credentials from the URLs in a key's value, and adds a note.
func (e *entry) withoutCredentials(key string, v nodes.Value) nodes.Value {
	rest, found := stripURLs(v)
	if found {
		e.ignored = append(e.ignored, key)
		e.notes = append(e.notes, fmt.Sprintf("The credentials in the URL of its %s are left out: "+
			"put them back from a variable, as in ${{ vars.token }}.", key))
	}
	return rest
}

func stripURLs(v nodes.Value) (_ nodes.Value, found bool) {
	if rest, credentials := redact.WithoutCredentials(v.String()); len(credentials) > 0 {
		return nodes.Text(rest), true
	}
	strip := func(inner nodes.Value) nodes.Value {
		inner, has := stripURLs(inner)
		found = found || has
		return inner
	}
	v.Items, v.Keys = slices.Clone(v.Items), maps.Clone(v.Keys)
	for i, item := range v.Items {
		v.Items[i] = strip(item)
	}
	for name, entry := range v.Keys {
		v.Keys[name] = strip(entry)
	}
	return v, found
}
