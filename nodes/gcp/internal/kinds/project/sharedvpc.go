package project

import (
	"errors"

	"github.com/tidwall/gjson"

	"salmon/engine"
	"salmon/nodes/gcp/internal/kind"
	"salmon/nodes/gcp/internal/kinds"
)

var sharedVPCHostKind = kinds.MustLoad("shared-vpc-host", kind.Kind{
	Names:   kind.Names{Check: kind.CheckProject},
	Locator: hostLocator{},
})

type hostLocator struct{ settingLocator }

func (hostLocator) List(d kind.Declared, _ kind.Where) engine.Query {
	return kind.NewQuery("compute project-info describe", "", []string{"name", "xpnProjectStatus"},
		"--project="+d.Place().Project)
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

var sharedVPCProjectKind = kinds.MustLoad("shared-vpc-project", kind.Kind{
	Names:    kind.Names{Check: kind.CheckProject},
	Locator:  attachmentLocator{},
	Behavior: attachment{},
})

type attachmentLocator struct{ settingLocator }

func (attachmentLocator) List(d kind.Declared, _ kind.Where) engine.Query {
	return kind.NewQuery("compute shared-vpc get-host-project", "", []string{"name"}, d.Place().Project)
}

func (attachmentLocator) Observe(r kind.Reader) (gjson.Result, error) {
	if host := gjson.Parse(r.List(r.Query())[""]); host.Get("name").Exists() {
		return host, nil
	}
	return gjson.Result{}, nil
}

type attachment struct{ kind.Default }

func (attachment) Links(d kind.Declared) kind.Links {
	host := d.Value("host-project").Text()
	return kind.Links{
		Host: host, Lock: "the Shared VPC of " + host,
		Needs: []string{d.Stack().At("shared-vpc-host", kind.Place{Project: host}, host).Path()},
	}
}

func (attachment) Delete(o kind.Observed, _ kind.Purpose) kind.Decision {
	return kind.Do(kind.Disruptive(o.Call("remove", "--host-project="+o.Live("host-project").Text())))
}
