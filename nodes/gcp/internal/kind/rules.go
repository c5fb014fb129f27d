package kind

import (
	"fmt"
	"slices"
	"strings"
)

// AtMostOneTrue is the flaw of a node that has several of the switches on.
func AtMostOneTrue(d Declared, keys ...string) []Flaw {
	return Exclusive(d, slices.DeleteFunc(slices.Clone(keys), func(key string) bool { return !d.IsTrue(key) })...)
}

// Together is the flaw of a node that has some of the keys and not all.
func Together(d Declared, keys ...string) []Flaw {
	lacking := slices.DeleteFunc(slices.Clone(keys), d.Has)
	if i := slices.IndexFunc(keys, d.Has); i >= 0 && len(lacking) > 0 {
		return []Flaw{{keys[i], keys[i] + " does not work alone: add " + strings.Join(lacking, " and ")}}
	}
	return nil
}

// Exclusive is the flaw of a node that has more than one of the keys.
func Exclusive(d Declared, keys ...string) []Flaw {
	first := ""
	for _, key := range keys {
		if d.Has(key) && first != "" {
			return []Flaw{{key, fmt.Sprintf("%s and %s exclude each other: keep one", first, key)}}
		} else if d.Has(key) {
			first = key
		}
	}
	return nil
}

// SameProject is the flaw of a reference that leaves the node's project, where GCP does not allow that.
func SameProject(d Declared, key string) []Flaw {
	if target := RefersTo(d, key); target != nil && target.Project() != d.Project() &&
		!IsProjectNumber(target.Project()) {
		return []Flaw{{key,
			fmt.Sprintf("%s: %s is in another project: set project: %s on this node", key, target.Path(),
				target.Project())}}
	}
	return nil
}
