package iam

import (
	"github.com/tidwall/gjson"

	"salmon/nodes/gcp/gcloud"
	"salmon/nodes/gcp/internal/keys"
	"salmon/nodes/gcp/internal/kind"
	"salmon/nodes/gcp/internal/kinds"
)

var serviceAccountKind = kinds.MustLoad("service-account", kind.Kind{
	Names:   kind.Names{Check: keys.CheckAccountName},
	Locator: accountLocator{kind.Listed{Index: "email", Complete: true}},
	Outputs: []kind.Output{{Name: "email", Known: true,
		Read: func(o kind.Observed) string { return keys.EmailOf(o) }}},
	Behavior: account{},
})

// An accountLocator identifies accounts by email.
type accountLocator struct{ kind.Listed }

// Observe uses only the list, since describe answers 403 for an account that does not exist.
func (accountLocator) Observe(r kind.Reader) (gjson.Result, error) {
	return gjson.Parse(r.List(r.Query())[keys.EmailOf(r)]), nil
}

func (accountLocator) NodeOf(d kind.Declared, email string) kind.Declared {
	if found := keys.AccountOf(d.Stack(), email); found != nil && found.Place().Project == d.Place().Project {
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
