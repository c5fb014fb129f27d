package report

import (
	"fmt"
	"regexp"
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

// yaml quotes UTF-8 as gcloud's flags file takes it. od and awk are all that a POSIX system is sure to have.
const secretFunctions = `
# Give each value below in its variable, or the path of a file that holds it in the same with _FILE.
value() { if [ -n "$2" ]; then cat -- "$2"; else printf %s "$1"; fi; }
yaml() {
  od -An -v -tu1 "$1" | awk 'BEGIN { printf "\"" } END { print "\"" } { for (i = 1; i <= NF; i++) {
    if ($i >= 128 && $i < 192) { c = c * 64 + $i - 128; n-- }
    else { n = ($i >= 192) + ($i >= 224) + ($i >= 240); c = n ? $i % (64 / 2 ^ n) : $i }
    if (!n) printf "\\U%08x", c } }'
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

// inputOf returns the commands that print a step's standard input.
func (s *scriptSecrets) inputOf(id engine.ID, step engine.Step) (commands []string, ok bool) {
	if step.Backend == "gcloud" && len(step.InputKeys) == 0 { // a document, which is no secret
		return []string{"printf %s " + quoteForAnyShell(string(step.Input))}, true
	}
	for _, part := range step.InputParts {
		if part.Key == "" {
			commands = append(commands, "printf %s "+quoteForAnyShell(part.Lead))
		} else if path := s.pathOf(id, part.Key, part.Value); part.Lead == "" {
			commands = append(commands, "cat "+path)
		} else {
			commands = append(commands, "printf %s "+quoteForAnyShell(part.Lead), "yaml "+path)
		}
	}
	return commands, len(commands) > 0
}
