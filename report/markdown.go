package report

import (
	"fmt"
	"io"
	"strings"

	"salmon/engine"
	"salmon/internal/plural"
	"salmon/internal/printable"
)

// maxMarkdown keeps the summary within the 65,536 characters of a GitHub comment.
const maxMarkdown = 60_000

// Markdown prints the results of a check as a summary for a pull request.
// Whatever comes from the recipe or the cloud is set as code, so it can link to or mention nothing.
func Markdown(out io.Writer, options Options, results []engine.Result) error {
	var text strings.Builder
	fmt.Fprintf(&text, "### salmon %s: stack %s", options.Command, codeSpan(printable.Line(options.Stack)))
	if options.Sandbox {
		text.WriteString(" (sandbox)")
	}
	fmt.Fprintf(&text, "\n\n%s\n",
		summaryOf(results, options.Goal, func(_ style, part string) string { return part }))

	if strays := (strayNews{}).in(results...); len(strays) > 0 {
		fmt.Fprintf(&text, "\n**stray**: %s\n\n%s", strayAdvice, codeBlock("text", strayLines(strays)))
	}

	leftOut := 0
	for _, e := range entriesOf(results, options) {
		if !e.noteworthy() && !options.Verbose {
			continue
		}
		if section := markdownEntry(e); text.Len()+len(section) <= maxMarkdown {
			text.WriteString(section)
		} else {
			leftOut += len(e.ids)
		}
	}
	if leftOut > 0 {
		fmt.Fprintf(&text, "\nLeft out for length: %s.\n", plural.Nodes(leftOut))
	}
	_, err := io.WriteString(out, text.String())
	return err
}

func markdownEntry(e *entry) string {
	section := fmt.Sprintf("\n**%s** %s\n", e.standing, codeSpan(listIDs(e.ids, maxListed)))
	var details []string
	for _, diff := range e.diffs {
		details = append(details, formatDiff(diff, " -> "))
	}
	if details = append(details, printable.Lines(e.message)...); len(details) > 0 {
		section += "\n" + codeBlock("text", details)
	}

	commands, all := e.commands()
	var lines []string
	for _, c := range commands {
		if lines = append(lines, c.String()); c.withheld != "" {
			lines = append(lines, "# with "+c.withheld)
		}
	}
	if !all {
		lines = append(lines, "# "+e.likewise())
	}
	if len(lines) > 0 {
		section += "\n<details><summary>Steps</summary>\n\n" + codeBlock("sh", lines) + "\n</details>\n"
	}
	return section
}

func codeSpan(text string) string {
	fence := fenceFor(text, 1)
	if len(fence) > 1 {
		text = " " + text + " "
	}
	return fence + text + fence
}

func codeBlock(language string, lines []string) string {
	text := strings.Join(lines, "\n")
	fence := fenceFor(text, 3)
	return fence + language + "\n" + text + "\n" + fence + "\n"
}

// fenceFor returns more backticks than the text has in a row.
func fenceFor(text string, least int) string {
	run := 0
	for _, c := range []byte(text) {
		if run++; c != '`' {
			run = 0
		}
		least = max(least, run+1)
	}
	return strings.Repeat("`", least)
}
