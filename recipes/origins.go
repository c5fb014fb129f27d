package recipes

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"salmon/engine"
	"salmon/internal/decl"
	"salmon/nodes"
	"salmon/redact"
)

// A givenBy is where a variable got its value.
type givenBy int

const (
	byRecipe givenBy = iota // its default, or the with of an include
	byCaller                // --var, or a file of variables
	byEnvironment
)

// An origin is where one value of a variable came from, and what it fills. That decides whether it is a secret.
type origin struct {
	given    givenBy
	required bool
	// names says that it names a node or a place.
	names bool
	// fillsSecret and fillsMixed say that it is under a key that holds only secrets, or settings too.
	fillsSecret, fillsMixed bool
}

// placeKeys name a node or a place, in every kind that has them.
var placeKeys = []string{
	"name", "needs", "project", "region", "zone", "zones", "location", "locations", "nodelocations",
}

// trace gives each scalar in a variable's value a source. What another variable put there keeps its own.
func (f *filler) trace(d *definition, v nodes.Value) nodes.Value {
	v.Parts, v.Items, v.Keys = slices.Clone(v.Parts), slices.Clone(v.Items), maps.Clone(v.Keys)
	for i, part := range v.Parts {
		// Text that a recipe puts around other variables gets no source of its own.
		if part.From == nil && part.Text != "" && (d.given != byRecipe || len(v.Parts) == 1) {
			source := &nodes.Source{Variable: d.name, Text: part.Text}
			f.origins[source] = &origin{given: d.given, required: hasNoValue(d.declared)}
			v.Parts[i].From = source
			f.origins[source].classify(source)
		}
	}
	for i, item := range v.Items {
		v.Items[i] = f.trace(d, item)
	}
	for name, entry := range v.Keys {
		v.Keys[name] = f.trace(d, entry)
	}
	return v
}

func (f *filler) eachOrigin(v nodes.Value, use func(*origin)) {
	decl.EachPart(v, func(part nodes.Part) { use(f.origins[part.From]) })
}

func (f *filler) noteUses(keys nodes.Keys, kind *knownKind) {
	if len(f.origins) == 0 {
		return
	}
	for typed, v := range keys {
		f.eachOrigin(v, func(o *origin) {
			key, secret := kind.secrets[decl.Fold(typed)]
			o.names = o.names || slices.Contains(placeKeys, decl.Fold(typed))
			o.fillsSecret, o.fillsMixed = o.fillsSecret || secret && !key.Mixed, o.fillsMixed || key.Mixed
		})
	}
}

func (f *filler) classify() {
	for source, o := range f.origins {
		o.classify(source)
	}
}

func (o *origin) classify(source *nodes.Source) {
	fromOutside := o.given != byRecipe
	source.Unpinned = !o.names && (o.given == byEnvironment && o.required || fromOutside && o.fillsSecret)
	source.Hidden = source.Unpinned || !o.names && (o.fillsSecret || fromOutside && o.fillsMixed)
}

// noteNamesInIDs finds the values that name a node through a key of some kind's own, as a binding's member does.
// It reports whether there are any.
func (f *filler) noteNamesInIDs(specs []nodes.Spec, built []engine.Node) (found bool) {
	for i, spec := range specs {
		if built[i] == nil || len(built[i].Meta().Secrets) == 0 {
			continue
		}
		meta, secretKeys := built[i].Meta(), knownKinds()[decl.Fold(spec.Kind)].secrets
		for typed, v := range spec.Keys {
			if _, secret := secretKeys[decl.Fold(typed)]; secret {
				continue
			}
			decl.EachPart(v, func(part nodes.Part) {
				isNamed := func(id engine.ID) bool { return isInName(part.From.Text, id) }
				if part.From.Hidden && (isNamed(meta.ID) || slices.ContainsFunc(meta.Needs, isNamed)) {
					f.origins[part.From].names, found = true, true
				}
			})
		}
	}
	return found
}

// isInName reports whether text is one or more whole words of an id, after its kind.
func isInName(text string, id engine.ID) bool {
	words := func(text string) string {
		return " " + strings.Join(strings.FieldsFunc(strings.ToLower(text), isNoLetter), " ") + " "
	}
	_, name, _ := strings.Cut(string(id), "/")
	return strings.Contains(words(name), words(strings.TrimPrefix(text, "roles/")))
}

func isNoLetter(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }

// secrets returns the values whose sources are wanted, in an order that does not vary.
func (f *filler) secrets(wanted func(*nodes.Source) bool) (secrets []redact.Secret) {
	for source := range f.origins {
		if wanted(source) {
			secrets = append(secrets, redact.Secret{Name: source.Variable, Value: source.Text})
		}
	}
	slices.SortFunc(secrets, func(a, b redact.Secret) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Value, b.Value))
	})
	return secrets
}

var goQuoted = regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)

// withoutSecrets also hides the pieces of a secret, since a problem may be with one item or word that was cut from it.
func (f *filler) withoutSecrets(problems nodes.Problems) nodes.Problems {
	if len(problems) == 0 {
		return problems
	}
	const shortest = 4
	secrets := f.secrets(func(s *nodes.Source) bool { return s.Hidden })
	var pieces []redact.Secret
	for _, secret := range secrets {
		cut := strings.FieldsFunc(secret.Value, func(r rune) bool { return strings.ContainsRune(",=: ", r) })
		for _, piece := range slices.Concat([]string{secret.Value}, strings.Split(secret.Value, ","), cut) {
			if len(piece) >= shortest {
				pieces = append(pieces, redact.Secret{Name: secret.Name, Value: piece})
			}
		}
	}
	set := redact.NewSet(pieces...)
	for i, problem := range problems {
		problems[i].Message = set.Hide(goQuoted.ReplaceAllStringFunc(problem.Message, func(quoted string) string {
			text, _ := strconv.Unquote(quoted)
			for _, secret := range secrets {
				whole := strings.ToLower(secret.Value)
				if text := strings.ToLower(text); text == whole || len(text) >= shortest && strings.Contains(whole, text) {
					return redact.Placeholder(secret.Name)
				}
			}
			return quoted
		}))
	}
	return problems
}
