package gcloud

import (
	"encoding/base64"
	"encoding/hex"
	"html"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

const (
	// Hiding every "1" would hide the error, and no secret.
	shortestSecret = 4
	// From this length on, a match across spaces or of a value's start alone is no accident.
	distinctive = 8
)

// Redact hides what an error may repeat of some values: each whole or cut short, and each of its lines,
// however it is quoted, escaped or wrapped, and in base64.
func Redact(stderr string, values []string) string {
	stderr = flatten(stderr)
	// What looks like an escape may be the secret's own text.
	readings := []bareText{bare(stderr, true), bare(stderr, false)}
	hidden := make([]bool, len(stderr))
	for _, value := range values {
		for _, secret := range formsOf(value) {
			for _, unescaped := range []bool{true, false} {
				wanted := bare(secret, unescaped)
				for _, reading := range readings {
					reading.mark(wanted, hidden)
				}
			}
		}
	}
	var out strings.Builder
	for i := range len(stderr) {
		if !hidden[i] {
			out.WriteByte(stderr[i])
		} else if i == 0 || !hidden[i-1] {
			out.WriteString("(hidden)")
		}
	}
	return out.String()
}

// formsOf returns the texts that give a value away, other than by escapes.
func formsOf(value string) (forms []string) {
	if len(value) < shortestSecret {
		return nil
	}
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
	return append(slices.Compact(forms), base64.RawStdEncoding.EncodeToString([]byte(value)),
		base64.RawURLEncoding.EncodeToString([]byte(value)))
}

var (
	nonASCII = regexp.MustCompile(`[^\x00-\x7f]`)
	// escape matches those of JSON, Python, YAML, protobuf, URLs and HTML. Each quoting doubles the backslashes.
	escape = regexp.MustCompile(`^(?:((?:\\+x[[:xdigit:]]{2}|%[[:xdigit:]]{2})+)|((?:\\+[0-3][0-7]{2})+)|` +
		`((?:\\+u[[:xdigit:]]{4})+)|\\+U([[:xdigit:]]{8})|(&#?\w+;)|\\+[0abefnrtvNLP_])`)
	escapeLeads = strings.NewReplacer(`\`, "", "x", "", "u", "", "%", "")
)

// A bareText is a text without what quoting and wrapping add or change: spaces, quotes and backslashes.
type bareText struct {
	source, text string
	// from and to give, for each byte of text, where in source it comes from.
	from, to []int
}

func isQuoting(r rune) bool {
	return unicode.IsSpace(r) || unicode.IsControl(r) || strings.ContainsRune(`\"'+`, r) // a URL has + for a space
}

func bare(source string, unescaped bool) bareText {
	b := bareText{source: source}
	var text []byte
	for at := 0; at < len(source); {
		_, size := utf8.DecodeRuneInString(source[at:])
		meant := source[at : at+size]
		if unescaped && strings.Contains(`\%&`, meant) {
			if found := escape.FindStringSubmatch(source[at:]); found != nil {
				meant, size = unescape(found), len(found[0])
			}
		}
		for _, r := range meant {
			if !isQuoting(r) {
				text = utf8.AppendRune(text, r)
			}
		}
		for len(b.from) < len(text) {
			b.from, b.to = append(b.from, at), append(b.to, at+size)
		}
		at += size
	}
	b.text = string(text)
	return b
}

// unescape returns what a match of escape stands for, or nothing for a control character.
func unescape(found []string) string {
	var raw []byte
	var runes []rune
	switch hexBytes, octal, short, long := found[1], found[2], found[3], found[4]; {
	case hexBytes != "":
		raw, _ = hex.DecodeString(escapeLeads.Replace(hexBytes))
	case octal != "":
		for _, n := range numbers(octal, 3, 8) {
			raw = append(raw, byte(n))
		}
	case short != "":
		var units []uint16
		for _, n := range numbers(short, 4, 16) {
			units = append(units, uint16(n))
		}
		return string(utf16.Decode(units))
	case long != "":
		return string(rune(numbers(long, 8, 16)[0]))
	default:
		return html.UnescapeString(found[5])
	}
	if utf8.Valid(raw) {
		return string(raw)
	}
	for _, b := range raw { // Python writes é as \xe9
		runes = append(runes, rune(b))
	}
	return string(runes)
}

func numbers(escapes string, width, base int) (all []uint64) {
	for digits := range slices.Chunk([]byte(escapeLeads.Replace(escapes)), width) {
		n, _ := strconv.ParseUint(string(digits), base, 32)
		all = append(all, n)
	}
	return all
}

// mark notes in hidden each byte of the source that is part of the secret.
func (b bareText) mark(secret bareText, hidden []bool) {
	hide := func(from, to int) {
		for i := from; i < to; i++ {
			hidden[i] = true
		}
	}
	if len(secret.text) < shortestSecret { // mostly quotes, so that little is left to know it by
		quoted := strconv.Quote(secret.source)
		for _, form := range []string{flatten(secret.source), quoted[1 : len(quoted)-1]} {
			for _, at := range occurrences(b.source, form) {
				hide(at, at+len(form))
			}
		}
		if utf8.RuneCountInString(secret.text) < shortestSecret-1 {
			return
		}
	}
	for _, at := range occurrences(b.text, secret.text[:min(len(secret.text), distinctive)]) {
		end := at
		for end < len(b.text) && end-at < len(secret.text) && b.text[end] == secret.text[end-at] {
			end++
		}
		from, to, rest := b.from[at], b.to[end-1], b.text[end:]
		cutShort := strings.HasPrefix(rest, "..") || strings.HasPrefix(rest, "…")
		if end-at < len(secret.text) && end-at < 4*distinctive && !cutShort ||
			end-at < distinctive && strings.Count(b.source[from:to], " ") > strings.Count(flatten(secret.source), " ") {
			continue
		}
		// A secret's own quotes, at either end, cannot be told from those around it.
		if secret.from[0] > 0 {
			from = len(strings.TrimRight(b.source[:from], `\"'+`))
		}
		if secret.to[len(secret.to)-1] < len(secret.source) {
			to = len(b.source) - len(strings.TrimLeft(b.source[to:], `\"'+`))
		}
		hide(from, to)
	}
}

func occurrences(text, part string) (all []int) {
	for at := 0; at < len(text); at++ {
		next := strings.Index(text[at:], part)
		if next < 0 {
			break
		}
		at += next
		all = append(all, at)
	}
	return all
}
