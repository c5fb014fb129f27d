package iam

import (
	"github.com/tidwall/gjson"

	"salmon/nodes/gcp/gcloud"
	"salmon/nodes/gcp/internal/keys"
	"salmon/nodes/gcp/internal/kind"
)

var serviceAccountKind = &kind.Kind{
	Name: "service-account", Doc: "An account for machines and programs to run as.",
	Example: `- kind: service-account
  name: shop-app
  display-name: The shop
`,
	Notes: []string{"Other nodes may name it by its name alone."},
	Roles: []string{"roles/iam.serviceAccountAdmin"},
	API:   api, Command: "iam service-accounts", Collection: "serviceAccounts",
	Scope:  kind.OfProject,
	Owner:  kind.Owner{Mark: kind.InDescription},
	Delete: kind.Delete{Loses: "its keys, and the roles granted to it", Data: kind.NoData},
	Fields: []kind.Field{
		{Key: "display-name", Path: "displayName", Type: kind.FreeText, Change: kind.Live, Group: "name",
			Reset: kind.ResetTo(),
			Doc:   "A name for people."},
		// An account is mostly disabled because it has leaked, so exact does not enable it.
		{Key: "disabled", Path: "disabled", Type: kind.Boolean, Change: kind.Live, Absent: "false", Off: "true",
			CreateFlags: kind.NoFlags, Mend: mendDisabled, Reset: kind.NotReset,
			Doc: "Nothing can run or log in as it."},
		kind.DescriptionField(kind.Live),
	},
	Outputs:     []kind.Output{{Name: "email", Known: keys.EmailOf, Doc: "Its email address."}},
	CheckName:   keys.CheckAccountName,
	OutlivesAPI: true,
	Lags:        true,
	Locator:     accountLocator{kind.Listed{Index: "email", Complete: true}}, Behavior: account{},
}

// An accountLocator knows accounts by their emails.
type accountLocator struct{ kind.Listed }

// Observe goes by the list alone: describe answers 403 for an account that is absent.
func (accountLocator) Observe(r kind.Reader) (gjson.Result, error) {
	return gjson.Parse(r.List(r.Query())[keys.EmailOf(r)]), nil
}

func (accountLocator) NodeOf(d kind.Declared, email string) kind.Declared {
	if found := keys.AccountOf(d.Stack(), email); found != nil && found.Project() == d.Project() {
		return found
	}
	return nil
}

func (l accountLocator) Call(d kind.Declared, verb string) kind.Call {
	call := l.Listed.Call(d, verb)
	if verb != "create" {
		call.Name = keys.EmailOf(d)
	}
	return call
}

type account struct{ kind.Default }

func (account) Links(d kind.Declared) kind.Links {
	email := keys.EmailOf(d)
	return kind.Links{Provides: []string{email, keys.AccountMember + email}, Lag: gcloud.AccountUnknown}
}

func mendDisabled(o kind.Observed, c kind.Change) []kind.Call {
	if c.Declared.Text() == "true" {
		return []kind.Call{o.Call("disable")}
	}
	return []kind.Call{o.Call("enable")}
}

func (account) Create(o kind.Observed) kind.Decision {
	if o.IsTrue("disabled") {
		return kind.Do(o.CreateCall("create"), o.Call("disable"))
	}
	return kind.Do(o.CreateCall("create"))
}
