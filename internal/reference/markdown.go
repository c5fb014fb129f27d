package reference

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"salmon/internal/decl"
	"salmon/nodes"
	"salmon/recipes"
)

// A manual is a page of Markdown.
type manual struct{ strings.Builder }

const generated = "<!-- Generated from the kinds' tables by: make docs -->"

// pages returns the reference by its paths under docs: an index, and a page per topic.
func pages() map[string]string {
	var topics []row
	byTopic := map[string][]nodes.Kind{}
	for _, kind := range recipes.Kinds() {
		at := slices.IndexFunc(topics, func(topic row) bool { return topic.term == kind.Topic })
		if at < 0 {
			at, topics = len(topics), append(topics, row{kind.Topic, kind.Topic})
		}
		topics[at].text = cmp.Or(kind.TopicTitle, topics[at].text)
		byTopic[kind.Topic] = append(byTopic[kind.Topic], kind)
	}
	slices.SortFunc(topics, func(a, b row) int { return strings.Compare(a.text, b.text) })
	all := map[string]string{}
	var index [][]string
	for _, topic := range topics {
		if kinds, path := byTopic[topic.term], "kinds/"+topic.term+".md"; len(kinds) > 0 {
			var links []string
			for _, kind := range kinds {
				links = append(links, fmt.Sprintf("[`%s`](%s#%[1]s)", kind.Name, path))
			}
			index = append(index, []string{fmt.Sprintf("[%s](%s)", topic.text, path), strings.Join(links, ", ")})
			all[path] = topicPage(topic.text, kinds)
		}
	}
	all["kinds.md"] = indexPage(index)
	return all
}

func indexPage(index [][]string) string {
	var m manual
	m.paragraph("# Kinds")
	m.paragraph(generated)
	m.paragraph("Each page has its kinds' keys, outputs and IAM roles. " +
		"`salmon explain KIND` prints the same in a terminal.\n" +
		"[recipes.md](recipes.md) describes the format around the nodes.")
	var classes, common [][]string
	for _, change := range changes {
		classes = append(classes, []string{change.term, change.text})
	}
	for _, key := range decl.CommonKeys {
		common = append(common, []string{code(key.Name), valueOf(key), meaningOf(key)})
	}
	m.table([]string{"Page", "Kinds"}, index)
	m.paragraph("## Change classes")
	m.table([]string{"Class", "When the key differs"}, classes)
	m.paragraph("## Keys that every node takes")
	m.table([]string{"Key", "Value", "Meaning"}, common)
	return strings.TrimSuffix(m.String(), "\n")
}

func topicPage(title string, kinds []nodes.Kind) string {
	var m manual
	m.paragraph("# " + title)
	m.paragraph(generated)
	m.paragraph("[The index](../kinds.md) has the change classes, and the keys that every node takes.")
	var index [][]string
	for _, kind := range kinds {
		index = append(index, []string{fmt.Sprintf("[`%s`](#%[1]s)", kind.Name), kind.Doc})
	}
	if len(index) > 1 {
		m.table([]string{"Kind", "What it is"}, index)
	}
	for _, kind := range kinds {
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
