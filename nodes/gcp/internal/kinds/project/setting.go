package project

import "salmon/nodes/gcp/internal/kind"

// A settingLocator is for a setting of a project, whose name is that project.
type settingLocator struct{ kind.Listed }

func (settingLocator) Identify(d kind.Draft) kind.Ref {
	if v, declared := d.Written()["project"]; declared && d.Project() != d.Name() {
		d.Report().Addf(v.Pos, "project: its name is the project: remove this key")
	}
	return kind.Ref{Place: kind.Place{Project: d.Name()}, Name: d.Name()}
}

func (settingLocator) Survey(r kind.Reader, _ []string) []kind.Declared {
	return []kind.Declared{r.Stack().At(r.Kind().Name, r.Place(), r.Project())}
}

// Call gives no --project: gcloud would act on that one instead of the one named.
func (settingLocator) Call(d kind.Declared, verb string) kind.Call {
	return kind.NewCall(d.Kind().Command, verb, d.Name())
}
