// Package printable keeps text from steering the terminal that shows it.
package printable

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Rune reports whether r shows as itself. Control characters and those that reorder or hide text do not.
func Rune(r rune) bool {
	const joiner = '\u200d' // holds emoji together
	return r != utf8.RuneError && (unicode.IsGraphic(r) || r == joiner)
}

// All reports whether every character of the text shows as itself.
func All(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return !Rune(r) })
}

// Line returns the text on one line, with what cannot be shown spelled as in Go: \n, \x1b.
func Line(text string) string {
	if All(text) {
		return text
	}
	var line strings.Builder
	for text != "" {
		r, size := utf8.DecodeRuneInString(text)
		if Rune(r) {
			line.WriteRune(r)
		} else {
			quoted := strconv.QuoteToASCII(text[:size])
			line.WriteString(quoted[1 : len(quoted)-1])
		}
		text = text[size:]
	}
	return line.String()
}

// Lines splits a message at its line ends, and leaves out blank lines.
func Lines(text string) (lines []string) {
	for line := range strings.Lines(text) {
		if line = strings.TrimRight(line, " \t\r\n"); line != "" {
			lines = append(lines, Line(line))
		}
	}
	return lines
}
