// Package jsonline writes JSON lines that are safe to show on a terminal.
package jsonline

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"unicode/utf16"

	"salmon/internal/printable"
)

// Write writes the value on one line, in one write. A failed write is for the writer's owner to notice.
func Write(out io.Writer, value any) {
	var encoded strings.Builder
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		panic(err) // only a type that JSON cannot hold
	}
	_, _ = io.WriteString(out, escapeUnprintable(strings.TrimSuffix(encoded.String(), "\n"))+"\n")
}

// escapeUnprintable deals with what encoding/json leaves raw, such as the one-character form of ESC [.
func escapeUnprintable(line string) string {
	if printable.All(line) {
		return line
	}
	var escaped strings.Builder
	for _, r := range line {
		if printable.Rune(r) {
			escaped.WriteRune(r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&escaped, `\u%04x`, unit)
		}
	}
	return escaped.String()
}
