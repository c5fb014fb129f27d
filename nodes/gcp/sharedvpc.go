package gcp

import (
	"errors"

	"github.com/tidwall/gjson"

	"salmon/engine"
	"salmon/internal/decl"
	"salmon/nodes"
)

// None of these commands gets --project: gcloud would act on that one instead of the one named.

const sharedVPCNote = "It cannot carry a mark, so its lifecycle is keep unless declared. With lifecycle: manage, down undoes it whoever set it up."

var sharedVPCHost = kind{
	name: "shared-vpc-host", doc: "That a project, its name, shares its networks.",
	example: "- kind: shared-vpc-host\n  name: host-project\n",
	notes:   []string{sharedVPCNote},
	roles:   []string{"roles/compute.xpnAdmin"},
	api:     computeAPI, command: "compute shared-vpc", scope: ofProject, lifecycle: engine.Keep,
	checkName: checkProject,
	identify:  isItsProject(hostPath),
	query: func(n *node) engine.Query {
		return newQuery("compute project-info describe", "", []string{"name", "xpnProjectStatus"}, "--project="+n.project)
	},
	find: func(s *situation) (gjson.Result, error) {
		items := s.list(s.query())
		switch project := gjson.Parse(items[""]); {
		case project.Get("xpnProjectStatus").Str == "HOST":
			return project, nil
		case len(items) > 0 && project.Get("name").Str == "":
			return gjson.Result{}, errors.New("the project has no name")
		}
		return gjson.Result{}, nil
	},
	where:  func(*node) []string { return nil },
	create: func(s *situation) []engine.Step { return []engine.Step{s.step("enable", s.extraArgs...)} },
	delete: func(s *situation) []engine.Step { return []engine.Step{disruptive(s.step("disable"))} },
	survey: theProjectItself(hostPath),
}

var sharedVPCProject = kind{
	name: "shared-vpc-project", doc: "That a project, its name, uses the networks of a Shared VPC host.",
	example: "- kind: shared-vpc-project\n  name: service-project\n  host-project: host-project\n",
	notes:   []string{sharedVPCNote, "Nodes of this project may name the host's declared networks and subnets by their bare names."},
	roles:   []string{"roles/compute.xpnAdmin"},
	api:     computeAPI, command: "compute shared-vpc associated-projects", scope: ofProject, lifecycle: engine.Keep,
	fields: []field{
		{key: "host-project", path: "name", value: projectID, change: fixed, required: true, doc: "The host."},
	},
	checkName: checkProject,
	identify:  isItsProject(attachmentPath),
	needs:     func(n *node) []*node { return []*node{n.stack.byPath[hostPath(n.text("host-project"))]} },
	query: func(n *node) engine.Query {
		return newQuery("compute shared-vpc get-host-project", "", []string{"name"}, n.project)
	},
	find: func(s *situation) (gjson.Result, error) {
		if host := gjson.Parse(s.list(s.query())[""]); host.Get("name").Exists() {
			return host, nil
		}
		return gjson.Result{}, nil
	},
	where: func(*node) []string { return nil },
	lock:  func(n *node) string { return "the Shared VPC of " + n.text("host-project") },
	create: func(s *situation) []engine.Step {
		return []engine.Step{s.step("add", append(s.createFlags(s.kind.field("host-project")), s.extraArgs...)...)}
	},
	delete: func(s *situation) []engine.Step {
		return []engine.Step{disruptive(s.step("remove", "--host-project="+s.liveValue("host-project").text()))}
	},
	survey: theProjectItself(attachmentPath),
}

func hostPath(project string) string { return "projects/" + project + "/sharedVpc/host" }

func attachmentPath(project string) string { return "projects/" + project + "/sharedVpc/attachment" }

func checkProject(name string) error {
	_, err := parseProject(name)
	return err
}

func isItsProject(path func(project string) string) func(*node, nodes.Keys, *decl.Report) {
	return func(n *node, keys nodes.Keys, r *decl.Report) {
		if v, declared := keys["project"]; declared && n.project != n.name {
			r.Addf(v.Pos, "project: its name is the project: remove this key")
		}
		if n.name != "" {
			n.place, n.path = place{project: n.name}, path(n.name)
		}
	}
}

// sharedVPCHost returns the project whose networks the recipe lets the node's project use, or "".
func (n *node) sharedVPCHost() string {
	if attachment := n.stack.byPath[attachmentPath(n.project)]; attachment != nil {
		return attachment.text("host-project")
	}
	return ""
}
