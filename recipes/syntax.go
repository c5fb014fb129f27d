package recipes

import (
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"regexp"
	"sort"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// parseText returns the documents of the text that are not empty.
func parseText(text string) ([]*yaml.Node, error) {
	if json.Valid([]byte(text)) {
		root, err := parseJSON(text)
		return []*yaml.Node{root}, err
	}
	return parseYAML(text)
}

func parseYAML(text string) (roots []*yaml.Node, err error) {
	decoder := yaml.NewDecoder(strings.NewReader(text))
	for {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return roots, nil
		} else if err != nil {
			return nil, err
		}
		if root := document.Content[0]; root.Tag != "!!null" || root.Value != "" {
			roots = append(roots, root)
		}
	}
}

// maskedOpening stands for ${{ in text whose templates have been made harmless to YAML.
const maskedOpening = "$(("

var (
	wholeTemplate = regexp.MustCompile(`\$\{\{[^{}\n]*(\{\{[^{}\n]*\}\}[^{}\n]*)*\}\}`)
	maskBraces    = strings.NewReplacer("{", "(", "}", ")")
	parserMessage = regexp.MustCompile(`(?s)^(?:yaml: )?(?:line (\d+): )?(.*)`)
)

// explainSyntax says where and why text is no YAML.
func explainSyntax(text string, err error, problems *problems) {
	masked := wholeTemplate.ReplaceAllStringFunc(text, maskBraces.Replace)
	roots, maskedErr := parseYAML(masked)
	if maskedErr != nil {
		text, err = masked, maskedErr
	}
	for _, root := range roots {
		findBareTemplates(root, false, problems)
	}
	if len(problems.list) > 0 {
		return
	}
	lines := strings.SplitAfter(strings.TrimSuffix(text, "\n"), "\n")
	index := faultyLine(lines, len(text), err)
	complaint := parserMessage.FindStringSubmatch(err.Error())[2]
	if failsLate(complaint) {
		index = nearestSlip(lines, index)
	}
	line := lines[index]
	indent := len(line) - len(strings.TrimLeft(line, " "))
	problems.addf(problems.at(index+1, indent+1), "%s", cmp.Or(slipAdvice(line), syntaxAdvice(complaint, line)))
}

func findBareTemplates(node *yaml.Node, inFlow bool, problems *problems) {
	if inFlow && node.Kind == yaml.ScalarNode && node.Style == 0 && strings.Contains(node.Value, maskedOpening) {
		problems.addf(problems.at(node.Line, node.Column), `a value with ${{ … }} needs quotes inside […] or {…}: write it as in ["${{ vars.name }}"]`)
	}
	for _, child := range node.Content {
		findBareTemplates(child, node.Style&yaml.FlowStyle != 0, problems)
	}
}

// faultyLine finds the line at which the text starts to fail with err.
// The parser itself names the start of the enclosing block, which can be far above.
func faultyLine(lines []string, size int, err error) (index int) {
	const mostSearched = 1 << 20                                               // each probe parses the text again
	named, _ := strconv.Atoi(parserMessage.FindStringSubmatch(err.Error())[1]) // zero if it names none
	index = min(max(named, 1), len(lines)) - 1
	if size <= mostSearched {
		index = sort.Search(len(lines)-1, func(last int) bool {
			_, sofar := parseYAML(strings.Join(lines[:last+1], ""))
			return sofar != nil && sofar.Error() == err.Error()
		})
	}
	return index
}

// failsLate reports whether a complaint is one that follows a line which was taken for plain text.
func failsLate(complaint string) bool {
	return strings.Contains(complaint, "mapping values") || strings.Contains(complaint, "<document start>") || strings.Contains(complaint, "',' or")
}

// nearestSlip returns the line, at index or just above it, that shows a slip; or else index.
func nearestSlip(lines []string, index int) int {
	const reach = 2
	for i := index; i >= max(0, index-reach); i-- {
		if slipAdvice(lines[i]) != "" {
			return i
		}
	}
	return index
}

var crampedKey = regexp.MustCompile(`^(- +)?[A-Za-z_-]+:[^\s/]`)

// slipAdvice names a slip that shows in the line itself, if there is one.
func slipAdvice(line string) string {
	switch content := strings.TrimLeft(line, " "); {
	case strings.Contains(line, "\u00a0"):
		return "this line holds a no-break space (U+00A0), as text copied from a web page may: replace it with a plain one"
	case strings.HasPrefix(content, "```"):
		return "a Markdown fence is no part of a recipe: remove this line"
	case strings.HasPrefix(strings.TrimSpace(line), "//"):
		return "// starts no comment in a recipe: write # for it"
	case crampedKey.MatchString(content):
		return "a key needs a space after its colon: add one"
	}
	return ""
}

func syntaxAdvice(complaint, line string) string {
	says := func(words string) bool { return strings.Contains(complaint, words) }
	switch {
	case says("tab character"), says("cannot start any token") && strings.HasPrefix(strings.TrimLeft(line, " "), "\t"):
		return "YAML allows no tab in indentation: indent with spaces"
	case says("exceeded max depth"):
		return errTooDeep.Error()
	case says("unknown anchor"):
		return complaint + ": define it above with &, or put quotes around a value that starts with *"
	case says("end of stream"), says("document indicator"):
		return "a quote is never closed: close it, and see whether the file is cut off"
	case says("',' or"), says("node content"):
		return "a […] or {…} is not closed, or lacks a comma or a value: mend it, and see whether the file is cut off"
	case says("escape"), says("hexdecimal"):
		return `in double quotes a \ starts an escape, and this is none: write \\, or use single quotes`
	case says("mapping values are not allowed"):
		return `a ": " cannot stand here: put quotes around a value that holds one, or line this key up with the one above, which needs its own ": "`
	case says("expected ':'"):
		return `this is no "key: value": add the colon and a space, and see whether the file is cut off`
	case says("expected key"), says("'-' indicator"), says("sequence entries are not allowed"), says("<document start>"):
		return "this line does not fit those above: line it up with its neighbours, and put any quotes around the whole value"
	case says("cannot start any token"), says("alphabetic or numeric"):
		return "a value cannot start with @, `, %, * or &: put quotes around it"
	}
	return "this is not YAML (" + complaint + "): check the line's indentation and quotes"
}
