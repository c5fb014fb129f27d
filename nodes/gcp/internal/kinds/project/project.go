package project

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"salmon/engine"
	"salmon/internal/decl"
	"salmon/nodes/gcp/internal/kind"
)

var projectKind = &kind.Kind{
	Name: "project", Doc: "A project, whose id is its name, and the account that pays for it.",
	Example: "- kind: project\n  name: shop-dev-4711\n  billing-account: 0X0X0X-0X0X0X-0X0X0X\n",
	Notes: []string{
		"The recipe's other nodes in that project depend on it, and are missing while it is.",
		"Its lifecycle is keep unless it says otherwise. It is never pruned.",
		"It is not deleted while it holds what is kept or another stack's, nor unmarked data without adopt.",
		"A change of labels needs gcloud's alpha component. So do adopting it, and lifting its keep mark.",
		"import writes it only if a stack has marked it. up undeletes one that has the stack's mark.",
	},
	Roles: []string{"roles/resourcemanager.projectCreator", "roles/billing.user"},
	API:   "cloudresourcemanager.googleapis.com", Command: "projects", Collection: "project", Scope: kind.OfProject,
	Lifecycle: engine.Keep,
	CheckName: kind.CheckProject, OutlivesAPI: true,
	Owner:  kind.Owner{Mark: kind.InLabels, NeverPruned: true},
	Delete: kind.Delete{Loses: "everything in it, and its id"},
	Fields: []kind.Field{
		{Key: "labels", Path: "labels", Type: kind.Labels, Change: kind.Live, Mend: mendLabels,
			Doc: kind.LabelsField.Doc},
		{Key: "display-name", Flag: "name", Path: "name", Change: kind.Live,
			Type: kind.Matching("display name", `[-a-zA-Z0-9'" !]{4,30}`,
				"use 4 to 30 letters, digits, hyphens and spaces"),
			Reset: kind.ResetToName,
			Doc:   "A name for people."},
		parentField("organization"), parentField("folder"),
		{Key: "billing-account", Type: billingAccount, Change: kind.Live, Read: readBilling,
			CreateFlags: kind.NoFlags, Mend: mendBilling, WhyNot: unlinkLosesData, Reset: kind.NotReset,
			Doc: "Who pays. none stops its paid services and can lose their data, so that change takes delete-data."},
	},
	Outputs: []kind.Output{
		{Name: "id", Known: kind.Declared.Name, Doc: "Its id."},
		{Name: "number", Path: "projectNumber", Doc: "Its number."},
	},
	AlsoReads: []string{"lifecycleState"}, Reserved: []string{"set-as-default"},
	Lags:    true,
	Locator: projectLocator{}, Behavior: project{},
}

func parentField(sort string) kind.Field {
	return kind.Field{
		Key: sort, Path: "parent.id", Change: kind.Fixed, Reset: kind.NotReset,
		Doc:  "The number of the " + sort + " that it is directly in.",
		Type: kind.Matching(sort+" number", `\d+`, "write the digits alone"),
		Read: func(o kind.Observed) (kind.Value, error) {
			if o.Get("parent.type").Str != sort {
				return kind.Value{}, nil
			}
			return kind.One(o.Get("parent.id").String()), nil
		},
		InPlace: func(o kind.Observed, c kind.Change) string {
			return "gcloud beta projects move " + o.Name() + " --" + sort + "=" + c.Declared.Text()
		},
	}
}

var billingAccount = func() kind.Type {
	check := kind.CheckBy("billing account", `NONE|\w{6}-\w{6}-\w{6}`, "write its id, such as 0X0X0X-0X0X0X-0X0X0X")
	return kind.Scalar("billing account, or none", func(text string) (string, error) {
		id := strings.ToUpper(kind.BaseName(text))
		return strings.Replace(id, "NONE", kind.None, 1), check(id)
	})
}()

func readBilling(o kind.Observed) (kind.Value, error) {
	link := o.List(kind.NewQuery("billing projects describe", "", []string{"name", "billingAccountName"}, o.Name()))
	return kind.One(cmp.Or(kind.BaseName(gjson.Get(link[""], "billingAccountName").Str), kind.None)), nil
}

func unlinkLosesData(o kind.Observed, c kind.Change) string {
	if c.Declared.Text() == kind.None && !o.Permitted(decl.DeleteData) {
		return "that stops its paid services, and can lose their data: " + kind.HowToPermit(decl.DeleteData)
	}
	return ""
}

func mendBilling(o kind.Observed, _ kind.Change) []kind.Call {
	if account := o.Text("billing-account"); account != kind.None {
		return []kind.Call{kind.NewCall("billing projects", "link", o.Name(),
			"--billing-account="+cmp.Or(account, kind.KnownAfterUp))}
	}
	return []kind.Call{kind.Disruptive(kind.NewCall("billing projects", "unlink", o.Name()))}
}

func mendLabels(o kind.Observed, c kind.Change) []kind.Call {
	return []kind.Call{kind.OnTrack("alpha", o.Call("update", kind.LabelsField.UpdateFlags(o, c)...))}
}

// A projectLocator goes by a list, since describe is denied alike for a project that is absent and for another's.
type projectLocator struct{ settingLocator }

func (projectLocator) List(d kind.Declared, w kind.Where) engine.Query {
	return kind.NewQuery("projects list", "projectId", w.Fields, "--filter=projectId="+d.Project())
}

// Observe also takes a project with the stack's mark that the list, which lags, does not have yet.
func (projectLocator) Observe(r kind.Reader) (gjson.Result, error) {
	found := gjson.Parse(r.List(r.Query())[r.Name()])
	if !found.Exists() {
		found = ownProject(r)
	}
	if !found.Exists() && r.Goal() == engine.Down {
		found = provenProject(r)
	}
	if found.Get("lifecycleState").Str != "ACTIVE" {
		return gjson.Result{}, nil
	}
	return found, nil
}

func description(r kind.Reader) engine.Query {
	return kind.NewQuery("projects describe", "", r.Kind().Projection(), r.Project())
}

// provenProject does not take a project for gone because the caller cannot see it. One that was deleted says so.
func provenProject(r kind.Reader) gjson.Result {
	if err := r.Peek(description(r)).Err; kind.IsDenied(err) {
		r.Fail(fmt.Errorf("the project %s is closed to you or does not exist, and GCP does not say which: %w",
			r.Name(), err))
	}
	described, _ := kind.ListIfValid(r, description(r))
	return gjson.Parse(described[""])
}

// ownProject is the project in whatever state, if it has the stack's mark.
func ownProject(r kind.Reader) gjson.Result {
	found := gjson.Parse(r.Peek(description(r)).Items[""])
	if found.Get("labels."+kind.StackLabel).Str != r.OwnClaim().Owner {
		return gjson.Result{}
	}
	return found
}

func (projectLocator) NodeOf(kind.Declared, string) kind.Declared { return nil }

func (l projectLocator) Survey(r kind.Reader, locations []string) []kind.Declared {
	if !gjson.Get(r.List(description(r))[""], "labels."+kind.StackLabel).Exists() {
		return nil
	}
	return l.settingLocator.Survey(r, locations)
}

type project struct{ kind.Default }

func (project) Validate(d kind.Declared) []kind.Flaw {
	return kind.Exclusive(d, "organization", "folder")
}

func (project) Create(o kind.Observed) kind.Decision {
	decision := kind.Do(o.CreateCall("create"))
	if ownProject(o).Get("lifecycleState").Str == "DELETE_REQUESTED" {
		decision = kind.Do(o.Call("undelete"))
		decision.Note = kind.Objection{Reason: "undelete",
			Message: "it was deleted lately, and undeleting it revives what is left in it"}
	}
	if o.Has("billing-account") && o.Text("billing-account") != kind.None {
		decision.Calls = append(decision.Calls, mendBilling(o, kind.Change{})...)
	}
	return decision
}

func (p project) Delete(o kind.Observed, purpose kind.Purpose) kind.Decision {
	if purpose == kind.ForReplace {
		return kind.Decision{Stays: "the id of a deleted project can never be used again"}
	}
	return p.Default.Delete(o, purpose)
}
