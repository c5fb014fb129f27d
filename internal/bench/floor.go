package main

import (
	"context"
	"os/exec"
	"strings"
)

// bareLists read the four kinds as a careful person would: in full, but only where the stack is,
// and without the log file that doubles the time of a long list.
func (w *world) bareLists(ctx context.Context) (commands []*exec.Cmd) {
	for _, list := range []string{
		"firewall-rules list",
		"instances list --zones=europe-west1-b",
		"networks list",
		"networks subnets list --regions=europe-west1",
	} {
		cmd := w.command(ctx, w.bench.gcloud,
			strings.Fields("compute "+list+" --project=bench-project --format=json")...)
		cmd.Env = append(cmd.Env, "CLOUDSDK_CORE_DISABLE_FILE_LOGGING=true")
		commands = append(commands, cmd)
	}
	return commands
}
