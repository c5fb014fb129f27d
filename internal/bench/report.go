package main

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	resultsPage  = "docs/performance.md"
	resultsBegin = "<!-- make bench BENCHFLAGS=--update writes from here -->\n"
	resultsEnd   = "<!-- to here -->\n"
)

func (b *bench) report() string {
	var rows []row
	for _, r := range b.rows {
		rows = append(rows, r.parts()...)
	}
	out := &strings.Builder{}
	fmt.Fprintf(out, "%s\nMedians of up to %d runs, at %s per request and %s per operation. "+
		"salmon's `--jobs` is %s, and OpenTofu's `-parallelism` %s.\n",
		b.machine, b.runs, b.latency, b.operationTime, orDefault(b.jobs), orDefault(b.parallelism))
	b.results.printTimes(out, rows)
	b.results.printCosts(out, rows)
	b.results.printTargets(out)
	return out.String()
}

func (all results) printTimes(out io.Writer, rows []row) {
	printHeader(out, "Seconds", "salmon", "salmon, plain", "OpenTofu", "OpenTofu over salmon")
	for _, r := range rows {
		if r.work == serve {
			continue
		}
		var times string
		if x, ok := speedup(all, r); ok {
			times = fmt.Sprintf("%.1f", x)
		}
		printRow(out, r.title(), all.wall(series{r, salmon}), all.wall(series{r, plain}), all.wall(series{r, tofu}),
			times)
	}
}

// wall gives the median and, of several runs, the range.
func (all results) wall(of series) string {
	text := all.cell(of, func(s sample) string { return seconds(s.wall) })
	if samples := all[of]; len(samples) > 1 {
		byWall := func(a, b sample) int { return cmp.Compare(a.wall, b.wall) }
		fastest, slowest := slices.MinFunc(samples, byWall), slices.MaxFunc(samples, byWall)
		text += fmt.Sprintf(" (%s–%s)", seconds(fastest.wall), seconds(slowest.wall))
	}
	return text
}

func (all results) printCosts(out io.Writer, rows []row) {
	printHeader(out, "Cost", "CPU s: salmon", "plain", "OpenTofu", "Memory MB: salmon", "plain", "OpenTofu",
		"Requests: salmon", "OpenTofu")
	for _, r := range rows {
		cells := []string{r.title()}
		add := func(show func(sample) string, tools ...tool) {
			for _, t := range tools {
				cells = append(cells, all.cell(series{r, t}, show))
			}
		}
		add(func(s sample) string { return seconds(s.cpu) }, salmon, plain, tofu)
		add(func(s sample) string { return megabytes(s.memory) }, salmon, plain, tofu)
		add(func(s sample) string { return strconv.Itoa(s.requests) }, salmon, tofu)
		printRow(out, cells...)
	}
}

// cell is empty for a series that was not measured.
func (all results) cell(of series, show func(sample) string) string {
	if s, measured := all.median(of); measured {
		return show(s)
	}
	return ""
}

func (all results) printTargets(out io.Writer) {
	printHeader(out, "Work", "Figure", "Target", "Measured", "Verdict")
	for _, t := range targets {
		bound, measured, verdict := t.judge(all)
		printRow(out, t.row.title(), t.name, bound, measured, verdict)
	}
}

func publish(report string) error {
	old, err := os.ReadFile(resultsPage)
	if err != nil {
		return err
	}
	page, err := withResults(string(old), report)
	if err != nil {
		return err
	}
	return os.WriteFile(resultsPage, []byte(page), 0o644)
}

func withResults(page, report string) (string, error) {
	before, rest, _ := strings.Cut(page, resultsBegin)
	_, after, found := strings.Cut(rest, resultsEnd)
	if !found {
		return "", fmt.Errorf("%s needs the lines %q and %q", resultsPage, resultsBegin, resultsEnd)
	}
	return before + resultsBegin + "\n" + report + "\n" + resultsEnd + after, nil
}

func printHeader(out io.Writer, titles ...string) {
	fmt.Fprintln(out)
	printRow(out, titles...)
	fmt.Fprintln(out, "|"+strings.Repeat("---|", len(titles)))
}

func printRow(out io.Writer, cells ...string) {
	fmt.Fprintln(out, "|", strings.Join(cells, " | "), "|")
}

func seconds(d time.Duration) string { return fmt.Sprintf("%.2f", d.Seconds()) }

func megabytes(bytes int64) string { return fmt.Sprintf("%.0f", float64(bytes)/megabyte) }

func orDefault(n int) string {
	if n == 0 {
		return "at its default"
	}
	return strconv.Itoa(n)
}
