// Trial takes cheap stacks through their lives in a real project, and writes a report that is fit to attach to a bug.
package main

import (
	"bufio"
	"context"
	"crypto/rand"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"
)

type options struct{ salmon, gcloud, project, zone, report string }

func main() {
	o := options{gcloud: "gcloud"}
	flag.StringVar(&o.salmon, "salmon", "salmon", "the `program` to try")
	flag.StringVar(&o.project, "project", "", "the `id` of a project that you can spare")
	flag.StringVar(&o.zone, "zone", "us-central1-a", "where to try it")
	flag.StringVar(&o.report, "report", "trial-report.md", "the `file` to write")
	flag.Parse()
	if err := run(o, os.Stdin, os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, "trial:", err)
		os.Exit(1)
	}
}

func run(o options, in io.Reader, out io.Writer) error {
	if o.project == "" {
		return errors.New("name a project that you can spare, as in make trial PROJECT=ID")
	}
	t := &trial{options: o, out: out, prefix: "salmon-trial-" + strings.ToLower(rand.Text()[:8])}
	if !t.confirmed(in) {
		return errors.New("that is not the project's id, so nothing was created")
	}
	report, err := os.Create(o.report) // before anything is created, in case it cannot be
	if err != nil {
		return err
	}
	// From here on a signal ends the stages, and not the cleaning up.
	interrupted, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)

	err = t.stage("versions", 0, o.salmon, "version")
	for _, s := range stacks {
		err = errors.Join(err, t.try(interrupted, s))
	}
	_, writeErr := io.WriteString(report, t.anonymous(t.summary(err)+t.log.String()))
	fmt.Fprintf(out, "\nThe report is %s. Read it before you attach it to a bug.\n", o.report)
	return errors.Join(err, writeErr, report.Close())
}

func (t *trial) confirmed(in io.Reader) bool {
	fmt.Fprintf(t.out, "With your gcloud login, in the project %s and the zone %s, this creates and then deletes:\n",
		t.project, t.zone)
	for _, s := range stacks {
		fmt.Fprintf(t.out, "  - as %s-%s: %s\n", t.prefix, s.name, s.creates)
	}
	fmt.Fprint(t.out, "It turns on the Compute, IAM and Storage APIs, and leaves them on. "+
		"You pay for the machine and its disks while they exist.\nType the project's id to go ahead: ")
	answer, _ := bufio.NewReader(in).ReadString('\n')
	return strings.TrimSpace(answer) == t.project
}
