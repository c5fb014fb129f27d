package kind

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"salmon/nodes/gcp/gcloud"
)

// RefTo is the type of a resource's name, path or URL, normalised to its path. With several kinds, a bare name means
// the kind that is declared, else the first.
func RefTo(kindNames ...string) Type {
	t := Text(strings.Join(kindNames, " or "), func(d Declared, text string) (string, error) {
		target, err := resolveAmong(d, kindNames, text)
		if err != nil {
			return "", err
		}
		return target.Path(), nil
	}, kindNames...)
	t.Show = func(d Declared, path string) string {
		if k := d.Stack().Kind(kindNames[0]); path == k.Path.Of(d.Place().Within(k.Path.Scope), BaseName(path)) {
			return BaseName(path)
		}
		return path
	}
	return t.ReadBy(func(link string) (string, error) { return gcloud.ResourcePath(link), nil })
}

func resolveAmong(d Declared, kindNames []string, text string) (found Declared, firstErr error) {
	for _, name := range kindNames {
		switch target, err := d.Stack().Resolve(d, name, text); {
		case err != nil:
			firstErr = cmp.Or(firstErr, err)
		case found != nil && found.Options().InRecipe() && target.Options().InRecipe():
			return nil, fmt.Errorf("%q could be %s or %s: write one of those",
				text, found.Options().ID, target.Options().ID)
		case found == nil || target.Options().InRecipe():
			found = target
		}
	}
	if found == nil {
		return nil, firstErr
	}
	return found, nil
}

// Names returns what an item refers to: paths, and names that nodes provide.
func (t *Type) Names(d Declared, item string) []string {
	switch {
	case t.Targets != nil:
		return t.Targets(d, item)
	case len(t.Refers) > 0:
		return []string{item}
	}
	return nil
}

// Target returns the node at a path that a value of the type refers to, or nil.
func (t *Type) Target(st Stack, path string) Declared {
	for _, name := range t.Refers {
		if target := st.Of(name, path); target != nil {
			return target
		}
	}
	return nil
}

// RefersTo returns the node that a declared key names, or nil.
func RefersTo(d Declared, key string) Declared {
	if f := d.Kind().Field(key); f != nil {
		return f.Type.Target(d.Stack(), d.Value(key).Text())
	}
	return nil
}

// IsAbsent reports whether a resource does not exist, and the recipe will not create it either.
func IsAbsent(r Reader, other Declared) bool {
	return other != nil && !other.Options().InRecipe() && !r.Of(other).Exists()
}

// LinksIn returns the paths in a JSON list of URLs.
func LinksIn(o Observed, path string) (paths []string) {
	for _, link := range o.Get(path).Array() {
		paths = append(paths, gcloud.ResourcePath(link.String()))
	}
	return paths
}

// OtherUsers returns what GCP lists as using a resource, besides the node.
func OtherUsers(d Declared, used Observed) []string {
	if used.Kind().Delete.UsersAt == "" {
		return nil
	}
	return Set(LinksIn(used, used.Kind().Delete.UsersAt)...).Minus(One(d.Path()))
}

// Undeclared returns the paths that have no node in this run. Those with a node go first in a down, or block it.
func Undeclared(st Stack, paths []string) []string {
	return slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return st.Provider(path) != nil })
}

// NameOrLink is the Read of a reference that GCP gives back as it was sent, which may be a bare name.
func NameOrLink(key string) func(Observed) (Value, error) {
	return func(o Observed) (Value, error) {
		f := o.Kind().Field(key)
		v, err := f.Type.ReadValue(o.Get(f.Path))
		if k := o.Stack().Kind(f.Type.Refers[0]); !v.Empty() && !strings.Contains(v.Text(), "/") {
			v = One(k.Path.Of(o.Place().Within(k.Path.Scope), v.Text()))
		}
		return v, err
	}
}
