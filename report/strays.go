package report

import (
	"cmp"
	"fmt"
	"slices"

	"salmon/engine"
	"salmon/internal/printable"
)

const (
	mostStrays  = 50
	strayAdvice = "owned by the stack, and not in the recipe; salmon prune offers to delete it"
)

// strayNews holds the strays that have been told.
type strayNews map[engine.Stray]bool

// in returns, in order, the strays of the results that have not been told yet.
func (told strayNews) in(results ...engine.Result) (news []engine.Stray) {
	for _, r := range results {
		for _, stray := range r.Plan.Strays {
			if !told[stray] {
				told[stray], news = true, append(news, stray)
			}
		}
	}
	slices.SortFunc(news, func(a, b engine.Stray) int {
		return cmp.Or(compareIDs(a.Node, b.Node), cmp.Compare(a.Location, b.Location))
	})
	return news
}

func strayLines(strays []engine.Stray, most int) (lines []string) {
	for _, stray := range strays[:min(most, len(strays))] {
		line := string(stray.Node)
		if stray.Location != "" {
			line += " in " + stray.Location
		}
		lines = append(lines, printable.Line(line))
	}
	if rest := len(strays) - most; rest > 0 {
		lines = append(lines, fmt.Sprintf("and %d more; --verbose shows each", rest))
	}
	return lines
}

// strays reports whether there were any.
func (p *page) strays(strays []engine.Stray, verbose bool) bool {
	if len(strays) == 0 {
		return false
	}
	most := mostStrays
	if verbose {
		most = len(strays)
	}
	for _, line := range strayLines(strays, most) {
		p.labelled(pending, "stray", plain, line)
	}
	p.detail(faint, strayAdvice)
	return true
}
