package iam

import (
	"strings"

	"salmon/nodes/gcp/internal/kind"
)

var poolKind = &kind.Kind{
	Name: "workload-identity-pool", Doc: "A pool of identities from outside Google, such as GitHub's workflows.",
	Example: "- kind: workload-identity-pool\n  name: github\n",
	Notes:   []string{lingerNote, "One that holds a provider which is not the stack's is not deleted."},
	Roles:   []string{"roles/iam.workloadIdentityPoolAdmin"},
	API:     api, Command: "iam workload-identity-pools", Collection: "workloadIdentityPools", Scope: kind.Global,
	CheckName: checkPoolName, OutlivesAPI: true,
	Owner:     kind.Owner{Mark: kind.InDescription},
	Delete:    kind.Delete{Loses: "the access of its identities", Data: kind.NoData},
	Fields:    federationFields,
	Outputs:   []kind.Output{{Name: "name", Path: "name", Doc: "Its whole path, with the project's number."}},
	AlsoReads: []string{"state"},
	Lags:      true,
	Locator:   pools, Behavior: pool{},
}

var providerKind = &kind.Kind{
	Name: "workload-identity-provider", Doc: "An OIDC issuer whose tokens a workload identity pool accepts.",
	Example: `- kind: workload-identity-provider
  name: actions
  workload-identity-pool: github
  issuer-uri: https://token.actions.githubusercontent.com
  attribute-mapping: google.subject=assertion.sub
  attribute-condition: assertion.repository == 'octo/shop'
`,
	Notes: []string{lingerNote},
	Roles: []string{"roles/iam.workloadIdentityPoolAdmin"},
	API:   api, Command: "iam workload-identity-pools providers", Collection: "providers", Scope: kind.OfParent,
	Parent: "workload-identity-pool", CheckName: checkPoolName, OutlivesAPI: true,
	Owner:  kind.Owner{Mark: kind.InDescription, Admits: true},
	Delete: kind.Delete{Data: kind.NoData, Separately: true},
	Fields: append([]kind.Field{
		{Key: "workload-identity-pool", Type: kind.RefTo("workload-identity-pool"), Change: kind.Fixed,
			Required: true,
			Doc:      "The pool that it is in."},
		{Key: "issuer-uri", Path: "oidc.issuerUri", Change: kind.Live, Required: true,
			Type: kind.Matching("URL", `https://\S+`, "write one that starts with https://"),
			Doc:  "Who signs the tokens."},
		{Key: "allowed-audiences", Path: "oidc.allowedAudiences", Change: kind.Live,
			Type:  kind.SetOf(kind.Matching("audience", `[^\s,^]+`, "write one with no space or comma")),
			Reset: kind.ResetTo(),
			Doc:   "The audiences that a token may have; else the provider's own name."},
		{Key: "attribute-mapping", Path: "attributeMapping", Type: mapping, Change: kind.Live, Required: true,
			CreateFlags: func(_ kind.Observed, v kind.Value) []string { return mappingFlag(v.Pairs) },
			UpdateFlags: func(_ kind.Observed, c kind.Change) []string { return mappingFlag(c.Applied()) },
			Doc: "Attributes, google.subject among them, from a token's claims. Others stay; " +
				"null removes one."},
		{Key: "attribute-condition", Path: "attributeCondition", Type: kind.FreeText, Change: kind.Live,
			Reset: kind.ResetTo(),
			Doc:   "What a token must meet. With a public issuer, this is all that keeps others out."},
	}, federationFields...),
	Outputs:   []kind.Output{{Name: "name", Path: "name", Doc: "Its whole path, as a client's login takes it."}},
	AlsoReads: []string{"state"},
	Lags:      true,
	Locator:   providers, Behavior: provider{},
}

var federationFields = []kind.Field{
	{Key: "display-name", Path: "displayName", Change: kind.Live,
		Type:  kind.Matching("display name", `.{0,32}`, "use at most 32 characters"),
		Reset: kind.ResetTo(),
		Doc:   "A name for people."},
	{Key: "disabled", Path: "disabled", Type: kind.Boolean, Change: kind.Live, Absent: "false", Off: "true",
		Doc: "It accepts no token."},
	kind.DescriptionField(kind.Live),
}

var checkPoolName = kind.CheckBy("name", `[a-z0-9][-a-z0-9]{3,31}`,
	"use 4 to 32 lower-case letters, digits and hyphens")

var mapping = kind.MapOf(kind.CheckBy("attribute", `google\.(subject|groups)|attribute\.[_a-z0-9]+`,
	"write google.subject, google.groups or attribute.NAME"), kind.FreeText)

func mappingFlag(pairs map[string]string) []string {
	return []string{"--attribute-mapping=" + kind.JoinDict(pairs)}
}

var (
	pools     = lingering(kind.Listed{LocationFlag: "--location", Complete: true})
	providers = providerLocator{
		lingering(kind.Listed{LocationFlag: "--location", ParentFlag: "--workload-identity-pool", Complete: true})}
)

type providerLocator struct{ lingeringLocator }

func (l providerLocator) Call(d kind.Declared, verb string) kind.Call {
	if verb == "create" || verb == "update" {
		verb += "-oidc"
	}
	return l.Listed.Call(d, verb)
}

type pool struct{ kind.Default }

func (pool) Create(o kind.Observed) kind.Decision { return createOrUndelete(o, pools) }

// Delete spares a pool through which somebody else's provider lets clients in.
func (p pool) Delete(o kind.Observed, purpose kind.Purpose) kind.Decision {
	decision := p.Default.Delete(o, purpose)
	for _, found := range providers.Survey(o.Of(o.Stack().Child(o, "workload-identity-provider", "")), nil) {
		if held := o.Of(found); held.Exists() && (!held.Claim().Ours || held.Claim().Kept && !held.InRecipe()) {
			return decision.Unless(kind.Objection{Reason: "has-children", Message: "it holds the provider " +
				held.Name() + ", which is not the stack's or is marked to be kept: delete that first"})
		}
	}
	return decision
}

func (pool) MadeBy(o kind.Observed) kind.Maker {
	if strings.HasSuffix(o.Name(), ".svc.id.goog") {
		return kind.Maker{Name: "GKE"}
	}
	return kind.Maker{}
}

type provider struct{ kind.Default }

func (provider) Validate(d kind.Declared) []kind.Flaw {
	switch {
	case d.Value("attribute-mapping").Pairs["google.subject"] == "" && !d.Waits("attribute-mapping"):
		return []kind.Flaw{{Key: "attribute-mapping",
			Message: "attribute-mapping needs google.subject, such as assertion.sub"}}
	case strings.HasPrefix(d.Text("issuer-uri"), "https://token.actions.githubusercontent.com") &&
		!d.Has("attribute-condition"):
		return []kind.Flaw{{Key: "issuer-uri",
			Message: "every GitHub repository has that issuer: add an attribute-condition that names yours"}}
	}
	return nil
}

func (provider) Create(o kind.Observed) kind.Decision {
	return createOrUndelete(o, providers.lingeringLocator)
}
