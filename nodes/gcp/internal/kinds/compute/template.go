package compute

import (
	"fmt"
	"slices"
	"strings"

	"salmon/engine"
	"salmon/internal/decl"
	"salmon/nodes"
	"salmon/nodes/gcp/gcloud"
	"salmon/nodes/gcp/internal/keys"
	"salmon/nodes/gcp/internal/kind"
)

var templateKind = &kind.Kind{
	Name: "instance-template", Doc: "What the VMs of a managed group are made from. It has most keys of an instance.",
	Example: `- kind: instance-template
  name: web
  machine-type: e2-small
  image-family: debian-12
  image-project: debian-cloud
`,
	Notes: []string{
		"GCP changes no template, so a change makes a version, NAME-vN. " +
			"The current one is the highest of the stack's that matches.",
		"A key that is left out means its default. A newer image in a family is no change, and neither are extra-args.",
		"down deletes every version, and prune those that are neither current nor in use.",
		"Its labels go to the VMs, and its region is that of its subnet.",
		"import leaves out a template with metadata, since without the values it would be another.",
	},
	Roles: []string{"roles/compute.instanceAdmin.v1", "roles/iam.serviceAccountUser"},
	API:   kind.ComputeAPI, Command: "compute instance-templates", Collection: "instanceTemplates", Scope: kind.Global,
	Owner:  kind.Owner{Mark: kind.InDescription},
	Delete: kind.Delete{Data: kind.NoData, Guarded: true},
	Fields: append(templateFields(), kind.DescriptionField(kind.Fixed)),
	Outputs: []kind.Output{
		{Name: "name", Path: "name", Doc: "The name of the current version."},
		{Name: "self-link", Path: "selfLink", Doc: "Its URL."},
	},
	AlsoReads: []string{"scheduling"},
	Reserved: append([]string{"instance-template-region", "source-instance", "service-proxy"},
		instanceKind.Reserved...),
	Unsaid: append([]string{"resourcePolicies", "disks.1.initializeParams.diskSizeGb", "disks.1.source"},
		instanceKind.Unsaid...),
	Choices: instanceKind.Choices,
	Locator: templateLocator{}, Behavior: template{},
}

// templateFields are an instance's, all fixed. The locator gives a template's JSON the shape of an instance's.
func templateFields() (fields []kind.Field) {
	const bootDisk = "disks.#(boot==true).initializeParams."
	left := []string{
		"power", "running-hours", "zones", "disks", "deletion-protection", "description", "hostname",
		"source-machine-image", "resource-policies",
	}
	for _, f := range instanceKind.Fields {
		if slices.Contains(left, f.Key) {
			continue
		}
		f.Added, f.OrReplace, f.Exclusive, f.Mend, f.WhyNot, f.WhyFixed = false, false, false, nil, nil, nil
		f.InPlace = nil
		if f.Change != kind.Option {
			f.Change = kind.Fixed
		}
		switch f.Key {
		case "boot-disk-size":
			f.Path, f.Read, f.Doc = bootDisk+"diskSizeGb", nil, "The size of each boot disk."
		case "boot-disk-type":
			f.Path = bootDisk + "diskType"
		case "image", "image-family", "image-project":
			f.Path, f.Read, f.Same = bootDisk+"sourceImage", readImagePart(f.Key), sameImagePart
		case "provisioning-model":
			f.Doc = "SPOT is cheaper, and GCP may stop such a VM at any time."
		case "labels", "metadata":
			f.Doc = "Its VMs' " + f.Key + "."
		case terminationAction:
			f.Doc = "What a run limit, or a preemption, does to a VM."
		}
		fields = append(fields, f)
	}
	return fields
}

// readImagePart splits projects/PROJECT/global/images/NAME, or .../images/family/FAMILY.
func readImagePart(key string) func(kind.Observed) (kind.Value, error) {
	return func(o kind.Observed) (kind.Value, error) {
		link := o.Get(o.Kind().Field(key).Path).Str
		switch {
		case key == "image-project":
			return kind.One(kind.ProjectIn(link)), nil
		case (key == "image-family") == strings.Contains(link, "/family/"):
			return kind.One(kind.BaseName(link)), nil
		case key == "image" && strings.Contains(o.Text(key), "family/"):
			return kind.One(link), nil
		}
		return kind.Value{}, nil
	}
}

func sameImagePart(o kind.Observed, live, declared kind.Value) bool {
	project := kind.ProjectIn(declared.Text())
	return kind.BaseName(live.Text()) == kind.BaseName(declared.Text()) &&
		(project == "" || project == o.Live("image-project").Text())
}

type template struct{ kind.Default }

// Prepare puts a bare subnet in the node's own region, which a global resource has not otherwise.
func (template) Prepare(d kind.Draft) {
	instance{}.Prepare(d)
	region, _ := decl.Scalar(d.Written(), "region", &decl.Report{}, kind.ParseRegion)
	if subnet := d.Written()["subnet"]; region != "" && kind.CheckResourceName(subnet.String()) == nil {
		subnet.Parts = nodes.Text("regions/" + region + "/subnetworks/" + subnet.String()).Parts
		d.Written()["subnet"] = subnet
	}
	for _, key := range []string{"address", "private-network-ip"} {
		if v := d.Written()[key]; len(d.Stack().Named("address", v.String())) > 0 {
			d.Report().Addf(v.Pos, "%s: a template holds the IP itself: write ${{ address/%s.ip }}", key, v.String())
			delete(d.Written(), key)
		}
	}
}

func (template) Normalize(d kind.Values) { instance{}.Normalize(d) }

func (template) Validate(d kind.Declared) []kind.Flaw {
	flaws := checkMachine(d)
	if len(d.Name()) > longestTemplateName {
		flaws = append(flaws,
			kind.Flaw{Key: "name",
				Message: fmt.Sprintf("name: its versions need room: use at most %d characters", longestTemplateName)})
	}
	return flaws
}

const longestTemplateName = 63 - len("-v9999")

func (template) Create(o kind.Observed) kind.Decision {
	call := createMachine(o)
	call.Name = nextVersion(o)
	if len(versionsOf(o)) == 0 {
		return kind.Do(call)
	}
	return kind.Decision{Calls: []kind.Call{call},
		Note: kind.Objection{Message: "no version is as declared, so up creates " + call.Name}}
}

func (template) Delete(o kind.Observed, _ kind.Purpose) (decision kind.Decision) {
	for _, v := range versionsOf(o) {
		if v.ours || v.Get("name").Str == o.Get("name").Str {
			call := kind.Disruptive(o.Call("delete"))
			call.Name = v.Get("name").Str
			decision.Calls = append(decision.Calls, call)
		}
	}
	return decision
}

func (template) Uses(o kind.Observed) []string { return instance{}.Uses(o) }

func (template) MadeBy(o kind.Observed) kind.Maker {
	if hasGKELabel(o) || strings.HasPrefix(o.Name(), "gke-") && o.Claim().Owner == "" {
		return keys.GKE
	}
	return kind.Maker{}
}

func (template) Status(o kind.Observed) kind.Status {
	return kind.Status{Status: engine.Status{State: o.Get("name").Str, Size: o.Get("machineType").Str}}
}

// Current keeps every version that could match, if some of the keys wait for outputs or lack their secrets.
func (template) Current(r kind.Reader) (paths []string) {
	waits := r.LacksSecrets() ||
		slices.ContainsFunc(r.Kind().Fields, func(f kind.Field) bool { return r.Waits(f.Key) })
	for _, v := range versionsOf(r) {
		if v.matches() && (waits || len(paths) == 0) {
			paths = append(paths, gcloud.ResourcePath(v.Get("selfLink").Str))
		}
	}
	return paths
}

func (template) NodeName(o kind.Observed) (name, whyNot string) {
	if !o.Live("metadata").Empty() {
		return "", "its metadata may hold secrets, and without that it would be another template"
	}
	base, number := splitVersion(o.Name())
	if number == 0 || o.Claim().Owner == "" {
		return o.Name(), ""
	}
	if highestVersion(o, base) > number {
		return "", "it is an older version of " + base
	}
	return base, ""
}
