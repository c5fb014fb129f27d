package reference

import (
	"fmt"
	"strings"

	"salmon/internal/decl"
	"salmon/nodes"
	"salmon/recipes"
)

// A manual is a page of Markdown.
type manual struct{ strings.Builder }

// kindsPage returns docs/kinds.md.
func kindsPage() string {
	var m manual
	m.paragraph("# Kinds")
	m.paragraph("<!-- Generated from the kinds' tables by: go test ./internal/reference -update -->")
	m.paragraph("`salmon explain KIND` prints the same in a terminal. [recipes.md](recipes.md) describes the format around the nodes.")
	var index, classes, common [][]string
	for _, kind := range recipes.Kinds() {
		index = append(index, []string{fmt.Sprintf("[`%s`](#%[1]s)", kind.Name), kind.Doc, code(kind.Roles...)})
	}
	for _, change := range changes {
		classes = append(classes, []string{change.term, change.text})
	}
	for _, key := range decl.CommonKeys {
		common = append(common, []string{code(key.Name), valueOf(key), meaningOf(key)})
	}
	m.table([]string{"Kind", "What it is", "IAM roles"}, index)
	m.paragraph("## Change classes")
	m.table([]string{"Class", "When the key differs"}, classes)
	m.paragraph("## Keys that every node takes")
	m.table([]string{"Key", "Value", "Meaning"}, common)
	for _, kind := range recipes.Kinds() {
		m.kind(kind)
	}
	return strings.TrimSuffix(m.String(), "\n")
}

func (m *manual) kind(kind nodes.Kind) {
	m.paragraph("## " + kind.Name)
	m.paragraph(kind.Doc)
	m.paragraph("```yaml\n" + strings.Trim(kind.Example, "\n") + "\n```")
	var keys, outputs [][]string
	for _, key := range kind.Keys {
		keys = append(keys, []string{code(key.Name), valueOf(key), key.Change, meaningOf(key)})
	}
	for _, output := range kind.Outputs {
		outputs = append(outputs, []string{code(output.Name), output.Doc})
	}
	m.table([]string{"Key", "Value", "Change", "Meaning"}, keys)
	m.table([]string{"Output", "Meaning"}, outputs)
	if len(kind.Notes) > 0 {
		m.paragraph("- " + strings.Join(kind.Notes, "\n- "))
	}
	if len(kind.Roles) > 0 {
		m.paragraph("IAM roles: " + code(kind.Roles...) + ".")
	}
}

func (m *manual) paragraph(text string) { m.WriteString(text + "\n\n") }

func (m *manual) table(header []string, rows [][]string) {
	if len(rows) == 0 {
		return
	}
	lines := []string{tableLine(header), strings.Repeat("|---", len(header)) + "|"}
	for _, cells := range rows {
		lines = append(lines, tableLine(cells))
	}
	m.paragraph(strings.Join(lines, "\n"))
}

func tableLine(cells []string) string {
	escaped := make([]string, len(cells))
	for i, cell := range cells {
		escaped[i] = strings.ReplaceAll(cell, "|", `\|`)
	}
	return "| " + strings.Join(escaped, " | ") + " |"
}

// code sets words as code, with commas between them.
func code(words ...string) string {
	if len(words) == 0 {
		return ""
	}
	return "`" + strings.Join(words, "`, `") + "`"
}
