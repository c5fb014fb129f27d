package main

import (
	"context"
	"os/exec"
	"slices"
	"strings"
)

// bareLists read the four kinds as a careful person would: in full, but only where the stack is,
// and without the log file that doubles the time of a long list.
var bareLists = []start{
	bareList("compute firewall-rules list"),
	bareList("compute instances list --zones=europe-west1-b"),
	bareList("compute networks list"),
	bareList("compute networks subnets list --regions=europe-west1"),
}

func bareList(command string) start {
	return start{
		args: append(strings.Fields(command), "--project=bench-project", "--format=json"),
		env:  []string{"CLOUDSDK_CORE_DISABLE_FILE_LOGGING=true"},
	}
}

// listCommands go through the shim, as salmon's calls do.
func (w *world) listCommands(ctx context.Context, lists []start) []*exec.Cmd {
	commands := make([]*exec.Cmd, len(lists))
	for i, list := range lists {
		commands[i] = w.command(ctx, w.bench.path("gcloud"), list.args...)
		commands[i].Env = append(commands[i].Env, list.env...)
	}
	return commands
}

// withAddedSettings sorts the starts, and cuts each environment down to what salmon added to the world's.
func (w *world) withAddedSettings(starts []start) []start {
	for i := range starts {
		starts[i].env = slices.DeleteFunc(starts[i].env, func(entry string) bool {
			name, _, _ := strings.Cut(entry, "=")
			setByTheShell := slices.Contains([]string{"PWD", "OLDPWD", "SHLVL", "_"}, name)
			return setByTheShell || slices.Contains(w.env, entry)
		})
		slices.Sort(starts[i].env)
	}
	slices.SortFunc(starts, func(a, b start) int { return slices.Compare(a.args, b.args) })
	return starts
}
