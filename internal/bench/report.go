package main

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"
)

func (b *bench) report(out io.Writer) {
	fmt.Fprintf(out, "%s\n\nMedians of %d runs. Latency %s, operation time %s, salmon's `--jobs` %s, OpenTofu's `-parallelism` %s.\n",
		b.machine, b.runs, b.latency, b.operationTime, orDefault(b.jobs), orDefault(b.parallelism))
	b.reportFigures(out)
	b.reportTargets(out)
	if len(b.salmonLists) > 0 {
		reportLists(out, "The floor", bareLists)
		reportLists(out, "The strict floor", b.salmonLists)
	}
}

func (b *bench) reportFigures(out io.Writer) {
	printHeader(out, "Work", "N", "Tool", "Wall s", "Range s", "salmon's wall over this",
		"CPU s", "Own CPU s", "Tree MB", "Own MB", "Processes", "Requests")
	for _, r := range b.rows {
		verbs := []work{r.work}
		if r.work == upDown {
			verbs = []work{up, down}
		}
		for _, verb := range verbs {
			for _, t := range []tool{salmon, tofu, floor, strictFloor} {
				if cells := b.results.cells(series{row{verb, r.instances}, t}); cells != nil {
					printRow(out, cells...)
				}
			}
		}
	}
}

// cells is nil for a series that was not measured.
func (r results) cells(of series) []string {
	s, measured := r.median(of)
	if !measured {
		return nil
	}
	var wall, spread, ratio, cpu, ownCPU, tree, own string
	if of.work != serve {
		byWall := func(a, b sample) int { return cmp.Compare(a.wall, b.wall) }
		spread = seconds(slices.MinFunc(r[of], byWall).wall) + "–" + seconds(slices.MaxFunc(r[of], byWall).wall)
		wall, cpu, tree = seconds(s.wall), seconds(s.cpu), megabytes(s.treeMemory)
		if of.tool == salmon || of.tool == tofu {
			ownCPU, own = seconds(s.ownCPU), megabytes(s.ownMemory)
		}
	}
	if x, ok := over(of.tool)(r, of.row); ok && of.tool != salmon {
		ratio = fmt.Sprintf("%.2f", x)
	}
	return []string{string(of.work), strconv.Itoa(of.instances), string(of.tool), wall, spread, ratio,
		cpu, ownCPU, tree, own, strconv.Itoa(s.processes), strconv.Itoa(s.requests)}
}

func (b *bench) reportTargets(out io.Writer) {
	printHeader(out, "Work", "N", "Target", "Measured", "Verdict")
	for _, t := range targets {
		measured, verdict := t.judge(b.results)
		printRow(out, string(t.row.work), strconv.Itoa(t.row.instances), t.claim, measured, verdict)
	}
}

func reportLists(out io.Writer, title string, lists []start) {
	var settings, commands []string
	for _, list := range lists {
		settings = append(settings, list.env...)
		words := []string{"gcloud"}
		for _, arg := range list.args {
			if strings.ContainsAny(arg, " ([") {
				arg = shellQuote(arg)
			}
			words = append(words, arg)
		}
		commands = append(commands, strings.Join(words, " "))
	}
	slices.Sort(settings)
	fmt.Fprintf(out, "\n%s:\n\n```sh\n%s\n```\n", title, strings.Join(append(slices.Compact(settings), commands...), "\n"))
}

func (s sample) summary() string {
	counts := fmt.Sprintf("%d processes, %d requests", s.processes, s.requests)
	if s.wall == 0 {
		return counts
	}
	return fmt.Sprintf("%s s, %s s of CPU, %s", seconds(s.wall), seconds(s.cpu), counts)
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
