// Package redact finds secrets in text, however they are quoted, and puts their names in their place.
package redact

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	// A value below this length is hidden only as it is, and where it is no part of a longer word or number.
	shortestSecret = 4
	// Distinctive is the length from which a match anywhere is unlikely to be a coincidence.
	Distinctive = 8
)

// A Secret is a value that must not be shown. Its Name, if it has one, says which it is.
type Secret struct{ Name, Value string }

// Placeholder is what stands for the secret of that name.
func Placeholder(name string) string {
	if name == "" {
		return "(hidden)"
	}
	return "(hidden: " + name + ")"
}

var placeholder = regexp.MustCompile(`\(hidden(?:: ([-\w. ]+))?\)`)

// NamesIn returns the names in a text's placeholders.
func NamesIn(text string) (names []string) {
	for _, found := range placeholder.FindAllStringSubmatch(text, -1) {
		if found[1] != "" {
			names = append(names, found[1])
		}
	}
	return names
}

// A Set holds secrets, ready to be looked for. It never changes, and nil is an empty one.
type Set struct {
	base    *Set
	secrets []Secret
	// forms holds the texts that would reveal a secret, by their first bytes, so that a search does not slow down as
	// the set grows.
	forms map[string][]form
	// odd are the forms with too few letters for that.
	odd []form
	// brief are the secrets that are too short to have forms.
	brief []Secret
}

type form struct {
	name string
	bareText
}

// With returns a set that has some more secrets.
func (s *Set) With(secrets ...Secret) *Set {
	more := &Set{base: s, forms: map[string][]form{}}
	seen := map[string]bool{}
	for _, secret := range secrets {
		if strings.TrimSpace(secret.Value) != "" && !seen[secret.Value] {
			seen[secret.Value] = true
			more.add(secret)
		}
	}
	if len(seen) == 0 {
		return s
	}
	return more
}

// NewSet returns nil if there are no secrets.
func NewSet(secrets ...Secret) *Set { return (*Set)(nil).With(secrets...) }

func (s *Set) add(secret Secret) {
	s.secrets = append(s.secrets, secret)
	if value := strings.TrimSpace(secret.Value); len(value) < shortestSecret {
		s.brief = append(s.brief, Secret{secret.Name, value})
		return
	}
	for _, text := range formsOf(secret.Value) {
		for _, wanted := range readingsOf(text) {
			if f := (form{secret.Name, wanted}); len(f.text) < shortestSecret {
				s.odd = append(s.odd, f)
			} else {
				s.forms[f.text[:shortestSecret]] = append(s.forms[f.text[:shortestSecret]], f)
			}
		}
	}
}

var nonASCII = regexp.MustCompile(`[^\x00-\x7f]`)

// formsOf returns the texts that would reveal a value, apart from its escaped forms.
func formsOf(value string) (forms []string) {
	lines := strings.FieldsFunc(value, func(r rune) bool { return r == '\n' || r == '\r' })
	for _, text := range append(lines, value) {
		if text = strings.TrimSpace(text); len(text) >= shortestSecret {
			forms = append(forms, text)
			// gcloud prints a question mark for what the terminal's encoding lacks.
			if plain := nonASCII.ReplaceAllString(text, "?"); len(strings.Trim(plain, "? ")) > 0 {
				forms = append(forms, plain)
			}
		}
	}
	if len(value) >= Distinctive {
		forms = append(forms, strings.ToLower(value), strings.ToUpper(value))
	}
	forms = append(forms, base64.RawStdEncoding.EncodeToString([]byte(value)),
		base64.RawURLEncoding.EncodeToString([]byte(value)))
	slices.Sort(forms)
	return slices.Compact(forms)
}

// Secrets returns what the set holds.
func (s *Set) Secrets() []Secret {
	if s == nil {
		return nil
	}
	return slices.Concat(s.base.Secrets(), s.secrets)
}

// A Span is where a text has a secret, in bytes.
type Span struct {
	From, To int
	Name     string
}

// Hide replaces what a text repeats of the secrets: each whole or cut short, and each of its lines,
// however it is quoted, escaped or wrapped, and in base64.
func (s *Set) Hide(text string) string {
	spans := s.Find(text)
	if len(spans) == 0 {
		return text
	}
	var shown strings.Builder
	end := 0
	for _, span := range spans {
		shown.WriteString(text[end:span.From] + Placeholder(span.Name))
		end = span.To
	}
	return shown.String() + text[end:]
}

// Find returns what Hide replaces, in order.
func (s *Set) Find(text string) (spans []Span) {
	if s == nil || text == "" {
		return nil
	}
	var found []Span
	readings := readingsOf(text)
	for part := s; part != nil; part = part.base {
		found = append(found, part.findIn(text, readings)...)
	}
	if len(found) == 0 {
		return nil
	}
	// A text may have been redacted before, and a secret may match a word in a placeholder.
	for _, at := range placeholder.FindAllStringIndex(text, -1) {
		found = slices.DeleteFunc(found, func(span Span) bool { return at[0] <= span.From && span.To <= at[1] })
	}
	s.narrow(text, found)
	slices.SortStableFunc(found, func(a, b Span) int { return cmp.Or(a.From-b.From, b.To-a.To) })
	for _, span := range found {
		last := len(spans) - 1
		if last >= 0 && (span.From < spans[last].To || span.From == spans[last].To && span.Name == spans[last].Name) {
			spans[last].To = max(spans[last].To, span.To)
		} else {
			spans = append(spans, span)
		}
	}
	return spans
}

func (s *Set) findIn(text string, readings []bareText) (found []Span) {
	for _, secret := range s.brief {
		for _, at := range occurrences(text, secret.Value) {
			if end := at + len(secret.Value); !continues(text, at) && !continues(text, end) {
				found = append(found, Span{at, end, secret.Name})
			}
		}
	}
	for _, reading := range readings {
		for _, f := range s.odd {
			found = append(found, reading.findOdd(f)...)
		}
		for at := 0; at+shortestSecret <= len(reading.text); at++ {
			for _, f := range s.forms[reading.text[at:at+shortestSecret]] {
				if span, ok := reading.match(f, at); ok {
					found = append(found, span)
				}
			}
		}
	}
	return found
}

// continues reports whether a word or a number goes on across an offset.
func continues(text string, at int) bool {
	before, _ := utf8.DecodeLastRuneInString(text[:at])
	after, _ := utf8.DecodeRuneInString(text[at:])
	return unicode.IsLetter(before) && unicode.IsLetter(after) || unicode.IsDigit(before) && unicode.IsDigit(after)
}

// narrow gives a span the exact bounds of its secret, if the text has the whole secret, as it is or quoted. A script
// puts the value back between them.
func (s *Set) narrow(text string, found []Span) {
	for _, secret := range s.Secrets() {
		if !slices.ContainsFunc(found, func(span Span) bool { return span.Name == secret.Name }) {
			continue
		}
		quoted, _ := json.Marshal(secret.Value) // it is text
		ascii := strconv.QuoteToASCII(secret.Value)
		for _, whole := range []string{secret.Value, string(quoted[1 : len(quoted)-1]), ascii[1 : len(ascii)-1]} {
			for _, from := range occurrences(text, whole) {
				to := from + len(whole)
				for i, span := range found {
					if span.Name == secret.Name && span.From < to && from < span.To &&
						bare(text[min(span.From, from):from]+text[to:max(span.To, to)], false).text == "" {
						found[i].From, found[i].To = from, to
					}
				}
			}
		}
	}
}
