package report

import (
	"fmt"
	"io"
	"math"
	"strings"

	"charm.land/lipgloss/v2"

	"salmon/internal/printable"
)

type style int

const (
	plain style = iota
	strong
	faint
	good
	pending
	bad
)

// The terminal's own colours suit its background, light or dark.
var styles = [...]lipgloss.Style{
	strong:  lipgloss.NewStyle().Bold(true),
	faint:   lipgloss.NewStyle().Faint(true),
	good:    lipgloss.NewStyle().Foreground(lipgloss.Green),
	pending: lipgloss.NewStyle().Foreground(lipgloss.Yellow),
	bad:     lipgloss.NewStyle().Foreground(lipgloss.Red).Bold(true),
}

// margin is the width of the column with each entry's standing.
const margin = 10

var indent = strings.Repeat(" ", margin)

// A page collects lines for one write. On a terminal it colours and wraps them.
type page struct {
	text     strings.Builder
	terminal bool
	columns  int
	// stamp starts each line that has a label.
	stamp string
}

func newPage(o Options) *page {
	p := &page{terminal: o.Terminal != nil, columns: math.MaxInt}
	if p.terminal {
		p.columns, _ = o.Terminal()
	}
	return p
}

func (p *page) writeTo(w io.Writer) {
	if p.text.Len() > 0 {
		_, _ = io.WriteString(w, p.text.String())
	}
}

func (p *page) paint(s style, text string) string {
	if !p.terminal || s == plain || text == "" {
		return text
	}
	return styles[s].Render(text)
}

func (p *page) line(text string) { p.text.WriteString(text + "\n") }

// labelled writes text beside a word in the margin.
func (p *page) labelled(s style, label string, textStyle style, text string) {
	lead := p.paint(faint, p.stamp) + p.paint(s, label) + indent[min(len(label), margin-1):]
	for _, line := range p.wrap(strings.Split(text, " "), "", "") {
		p.line(lead + p.paint(textStyle, line))
		lead = p.detailIndent()
	}
}

func (p *page) detailIndent() string { return strings.Repeat(" ", len(p.stamp)) + indent }

func (p *page) detail(s style, text string) { p.details(s, p.wrap(strings.Split(text, " "), "", "")) }

func (p *page) details(s style, lines []string) {
	for _, line := range lines {
		p.line(p.detailIndent() + p.paint(s, line))
	}
}

// command breaks lines with backslashes, so that they still paste.
func (p *page) command(c command) {
	p.details(faint, p.wrap(c.words(quoteOnOneLine), ` \`, "  "))
	if c.withheld != "" {
		p.detail(faint, "# with "+c.withheld)
	}
}

// wrap breaks only between words: a flag or an id must stay whole to be copied.
func (p *page) wrap(words []string, ending, hang string) (lines []string) {
	if !p.terminal {
		return []string{strings.Join(words, " ")}
	}
	room := p.columns - len(p.stamp) - margin - len(ending)
	line := ""
	for i, word := range words {
		switch {
		case i == 0:
			line = word
		case lipgloss.Width(line)+1+lipgloss.Width(word) > room:
			lines, line = append(lines, line+ending), hang+word
		default:
			line += " " + word
		}
	}
	return append(lines, line)
}

func (p *page) entry(e *entry, maxIDs int) {
	title := listIDs(e.ids, maxIDs)
	if len(e.actions) > 0 {
		title += " (" + printable.Line(strings.Join(e.actions, ", ")) + ")"
	}
	titleStyle := plain
	if e.standing <= settling {
		titleStyle = strong
	}
	p.labelled(e.standing.style(), e.standing.String(), titleStyle, title)
	for _, diff := range e.diffs {
		p.detail(plain, formatDiff(diff, p.arrow()))
	}
	for _, line := range printable.Lines(e.message) {
		p.detail(plain, line)
	}
	commands, all := e.commands()
	for _, c := range commands {
		p.command(c)
	}
	if !all || e.personal {
		p.detail(faint, "# "+e.likewise())
	}
}

// entries sets those of several lines apart, and ends with a blank line.
func (p *page) entries(entries []*entry, maxIDs int) {
	for i, e := range entries {
		p.entry(e, maxIDs)
		if i == len(entries)-1 || e.hasDetails() || entries[i+1].hasDetails() {
			p.line("")
		}
	}
}

func (e *entry) hasDetails() bool { return e.message != "" || len(e.diffs) > 0 || len(e.steps) > 0 }

func (p *page) arrow() string {
	if p.terminal {
		return " → "
	}
	return " -> "
}

func padded(text string, width int) string {
	return fmt.Sprintf("%s%*s", text, max(0, width-lipgloss.Width(text)), "")
}
