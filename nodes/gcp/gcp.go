// Package gcp makes nodes of Google Cloud resources, which are read and changed through gcloud.
//
// Every kind is a table (see kind.go). Planning is pure: it turns gcloud's output into a verdict
// and the command lines that would mend it.
package gcp

import (
	"maps"

	"salmon/engine"
	"salmon/internal/decl"
	"salmon/nodes"
	"salmon/nodes/gcp/gcloud"
)

const gcloudBackend = "gcloud"

// New validates specs and makes their nodes, in the same order. Give it all of a stack's
// specs at once: a key that names another of them becomes an edge.
//
// The error is [nodes.Problems]. With it come the nodes that have an identity, and nil for
// the others, only so that their graph can be checked too.
func New(stack nodes.Stack, specs ...nodes.Spec) ([]engine.Node, error) {
	st, problems := newStack(stack)
	drafts := make([]*draft, len(specs))
	byKind := map[*kind][]*draft{}
	for i, spec := range specs {
		drafts[i] = newDraft(st, spec)
		byKind[drafts[i].kind] = append(byKind[drafts[i].kind], drafts[i])
	}
	// A child's place comes from its parent, so identities go kind by kind, and before any reference.
	for _, k := range kinds {
		st.identify(byKind[k])
	}
	for _, k := range kinds {
		for i, d := range byKind[k] {
			if d.identified() {
				d.withKeys(&decl.Report{}, d.parse) // what is wrong with their spelling has been told
			}
			// Copies mostly differ only by name, and may be thousands.
			if i > 0 && maps.EqualFunc(d.values, byKind[k][i-1].values, value.equal) {
				d.values = byKind[k][i-1].values
			}
		}
	}
	st.link()

	made := make([]engine.Node, len(specs))
	for i, d := range drafts {
		problems = append(problems, d.report.Problems...)
		if d.identified() {
			made[i] = d.node
		}
	}
	if len(problems) > 0 {
		return made, problems
	}
	return made, nil
}

// Backends returns what the engine needs to run this package's nodes.
func Backends(cli *gcloud.CLI) map[string]engine.Backend {
	return map[string]engine.Backend{gcloudBackend: cli, kubeconfigBackend: kubeconfigFiles{}}
}

// Kinds describes the kinds, with those that others refer to first.
func Kinds() []nodes.Kind {
	views := make([]nodes.Kind, len(kinds))
	for i, k := range kinds {
		views[i] = k.view()
	}
	return views
}

// kinds is filled by init because the tables refer to functions that look kinds up.
var (
	kinds        []*kind
	kindsByName  = map[string]*kind{}
	vocabularies = map[*kind]decl.Vocabulary{}
)

func init() {
	kinds = allKinds()
	for _, k := range kinds {
		kindsByName[k.name], vocabularies[k] = k, k.vocabulary()
	}
}
