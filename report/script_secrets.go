package report

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"salmon/engine"
	"salmon/internal/printable"
)

// scriptSecrets names the values that a script must not hold, and reads when it starts.
type scriptSecrets struct {
	// names holds the variable of each key and value, so that copies share one.
	names map[[2]string]string
	taken map[string]bool
	text  strings.Builder
}

// yaml quotes UTF-8 as gcloud's flags file takes it, and escaped is for the inside of a JSON string.
// od and awk are all that a POSIX system is sure to have.
const secretFunctions = `
# Give each value below in its variable, or the path of a file that holds it in the same with _FILE.
value() { if [ -n "$2" ]; then cat -- "$2"; else printf %s "$1"; fi; }
yaml() {
  od -An -v -tu1 "$1" | awk 'BEGIN { printf "\"" } END { print "\"" } { for (i = 1; i <= NF; i++) {
    if ($i >= 128 && $i < 192) { c = c * 64 + $i - 128; n-- }
    else { n = ($i >= 192) + ($i >= 224) + ($i >= 240); c = n ? $i % (64 / 2 ^ n) : $i }
    if (!n) printf "\\U%08x", c } }'
}
escaped() {
  od -An -v -tu1 "$1" | LC_ALL=C awk '{ for (i = 1; i <= NF; i++)
    printf(($i < 32 || $i == 34 || $i == 92 || $i == 127) ? "\\u%04x" : "%c", $i + 0) }'
}
`

var notInVariables = regexp.MustCompile(`[^A-Z0-9]+`)

// pathOf returns the shell's word for the file that holds a value.
func (s *scriptSecrets) pathOf(id engine.ID, key, value string) string {
	if s.names == nil {
		s.names, s.taken = map[[2]string]string{}, map[string]bool{}
		s.text.WriteString(secretFunctions)
	}
	name := s.names[[2]string{key, value}]
	if name == "" {
		stem := "SECRET_" + notInVariables.ReplaceAllString(strings.ToUpper(key), "_")
		name = stem
		for n := len(s.names) + 1; s.taken[name] || s.taken[name+"_FILE"]; n++ {
			name = fmt.Sprintf("%s_%d", stem, n)
		}
		s.names[[2]string{key, value}], s.taken[name], s.taken[name+"_FILE"] = name, true, true
		fmt.Fprintf(&s.text, "# %s, as %s has it\n", printable.Line(key), printable.Line(string(id)))
		fmt.Fprintf(&s.text, ": \"${%[1]s_FILE:-${%[1]s?set it, or %[1]s_FILE}}\"\n"+
			"value \"${%[1]s-}\" \"${%[1]s_FILE-}\" >\"$scratch/%[1]s\"\n", name)
	}
	return `"$scratch/` + name + `"`
}

// A scriptStep spells a step so that its secrets are read when the script runs.
type scriptStep struct {
	engine.Step
	node    engine.ID
	secrets *scriptSecrets
}

// pieces cuts a text at its secrets, and spells what is between them with plain and each of them with secret.
func (s scriptStep) pieces(text string, plain func(string) string, secret func(name, value string) string) (all []string) {
	end := 0
	for _, span := range s.Hidden.Find(text) {
		if end < span.From {
			all = append(all, plain(text[end:span.From]))
		}
		all, end = append(all, secret(span.Name, text[span.From:span.To])), span.To
	}
	if end < len(text) || end == 0 {
		all = append(all, plain(text[end:]))
	}
	return all
}

func printed(text string) string { return "printf %s " + quoteForAnyShell(text) }

func (s scriptStep) cat(name, value string) string {
	return "cat " + s.secrets.pathOf(s.node, name, value)
}

func (s scriptStep) substituted(name, value string) string { return `"$(` + s.cat(name, value) + `)"` }

func (s scriptStep) spell(arg string) string {
	if len(s.Hidden.Find(arg)) == 0 {
		return ""
	}
	return strings.Join(s.pieces(arg, quoteForAnyShell, s.substituted), "")
}

// isShown reports whether the script may hold a value of the step's input or environment.
func (s scriptStep) isShown(key, value string) bool {
	shown, ok := s.Values[key]
	return ok && shown == value && len(s.Hidden.Find(value)) == 0
}

func (s scriptStep) assignments(env []string) (words []string) {
	for _, entry := range env {
		if name, value, _ := strings.Cut(entry, "="); s.isShown(name, value) {
			words = append(words, name+"="+quoteForAnyShell(value))
		} else {
			words = append(words, name+"="+s.substituted(name, value))
		}
	}
	return words
}

// flagsFile returns the commands that print flags as gcloud's --flags-file takes them.
func (s scriptStep) flagsFile(flags []string) (commands []string) {
	for _, arg := range flags {
		flag, value, _ := strings.Cut(arg, "=")
		commands = append(commands, group(s.pieces(value, printed, s.cat))+` >"$scratch/value"`,
			printed(fmt.Sprintf("- %+q: ", flag)), `yaml "$scratch/value"`)
	}
	return commands
}

// document returns the commands that print JSON or YAML whose secrets stand in double quotes.
func (s scriptStep) document(text string) []string {
	return s.pieces(text, printed, func(name, value string) string {
		if unquoted, err := strconv.Unquote(`"` + value + `"`); err == nil {
			value = unquoted
		}
		return "escaped " + s.secrets.pathOf(s.node, name, value)
	})
}

// input returns the commands that print the step's standard input, or none if that cannot be done.
func (s scriptStep) input() (commands []string) {
	if s.Backend == "gcloud" && len(s.InputKeys) == 0 {
		return s.document(string(s.Input))
	}
	for _, part := range s.InputParts {
		switch key := s.Hidden.Hide(part.Key); {
		case part.Key == "":
			commands = append(commands, s.document(part.Lead)...)
		case part.Lead == "":
			commands = append(commands, s.cat(key, part.Value))
		case s.isShown(part.Key, part.Value):
			commands = append(commands, s.document(fmt.Sprintf("%s%+q\n", part.Lead, part.Value))...)
		default:
			commands = append(append(commands, s.document(part.Lead)...),
				"yaml "+s.secrets.pathOf(s.node, key, part.Value))
		}
	}
	return commands
}
