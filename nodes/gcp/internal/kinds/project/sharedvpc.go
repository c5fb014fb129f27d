package project

import (
	"errors"

	"github.com/tidwall/gjson"

	"salmon/engine"
	"salmon/nodes/gcp/internal/kind"
)

const sharedVPCNote = "It cannot carry a mark, so its lifecycle is keep unless declared. With lifecycle: manage, " +
	"down undoes it whoever set it up."

var sharedVPCHostKind = &kind.Kind{
	Name: "shared-vpc-host", Doc: "That a project, its name, shares its networks.",
	Example: "- kind: shared-vpc-host\n  name: host-project\n",
	Notes:   []string{sharedVPCNote},
	Roles:   []string{"roles/compute.xpnAdmin"},
	API:     kind.ComputeAPI, Command: "compute shared-vpc", Collection: "sharedVpcHost", Scope: kind.OfProject,
	Lifecycle: engine.Keep,
	CheckName: kind.CheckProject,
	Owner:     kind.Owner{Rule: kind.Anyones},
	Delete:    kind.Delete{Data: kind.NoData},
	Lags:      true,
	Locator:   hostLocator{}, Behavior: host{},
}

type hostLocator struct{ settingLocator }

func (hostLocator) List(d kind.Declared, _ kind.Where) engine.Query {
	return kind.NewQuery("compute project-info describe", "", []string{"name", "xpnProjectStatus"},
		"--project="+d.Project())
}

func (hostLocator) Observe(r kind.Reader) (gjson.Result, error) {
	items := r.List(r.Query())
	switch project := gjson.Parse(items[""]); {
	case project.Get("xpnProjectStatus").Str == "HOST":
		return project, nil
	case len(items) > 0 && project.Get("name").Str == "":
		return gjson.Result{}, errors.New("the project has no name")
	}
	return gjson.Result{}, nil
}

type host struct{ kind.Default }

func (host) Create(o kind.Observed) kind.Decision { return kind.Do(o.CreateCall("enable")) }

func (host) Delete(o kind.Observed, _ kind.Purpose) kind.Decision {
	return kind.Do(kind.Disruptive(o.Call("disable")))
}

var sharedVPCProjectKind = &kind.Kind{
	Name: "shared-vpc-project", Doc: "That a project, its name, uses the networks of a Shared VPC host.",
	Example: `- kind: shared-vpc-project
  name: service-project
  host-project: host-project
`,
	Notes: []string{sharedVPCNote,
		"Nodes of this project may name the host's declared networks and subnets by their bare names."},
	Roles: []string{"roles/compute.xpnAdmin"},
	API:   kind.ComputeAPI, Command: "compute shared-vpc associated-projects", Collection: "sharedVpcAttachment",
	Scope: kind.OfProject, Lifecycle: engine.Keep,
	Owner:  kind.Owner{Rule: kind.Anyones},
	Delete: kind.Delete{Data: kind.NoData},
	Fields: []kind.Field{
		{Key: "host-project", Path: "name", Type: kind.ProjectID, Change: kind.Fixed, Required: true, Doc: "The host."},
	},
	CheckName: kind.CheckProject,
	Lags:      true,
	Locator:   attachmentLocator{}, Behavior: attachment{},
}

type attachmentLocator struct{ settingLocator }

func (attachmentLocator) List(d kind.Declared, _ kind.Where) engine.Query {
	return kind.NewQuery("compute shared-vpc get-host-project", "", []string{"name"}, d.Project())
}

func (attachmentLocator) Observe(r kind.Reader) (gjson.Result, error) {
	if host := gjson.Parse(r.List(r.Query())[""]); host.Get("name").Exists() {
		return host, nil
	}
	return gjson.Result{}, nil
}

type attachment struct{ kind.Default }

func (attachment) Links(d kind.Declared) kind.Links {
	host := d.Text("host-project")
	return kind.Links{
		Host: host, Lock: "the Shared VPC of " + host,
		Needs: []string{d.Stack().At("shared-vpc-host", kind.Place{Project: host}, host).Path()},
	}
}

func (attachment) Create(o kind.Observed) kind.Decision { return kind.Do(o.CreateCall("add")) }

func (attachment) Delete(o kind.Observed, _ kind.Purpose) kind.Decision {
	return kind.Do(kind.Disruptive(o.Call("remove", "--host-project="+o.Live("host-project").Text())))
}
