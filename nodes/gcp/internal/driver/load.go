package driver

import (
	"maps"
	"slices"

	"salmon/engine"
	"salmon/internal/decl"
	"salmon/nodes"
	"salmon/nodes/gcp/internal/kind"
)

// New validates specs and makes their nodes, in the same order, and then the more that some stand for.
// With an error, those that have no identity are nil.
func (r *Registry) New(top nodes.Stack, specs ...nodes.Spec) ([]engine.Node, error) {
	st, problems := r.newStack(top)
	drafts := st.load(specs)
	made := make([]engine.Node, len(drafts))
	for i, d := range drafts {
		for _, problem := range d.report.Problems {
			// One that a node stands for would repeat what is wrong with the keys that they share.
			if d.standsIn == nil || !slices.ContainsFunc(problems,
				func(told nodes.Problem) bool { return told.Pos == problem.Pos }) {
				problems = append(problems, problem)
			}
		}
		if d.InRecipe() {
			made[i] = resource{d.node}
		}
	}
	if len(problems) > 0 {
		return made, problems
	}
	return made, nil
}

// load returns a draft for each spec, with its own problems, and then those that some stand for.
func (st *stack) load(specs []nodes.Spec) []*draft {
	drafts := make([]*draft, len(specs))
	byKind := map[*kind.Kind][]*draft{}
	for i, spec := range specs {
		drafts[i] = newDraft(st, spec)
		byKind[drafts[i].kind] = append(byKind[drafts[i].kind], drafts[i])
	}
	// A child's place comes from its parent, so identities go kind by kind, and before any reference.
	for _, k := range st.kinds {
		more := expand(byKind[k])
		drafts, byKind[k] = append(drafts, more...), append(byKind[k], more...)
		st.identify(byKind[k])
		for _, d := range more {
			if d.InRecipe() {
				d.standsIn.meta.Needs = append(d.standsIn.meta.Needs, d.meta.ID)
			}
		}
	}
	var secrets secretBudget
	for _, k := range st.kinds {
		for i, d := range byKind[k] {
			if d.InRecipe() {
				d.withKeys(&decl.Report{}, d.parse) // what is wrong with their spelling has been told
			}
			// Copies mostly differ only by name, and may be thousands.
			if i > 0 && maps.EqualFunc(d.values, byKind[k][i-1].values, kind.Value.Equal) {
				d.values = byKind[k][i-1].values
			} else if !secrets.admits(d) {
				return drafts
			}
		}
	}
	st.spread(drafts)
	st.link()
	for _, d := range drafts {
		d.checkExtraArgsFit()
		d.refuseLapsingInputs()
	}
	return drafts
}

// expand returns the drafts that some of one kind stand for.
func expand(drafts []*draft) (more []*draft) {
	for _, d := range drafts {
		if expander, is := d.kind.Behavior.(kind.Expander); is {
			d.withKeys(&decl.Report{}, func() {
				for _, keys := range expander.Expand(d) {
					spec := d.spec
					spec.Keys = keys
					more = append(more, newDraft(d.stack, spec))
					more[len(more)-1].standsIn = d.node
				}
			})
		}
	}
	return more
}

// mostSecretBytes bounds what the creates of one run hold for gcloud's standard input.
const mostSecretBytes = 256 << 20

// A secretBudget counts the secrets of the nodes that cannot share their input with the node before.
type secretBudget struct {
	spent int
	last  []kind.Value
}

func (b *secretBudget) admits(d *draft) bool {
	var secrets []kind.Value
	size := 0
	for _, f := range d.kind.Fields {
		if v := d.values[f.Key]; f.Type.Secret {
			secrets, size = append(secrets, v), size+len(v.Text())
			for _, text := range v.Pairs {
				size += len(text)
			}
		}
	}
	if !slices.EqualFunc(secrets, b.last, kind.Value.Equal) {
		b.spent, b.last = b.spent+size, secrets
	}
	if b.spent > mostSecretBytes {
		d.report.Addf(d.spec.Pos, "the metadata and secrets of the nodes up to here, where they differ, pass %d MB: "+
			"give all copies the same, or keep the large part in a bucket", mostSecretBytes>>20)
	}
	return b.spent <= mostSecretBytes
}
