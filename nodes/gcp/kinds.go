package gcp

import (
	"maps"
	"slices"

	"salmon/internal/decl"
	"salmon/nodes"
)

// allKinds lists each kind after those that it can refer to.
func allKinds() []*kind {
	return []*kind{
		&service, &serviceAccount, &iamBinding, &sharedVPCHost, &sharedVPCProject,
		&network, &subnet, &firewallRule, &address, &router, &nat, &forwardingRule,
		&disk, &instance, &instanceGroup, &instanceGroupMember,
		&cluster, &nodePool, &kubeconfig, &tpu,
	}
}

func kindNames() (names []string) {
	for _, k := range kinds {
		names = append(names, k.name)
	}
	return names
}

func (k *kind) vocabulary() decl.Vocabulary {
	names := decl.CommonNames()
	for _, f := range k.fields {
		names = append(names, f.key)
		names = append(names, f.aliasNames()...)
	}
	return decl.NewVocabulary(append(names, slices.Sorted(maps.Keys(k.rejected))...)...)
}

func (f *field) aliasNames() (names []string) {
	for _, a := range f.aliases {
		names = append(names, a.name)
	}
	return names
}

func (k *kind) view() nodes.Kind {
	view := nodes.Kind{Name: k.name, Doc: k.doc, Example: k.example, Notes: slices.Clone(k.notes), Roles: slices.Clone(k.roles)}
	for _, f := range k.fields {
		view.Keys = append(view.Keys, nodes.Key{
			Name: f.key, Aliases: f.aliasNames(), Doc: f.doc, Form: f.value.form, Type: f.value.name,
			Choices: slices.Clone(f.value.choices), Change: string(f.change), Required: f.required, Default: f.initial,
		})
	}
	for _, o := range k.outputs {
		view.Outputs = append(view.Outputs, nodes.Output{Name: o.name, Doc: o.doc})
	}
	return view
}
