package gcp

import (
	"cmp"
	"maps"
	"slices"

	"salmon/internal/decl"
	"salmon/nodes"
)

// parse reads the keys of a draft's kind, once every node has its identity.
func (d *draft) parse() {
	k, before := d.kind, len(d.report.Problems)
	d.report.Subject = string(d.meta.ID)
	for _, key := range slices.Sorted(maps.Keys(k.rejected)) {
		if v, ok := d.keys[key]; ok {
			d.report.Addf(v.KeyPos, "%s: %s", key, k.rejected[key])
		}
	}
	d.applyAliases()
	if k.prepare != nil {
		k.prepare(d.node, d.keys, &d.report)
	}
	d.values = make(map[string]value, len(d.keys))
	for i := range k.fields {
		d.parseField(&k.fields[i])
	}
	if v, ok := d.keys["extra-args"]; ok {
		var err error
		d.extraArgs, err = k.parseExtraArgs(v)
		d.report.Check("extra-args", v, err)
	}
	d.checkMarkIsNotDeclared()
	// Rules across keys would only repeat a problem with one of them.
	if k.validate != nil && len(d.report.Problems) == before {
		for _, flaw := range k.validate(d.node) {
			d.report.Addf(d.keys[flaw.key].KeyPos, "%s", flaw.message)
		}
	}
}

func (d *draft) applyAliases() {
	for _, f := range d.kind.fields {
		for _, a := range f.aliases {
			v, ok := d.keys[a.name]
			if !ok {
				continue
			}
			if a.convert != nil {
				converted, err := a.convert(v)
				if !d.report.Check(a.name, v, err) || converted.Shape == nodes.Blank {
					continue
				}
				converted.Pos, converted.KeyPos = v.Pos, v.KeyPos
				v = converted
			}
			if _, twice := d.keys[f.key]; twice {
				d.report.Addf(v.KeyPos, "%s says the same as %s: keep one", a.name, f.key)
			}
			d.keys[f.key] = v
		}
	}
}

func (d *draft) parseField(f *field) {
	v, declared := d.keys[f.key]
	switch {
	case f.key == d.kind.parent:
		d.values[f.key] = one(d.parent.path)
		return
	case !declared && f.required:
		d.report.Addf(d.spec.Pos, "it has no %s, which is required: add that key (%s)", f.key, f.doc)
		return
	case !declared && f.implied:
		d.values[f.key] = one(f.absent)
		return
	case !declared:
		return
	}
	if len(decl.Inputs(v)) > 0 {
		if d.deferred == nil {
			d.deferred = nodes.Keys{}
		}
		d.deferred[f.key] = v
		if v.Shape == nodes.Scalar {
			return
		}
		v = withoutInputs(v)
		if f.value.form == nodes.FormSubKeys {
			return
		}
	}
	parsed, err := f.value.parseValue(d.node, v)
	if d.report.Check(f.key, v, err) {
		d.values[f.key] = parsed
	}
}

// withoutInputs returns the part of a list or a map that can be checked at load.
func withoutInputs(v nodes.Value) nodes.Value {
	takesInput := func(item nodes.Value) bool { return len(decl.Inputs(item)) > 0 }
	v.Items = slices.DeleteFunc(slices.Clone(v.Items), takesInput)
	v.Keys = maps.Clone(v.Keys)
	maps.DeleteFunc(v.Keys, func(_ string, entry nodes.Value) bool { return takesInput(entry) })
	return v
}

func (f *field) flagName() string { return "--" + cmp.Or(f.flag, f.key) }
