package main

import (
	"cmp"
	"context"
	"maps"
	"os"

	"salmon/engine"
	"salmon/nodes/command"
	"salmon/nodes/gcp"
	"salmon/nodes/gcp/gcloud"
	"salmon/report"
)

func (a *app) findGcloud() (*gcloud.CLI, error) {
	return gcloud.New(cmp.Or(a.gcloud, os.Getenv("SALMON_GCLOUD")))
}

func (a *app) newEngine() (engine.Engine, error) {
	cli, err := a.startGcloud()
	if err != nil {
		return engine.Engine{}, err
	}
	backends := gcp.Backends(cli)
	maps.Copy(backends, command.Backends())
	return engine.Engine{Backends: backends, Jobs: a.jobs, Timeout: a.timeout, DryRun: a.dryRun}, nil
}

// grants gives this run's permissions to the named nodes, not to what they bring along.
func (a *app) grants(g *engine.Graph, named []string) (engine.Grants, error) {
	grants := engine.Grants{Permissions: a.permissions}
	if len(named) == 0 {
		return grants, nil
	}
	ids, err := g.Match(named...)
	grants.Nodes = make(map[engine.ID]bool, len(ids))
	for _, id := range ids {
		grants.Nodes[id] = true
	}
	return grants, err
}

// readQuietly lends an engine that changes nothing to a command whose standard output is not a report.
func (a *app) readQuietly(options report.Options, read func(context.Context, engine.Engine) error) error {
	e, err := a.newEngine()
	if err != nil {
		return err
	}
	e.DryRun = true
	if a.verbose {
		options.Terminal = nil
		e.Observe = report.NewText(a.stderr, options).Observe
	}
	return read(context.Background(), e)
}

func (a *app) reportOptions(command, stack string) report.Options {
	return report.Options{
		Command: command, Stack: stack, DryRun: a.dryRun, Verbose: a.verbose,
		Sandbox: os.Getenv("SALMON_SANDBOX") != "", Terminal: a.stdout.screen(),
	}
}
