package iam

import (
	"strings"

	"salmon/nodes/gcp/internal/kind"
	"salmon/nodes/gcp/internal/kinds"
)

var providerKind = kinds.MustLoad("workload-identity-provider", kind.Kind{
	Owner:  kind.Owner{GrantsAccess: true},
	Delete: kind.Delete{Separately: true},
	Fields: []kind.Field{
		{Key: "attribute-mapping", Type: mapping,
			Flags:       func(_ kind.Observed, v kind.Value) []string { return mappingFlag(v.Pairs) },
			UpdateFlags: func(_ kind.Observed, c kind.Change) []string { return mappingFlag(c.Applied()) }},
	},
	Rules: []kind.Rule{validateProvider},
})

var mapping = kind.MapOf("text", kind.CheckBy("attribute", `google\.(subject|groups)|attribute\.[_a-z0-9]+`,
	"write google.subject, google.groups or attribute.NAME"), kind.Checked(kind.CheckUTF8))

func mappingFlag(pairs map[string]string) []string {
	return []string{"--attribute-mapping=" + kind.JoinDict(pairs)}
}

func validateProvider(d kind.Values) []kind.FieldError {
	switch {
	case d.Value("attribute-mapping").Pairs["google.subject"] == "" && !d.Value("attribute-mapping").Waits():
		return kind.Invalid("attribute-mapping", "attribute-mapping needs google.subject, such as assertion.sub")
	case strings.HasPrefix(d.Value("issuer-uri").Text(), "https://token.actions.githubusercontent.com") &&
		!d.Has("attribute-condition"):
		return kind.Invalid("issuer-uri",
			"every GitHub repository has that issuer: add an attribute-condition that names yours")
	}
	return nil
}
