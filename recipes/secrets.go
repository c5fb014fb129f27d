package recipes

import (
	"slices"

	"salmon/engine"
	"salmon/internal/decl"
	"salmon/nodes"
)

// A variable that has no value is treated as an output of this node, which no recipe can name. So it passes through
// templates, items and includes, and can be found wherever it ends up.
const ungivenNode engine.ID = "vars"

func (f *filler) doWithout(variable *definition) {
	if f.ungiven == nil {
		f.ungiven = map[string]*definition{}
	}
	f.ungiven[variable.name] = variable
	variable.value, variable.state = nodes.OutputOf(ungivenNode, variable.name), filled
}

func (f *filler) ungivenIn(v nodes.Value) (names []string) {
	if len(f.ungiven) == 0 {
		return nil
	}
	for _, input := range decl.Inputs(v) {
		if input.Node == ungivenNode {
			names = append(names, input.Name)
		}
	}
	return names
}

// isGiven is for a value that is no secret. It requires the variables that the value lacks.
func (f *filler) isGiven(v nodes.Value) bool {
	names := f.ungivenIn(v)
	for _, name := range names {
		f.ungiven[name].require()
	}
	return len(names) == 0
}

// dropUngivenSecrets takes the secret values that lack a variable out of a spec, so that they are not compared.
func (f *filler) dropUngivenSecrets(spec *nodes.Spec, kind *knownKind) {
	if len(f.ungivenIn(nodes.Map(spec.Keys))) == 0 {
		return
	}
	lacks := func(v nodes.Value) bool { return v.Shape == nodes.Scalar && len(f.ungivenIn(v)) > 0 }
	keys := nodes.Keys{}
	for _, typed := range decl.Names(spec.Keys) {
		v := spec.Keys[typed]
		key, secret := kind.secrets[decl.Fold(typed)]
		if secret {
			spec.Lacks = append(spec.Lacks, f.ungivenIn(v)...)
		}
		switch {
		case !secret:
			eachScalar(v, func(scalar nodes.Value) {
				if !f.isGiven(scalar) {
					f.fail(scalar.Pos, errAlreadyReported)
				}
			})
		case !lacks(v):
			v = without(v, lacks)
		case key.Required:
			v.Parts = nodes.Text("not given").Parts
		default:
			continue
		}
		keys[typed] = v
	}
	spec.Keys, spec.Lacks = keys, slices.Compact(spec.Lacks)
}
