package decl

import (
	"slices"
	"strings"

	"salmon/engine"
	"salmon/nodes"
	"salmon/redact"
)

// EachPart calls use with the parts of a value, at any depth, that a variable gave.
func EachPart(v nodes.Value, use func(nodes.Part)) {
	for _, part := range v.Parts {
		if part.From != nil {
			use(part)
		}
	}
	for _, item := range v.Items {
		EachPart(item, use)
	}
	if len(v.Keys) > 0 {
		for _, name := range Names(v.Keys) {
			EachPart(v.Keys[name], use)
		}
	}
}

// SourceOf returns the source of some text that was cut from a scalar. Of several, it prefers the likeliest secret.
func SourceOf(v nodes.Value, text string) (from *nodes.Source) {
	EachPart(v, func(part nodes.Part) {
		overlaps := strings.Contains(part.Text, text) || strings.Contains(text, part.Text)
		if overlaps && (from == nil || part.From.Unpinned || part.From.Hidden && !from.Unpinned) {
			from = part.From
		}
	})
	return from
}

// Secrets returns the hidden parts of a value, and the variables that they are cut from.
func Secrets(v nodes.Value) (secrets []redact.Secret) {
	EachPart(v, func(part nodes.Part) {
		if part.From.Hidden {
			secrets = append(secrets, redact.Secret{Name: part.From.Variable, Value: part.From.Text},
				redact.Secret{Name: part.From.Variable, Value: part.Text})
		}
	})
	return slices.Compact(secrets)
}

// DistinctiveSecrets is Secrets for a key whose values are printed only through [Shown]. It leaves out values that are
// short or may be plain settings, since a match elsewhere would be a coincidence.
func DistinctiveSecrets(v nodes.Value) (secrets []redact.Secret) {
	EachPart(v, func(part nodes.Part) {
		if part.From.Unpinned && len(part.From.Text) >= redact.Distinctive {
			secrets = append(secrets, redact.Secret{Name: part.From.Variable, Value: part.From.Text})
		}
	})
	return secrets
}

// Pinned returns the hidden parts of a value of which a saved plan holds a digest.
func Pinned(v nodes.Value) (texts []string) {
	EachPart(v, func(part nodes.Part) {
		if part.From.Hidden && !part.From.Unpinned {
			texts = append(texts, part.Text)
		}
	})
	return texts
}

// longestShown keeps a script that thousands of copies share from filling every report.
const longestShown = 4 << 10

// Shown returns a scalar with placeholders for its secrets, and what a saved plan must pin besides.
func Shown(v nodes.Value) (shown nodes.Value, pinned []string) {
	pinned, v.Parts = Pinned(v), slices.Clone(v.Parts)
	for i, part := range v.Parts {
		if part.From != nil && part.From.Hidden && part.Text != "" {
			v.Parts[i].Text = redact.Placeholder(part.From.Variable)
		}
	}
	if text := v.String(); len(text) > longestShown {
		outputs := slices.DeleteFunc(v.Parts, func(part nodes.Part) bool { return part.Output == engine.Output{} })
		v.Parts = append([]nodes.Part{{Text: strings.ToValidUTF8(text[:longestShown], "") + "…"}}, outputs...)
		pinned = append(pinned, text)
	}
	return v, pinned
}

// FillEach returns the text of each value, with the outputs that are known.
func FillEach(values nodes.Keys, known map[engine.Output]string) map[string]string {
	texts := make(map[string]string, len(values))
	for name, v := range values {
		filled, _ := Fill(v, known)
		texts[name] = filled.String()
	}
	return texts
}
