package main

import (
	"bufio"
	"fmt"
	"slices"
	"strings"

	"salmon/engine"
	"salmon/internal/plural"
	"salmon/report"
)

// An act is what a confirmation is for. Its question takes the nodes and the stack.
type act struct{ done, question string }

var (
	deleting  = act{"deleted", "Delete %s of stack %s for good? [y/N] "}
	changing  = act{"changed", "Change or delete %s of stack %s, as above? [y/N] "}
	releasing = act{"released", "Take the mark off %s of stack %s? [y/N] "}
)

func (o *passOptions) canAsk() bool { return isTerminal(o.stdin) && o.recipe.file != standardStream }

// confirm lists what would go, and asks. It uses standard error, which the person sees even when the report is piped.
func (o *passOptions) confirm(a act, options report.Options, preview []engine.Result, stop <-chan struct{}) bool {
	options.Terminal = o.stderr.screen()
	report.Preview(o.stderr, options, preview)
	if !o.canAsk() {
		o.notice("there is no terminal to ask at, so nothing is %s: pass --yes to go ahead\n", a.done)
		return false
	}

	going := slices.DeleteFunc(slices.Clone(preview), func(r engine.Result) bool {
		return !slices.Contains([]engine.Verdict{engine.Missing, engine.Differs, engine.Settling}, r.Plan.Verdict)
	})
	fmt.Fprintf(o.stderr, a.question, plural.Nodes(len(going)), options.Stack)
	defer fmt.Fprintln(o.stderr)
	answers := make(chan string, 1)
	go func() {
		answer, _ := bufio.NewReader(o.stdin).ReadString('\n')
		answers <- strings.ToLower(strings.TrimSpace(answer))
	}()
	select {
	case answer := <-answers:
		return answer == "y" || answer == "yes"
	case <-stop:
		return false
	}
}
