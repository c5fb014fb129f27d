package dns

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// longestString is the most bytes that one string of a text record holds.
const longestString = 255

func isText(typ string) bool { return typ == "TXT" || typ == "SPF" }

var (
	textString = regexp.MustCompile(`(?s)"(?:[^"\\]|\\.)*"|[^\s"]+`)
	escape     = regexp.MustCompile(`(?s)\\([01]\d\d|2[0-4]\d|25[0-5]|.)`)
)

// spellText normalizes a text record in zone file syntax: quoted strings, or bare words.
func spellText(data string) (string, error) {
	texts := textString.FindAllString(data, -1)
	if len(texts) == 0 || strings.TrimSpace(textString.ReplaceAllString(data, "")) != "" {
		return "", fmt.Errorf("the quotes of %s do not match: close them, or leave them all out", data)
	}
	for i, text := range texts {
		if strings.HasPrefix(text, `"`) {
			text = text[1 : len(text)-1]
		}
		texts[i] = quote(escape.ReplaceAllStringFunc(text, unescape))
	}
	return strings.Join(texts, " "), nil
}

func unescape(escaped string) string {
	if code, err := strconv.ParseUint(escaped[1:], 10, 8); err == nil && len(escaped) == len(`\000`) {
		return string([]byte{byte(code)})
	}
	return escaped[1:]
}

// quote writes text as one string, or as several if it is too long for one.
func quote(text string) string {
	var quoted strings.Builder
	for i, b := range []byte(text) {
		if i > 0 && i%longestString == 0 {
			quoted.WriteString(`" "`)
		}
		switch {
		case b == '"' || b == '\\':
			quoted.WriteString(`\` + string(b))
		case b < ' ' || b > '~':
			fmt.Fprintf(&quoted, `\%03d`, b)
		default:
			quoted.WriteByte(b)
		}
	}
	return `"` + quoted.String() + `"`
}
