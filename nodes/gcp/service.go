package gcp

import (
	"strings"

	"github.com/tidwall/gjson"

	"salmon/engine"
	"salmon/internal/decl"
	"salmon/nodes"
)

var service = kind{
	name: "service", doc: "That an API, its name, is enabled.",
	example: "- kind: service\n  name: compute.googleapis.com\n",
	notes: []string{
		"The project's nodes of that API depend on it without saying so, and are missing while it is off.",
		"down never disables an API.",
	},
	roles: []string{"roles/serviceusage.serviceUsageAdmin"},
	api:   "serviceusage.googleapis.com", command: "services", collection: "services", scope: ofProject,
	merges:    []string{"enable"},
	checkName: checkBy("API", `[a-z][-a-z0-9]*(\.[-a-z0-9]+)*`, "write its name, such as compute.googleapis.com"),
	identify: func(n *node, _ nodes.Keys, _ *decl.Report) {
		if n.name != "" && !strings.Contains(n.name, ".") {
			n.name += ".googleapis.com"
		}
	},
	query: func(n *node) engine.Query {
		return newQuery("services list", "config.name", nil, "--enabled", "--project="+n.project)
	},
	find:     func(s *situation) (gjson.Result, error) { return gjson.Parse(s.list(s.query())[s.name]), nil },
	create:   enableService,
	whyStays: func(*situation) string { return "an API is never disabled, since others may use it" },
	survey:   apisOfKinds,
}

func servicePath(project, api string) string { return "projects/" + project + "/services/" + api }

func enableService(s *situation) []engine.Step {
	step := s.step("enable", s.extraArgs...)
	step.MergeLimit = 20 // Service Usage refuses a larger batch
	return []engine.Step{step}
}
