package main

import (
	"cmp"
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"

	"salmon/internal/jsonline"
	"salmon/internal/printable"
)

// The Makefile sets these.
var version, commit string

func versionText() string {
	return fmt.Sprintf("%s (commit %s)", cmp.Or(version, "dev"), buildCommit())
}

func buildCommit() string {
	if info, ok := debug.ReadBuildInfo(); ok && commit == "" {
		for _, setting := range info.Settings {
			if setting.Key == "vcs.revision" {
				return setting.Value
			}
		}
	}
	return cmp.Or(commit, "unknown")
}

type versionLine struct {
	Type          string `json:"type"`
	Salmon        string `json:"salmon"`
	Commit        string `json:"commit"`
	Gcloud        string `json:"gcloud,omitempty"`
	GcloudVersion string `json:"gcloud_version,omitempty"`
}

func (a *app) versionCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "version",
		Short:   "Show salmon's version and commit, and the gcloud that it finds",
		Example: "  salmon version",
		Args:    atMost(0),
		Run: func(*cobra.Command, []string) {
			line := versionLine{Type: "version", Salmon: cmp.Or(version, "dev"), Commit: buildCommit()}
			var found string
			if cli, err := a.findGcloud(); err != nil {
				found = "no gcloud: " + err.Error()
			} else {
				line.Gcloud, line.GcloudVersion = cli.Path(), cli.Version()
				found = fmt.Sprintf("gcloud %s at %s", cmp.Or(line.GcloudVersion, "of an unknown version"), line.Gcloud)
			}
			if a.json {
				jsonline.Write(a.stdout, line)
				return
			}
			fmt.Fprintf(a.stdout, "salmon %s, %s %s/%s\n%s\n", versionText(), runtime.Version(), runtime.GOOS,
				runtime.GOARCH, printable.Line(found))
		},
	}
	a.addGcloudFlag(cmd)
	a.addJSONFlag(cmd)
	return cmd
}
