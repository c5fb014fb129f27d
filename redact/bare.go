package redact

import (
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

var (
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

// quoting has + since a URL has that for a space, and $ since a shell puts that before a quote with escapes.
const quoting = `\"'+$`

func isQuoting(r rune) bool {
	return unicode.IsSpace(r) || unicode.IsControl(r) || strings.ContainsRune(quoting, r)
}

func bare(source string, unescaped bool) bareText {
	b := bareText{source: source}
	var text []byte
	for at := 0; at < len(source); {
		_, size := utf8.DecodeRuneInString(source[at:])
		meant := source[at : at+size]
		if unescaped && slices.Contains([]string{`\`, "%", "&"}, meant) {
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

// readingsOf reads a text both ways, since what looks like an escape may be a secret's own text.
func readingsOf(text string) []bareText {
	if !strings.ContainsAny(text, `\%&`) {
		return []bareText{bare(text, false)}
	}
	return []bareText{bare(text, true), bare(text, false)}
}

// findOdd looks for a secret that is mostly quotes, of which too little is left in a bareText to recognize it.
func (b bareText) findOdd(secret form) (found []Span) {
	quoted := strconv.Quote(secret.source)
	for _, text := range []string{strings.Join(strings.Fields(secret.source), " "), quoted[1 : len(quoted)-1]} {
		for _, at := range occurrences(b.source, text) {
			found = append(found, Span{at, at + len(text), secret.name})
		}
	}
	if utf8.RuneCountInString(secret.text) < shortestSecret-1 {
		return found
	}
	for _, at := range occurrences(b.text, secret.text) {
		if span, ok := b.match(secret, at); ok {
			found = append(found, span)
		}
	}
	return found
}

// match returns the part of the source that has the secret, if enough of that starts at an offset of the text.
func (b bareText) match(secret form, at int) (_ Span, ok bool) {
	length := 0
	for at+length < len(b.text) && length < len(secret.text) && b.text[at+length] == secret.text[length] {
		length++
	}
	if length < min(len(secret.text), Distinctive) {
		return Span{}, false
	}
	from, to, rest := b.from[at], b.to[at+length-1], b.text[at+length:]
	cutShort := strings.HasPrefix(rest, "..") || strings.HasPrefix(rest, "…")
	if length < len(secret.text) && length < 4*Distinctive && !cutShort ||
		length < Distinctive && len(strings.Fields(b.source[from:to])) > len(strings.Fields(secret.source)) {
		return Span{}, false
	}
	// A secret's own quotes, at either end, cannot be told from those around it.
	if secret.from[0] > 0 {
		from = len(strings.TrimRight(b.source[:from], quoting))
	}
	if secret.to[len(secret.to)-1] < len(secret.source) {
		to = len(b.source) - len(strings.TrimLeft(b.source[to:], quoting))
	}
	return Span{from, to, secret.name}, true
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
