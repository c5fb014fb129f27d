package iam_test

import (
	"testing"

	"salmon/nodes/gcp/internal/kindtest"
)

func TestConformanceOfAccounts(t *testing.T) {
	kindtest.Conformance{
		Kinds:   []string{"service-account", "iam-binding"},
		Untried: []string{"iam-binding.role", "iam-binding.member"}, // they are its identity
		Recipe: `
  - {kind: service-account, name: the-app, display-name: <One|Two>, description: <one|two>}
  - {kind: iam-binding, role: roles/viewer, member: the-app}
`,
	}.Run(t)
}
