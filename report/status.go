package report

import (
	"io"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

	"salmon/engine"
	"salmon/internal/decl"
	"salmon/internal/printable"
)

// A column of the status table. Where the terminal is too narrow, those with the highest spare go first.
type column struct {
	title string
	spare int
	cells []string
}

const gutter = "  "

// Status prints a table of what the results of a check found, as of now.
func Status(out io.Writer, options Options, results []engine.Result, now time.Time) {
	p := newPage(options)
	p.line(p.paint(strong, options.header()) + "\n")
	if len(results) > 0 {
		p.table(fitted(statusColumns(results, now), p.columns), results)
		p.line("")
	}
	unread := slices.DeleteFunc(slices.Clone(results), func(r engine.Result) bool {
		return r.Plan.Verdict != engine.Unknown
	})
	p.entries(entriesOf(unread, options), mostListed)
	if p.strays(strayNews{}.in(results...), options.Verbose) {
		p.line("")
	}
	p.line(tallyOf(results, engine.Up).format(p.paint))
	p.writeTo(out)
}

func statusColumns(results []engine.Result, now time.Time) (columns []column) {
	add := func(title string, spare int, cell func(engine.Result, engine.Status) string) {
		c := column{title: title, spare: spare}
		for _, r := range results {
			c.cells = append(c.cells, printable.Line(cell(r, r.Plan.Status)))
		}
		if strings.Join(c.cells, "") != "" {
			columns = append(columns, c)
		}
	}
	address := func(s engine.Status, i int) string { return append(slices.Clone(s.Addresses), "", "")[i] }
	add("NODE", 0, func(r engine.Result, _ engine.Status) string { return string(r.ID) })
	add("STATE", 0, func(_ engine.Result, s engine.Status) string { return s.State })
	add("SIZE", 3, func(_ engine.Result, s engine.Status) string { return s.Size })
	add("LOCATION", 4, func(_ engine.Result, s engine.Status) string { return s.Location })
	add("ADDRESS", 1, func(_ engine.Result, s engine.Status) string { return address(s, 0) })
	add("INTERNAL", 6, func(_ engine.Result, s engine.Status) string { return address(s, 1) })
	add("UPTIME", 5, func(_ engine.Result, s engine.Status) string { return between(s.Since, now) })
	add("STOPS IN", 2, func(_ engine.Result, s engine.Status) string { return between(now, s.Deadline) })
	add("VERDICT", 0, func(r engine.Result, _ engine.Status) string { return r.Plan.Verdict.String() })
	return columns
}

// between gives a time in its two largest units, or nothing if an end is not known.
func between(from, to time.Time) string {
	switch d := to.Sub(from); {
	case from.IsZero() || to.IsZero():
		return ""
	case d < time.Minute:
		return "<1m"
	case d < 24*time.Hour:
		return decl.FormatDuration(d.Truncate(time.Minute))
	default:
		return decl.FormatDuration(d.Truncate(time.Hour))
	}
}

func (c column) width() int {
	width := len(c.title)
	for _, cell := range c.cells {
		width = max(width, ansi.StringWidth(cell))
	}
	return width
}

// fitted drops columns, and then shortens the ids, until the table fits. No address is ever cut.
func fitted(columns []column, room int) []column {
	for room != math.MaxInt {
		excess, sparest := -len(gutter)-room, 0
		for i, c := range columns {
			if excess += c.width() + len(gutter); c.spare > columns[sparest].spare {
				sparest = i
			}
		}
		if excess > 0 && sparest > 0 {
			columns = slices.Delete(columns, sparest, sparest+1)
			continue
		}
		width := max(len(columns[0].title), columns[0].width()-excess)
		for i, id := range columns[0].cells {
			if over := ansi.StringWidth(id) - width; over > 0 {
				columns[0].cells[i] = ansi.TruncateLeft(id, over+1, "…")
			}
		}
		break
	}
	return columns
}

func (p *page) table(columns []column, results []engine.Result) {
	rows, last := make([]string, len(results)), len(columns)-1
	var titles strings.Builder
	for i, c := range columns[:last] {
		width := c.width()
		titles.WriteString(padded(c.title, width) + gutter)
		for j, cell := range c.cells {
			if link := results[j].Plan.Status.Link; i == 0 && p.terminal && link != "" && printable.All(link) {
				cell = ansi.SetHyperlink(link) + cell + ansi.ResetHyperlink()
			} else if cell == "" {
				cell = "-"
			}
			rows[j] += padded(cell, width) + gutter
		}
	}
	p.line(p.paint(faint, titles.String()+columns[last].title))
	for j, row := range rows {
		p.line(row + p.paint(standingOf(results[j], engine.Up).style(), columns[last].cells[j]))
	}
}
