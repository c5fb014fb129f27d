package project

import "salmon/nodes/gcp/internal/kind"

// A settingLocator finds a setting of a project. The node's name is the project's id.
type settingLocator struct{ kind.Listed }

func (settingLocator) Identify(d kind.Draft) kind.Identity {
	if v, declared := d.Written()["project"]; declared && d.Place().Project != d.Name() {
		d.Report().Addf(v.Pos, "project: its name is the project: remove this key")
	}
	return kind.Identity{Place: kind.Place{Project: d.Name()}, Name: d.Name()}
}

func (settingLocator) Discover(r kind.Reader, _ []string) []kind.Declared {
	return []kind.Declared{r.Stack().At(r.Kind().Name, r.Place(), r.Place().Project)}
}

// Call gives no --project: gcloud would act on that one instead of the one named.
func (settingLocator) Call(d kind.Declared, verb string) kind.Call {
	return kind.NewCall(d.Kind().Command.Group, verb, d.Name())
}
