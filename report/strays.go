package report

import (
	"cmp"
	"fmt"
	"slices"

	"salmon/engine"
	"salmon/internal/printable"
)

const (
	maxStrays   = 50
	strayAdvice = "on or in what the stack owns, and not in the recipe"
)

type strayKey struct {
	node     engine.ID
	location string
}

// strayNews holds the strays that have been reported.
type strayNews map[strayKey]bool

// in returns, in order, the strays of the results that have not been reported yet. A stray that up removes is left out,
// since it has a result of its own.
func (told strayNews) in(results ...engine.Result) (news []engine.Stray) {
	pruned := map[engine.ID]bool{}
	for _, r := range results {
		pruned[r.ID] = r.Undeclared
	}
	for _, r := range results {
		for _, stray := range r.Plan.Strays {
			if key := (strayKey{stray.Node, stray.Location}); !told[key] && stray.Removal == nil && !pruned[stray.Node] {
				told[key], news = true, append(news, stray)
			}
		}
	}
	slices.SortFunc(news, func(a, b engine.Stray) int {
		return cmp.Or(compareIDs(a.Node, b.Node), cmp.Compare(a.Location, b.Location))
	})
	return news
}

func strayName(stray engine.Stray) string {
	if stray.Location == "" {
		return printable.Line(string(stray.Node))
	}
	return printable.Line(string(stray.Node) + " in " + stray.Location)
}

// remedies gives the line that would declare a stray, and the command that would remove it.
func remedies(stray engine.Stray) (lines []string) {
	if stray.Declare != "" {
		lines = append(lines, "to keep it:   "+printable.Line(stray.Declare))
	}
	if stray.Remove != "" {
		lines = append(lines, "to remove it: "+printable.Line(stray.Remove))
	}
	return lines
}

func strayLines(strays []engine.Stray) (lines []string) {
	for _, stray := range strays[:min(maxStrays, len(strays))] {
		lines = append(lines, strayName(stray))
		for _, line := range remedies(stray) {
			lines = append(lines, "  "+line)
		}
	}
	if rest := len(strays) - maxStrays; rest > 0 {
		lines = append(lines, fmt.Sprintf("and %d more", rest))
	}
	return lines
}

// strays reports whether there were any.
func (p *page) strays(strays []engine.Stray, verbose bool) bool {
	for i, stray := range strays {
		if i == maxStrays && !verbose {
			p.labelled(pending, "stray", plain, fmt.Sprintf("and %d more; --verbose shows each", len(strays)-i))
			break
		}
		p.labelled(pending, "stray", plain, strayName(stray))
		for _, line := range remedies(stray) {
			p.line(padded("", margin) + p.paint(faint, line)) // unwrapped, so that it can be copied
		}
	}
	return len(strays) > 0
}

// summaryOf counts the results by standing, and the strays.
func summaryOf(results []engine.Result, goal engine.Goal, paint func(style, string) string) string {
	summary := tallyOf(results, goal).format(paint)
	switch count := len(strayNews{}.in(results...)); count {
	case 0:
		return summary
	case 1:
		return summary + "; " + paint(pending, "1 stray")
	default:
		return summary + "; " + paint(pending, fmt.Sprintf("%d strays", count))
	}
}
