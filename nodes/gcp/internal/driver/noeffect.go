package driver

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"salmon/internal/decl"
	"salmon/nodes"
	"salmon/nodes/gcp/internal/kind"
)

// refuseIgnoredName reports a name that does not affect the node's identity, which it tests by trying another.
func (d *draft) refuseIgnoredName(id kind.Identity) {
	v, declared := d.keys["name"]
	if !declared || !d.kind.Names.Derived && id.Name == d.name {
		return
	}
	renamed := *d.node
	renamed.name = "x" + d.name
	trial := &draft{node: &renamed, spec: d.spec, keys: maps.Clone(d.keys)}
	trial.keys["name"] = nodes.Text(renamed.name)
	if other := d.kind.Locator.Identify(trial); other.Name != id.Name || other.Path != id.Path {
		return
	}
	fix := "remove it"
	if key := d.keyThatCouldName(d.name); key != "" {
		fix = "write " + key + ": " + d.name + " if you mean that one, or remove it"
	} else if slices.ContainsFunc(d.kind.Fields, func(f kind.Field) bool { return len(f.Type.Refers) > 0 }) {
		fix += ", and name a resource under one of the keys that salmon explain " + d.kind.Name + " lists"
	}
	d.report.Addf(v.KeyPos, "name: this kind takes no name, so it would be ignored: %s", fix)
}

// keyThatCouldName returns an unset key that is named after a kind, if a node of that kind has the name.
func (d *draft) keyThatCouldName(name string) string {
	for _, f := range d.kind.Fields {
		_, declared := d.keys[f.Key]
		if !declared && slices.Contains(f.Type.Refers, f.Key) && len(d.stack.Named(f.Key, name)) > 0 {
			return f.Key
		}
	}
	return ""
}

// refuseIgnoredPlace reports a project, region or zone that holds neither the resource nor any that it refers to.
func (d *draft) refuseIgnoredPlace() {
	quiet, own := &decl.Report{}, d.place
	if location := strings.ToLower(d.Text("location")); location != "" && location != own.LocationOrGlobal() {
		own = own.At(location)
	}
	require := func(key, where string, fits func(kind.Place) bool) {
		if !fits(own) && !d.namesOneThat(fits) {
			d.report.Addf(d.keys[key].KeyPos, "%s: the resource is in %s, so this key would be ignored: remove it",
				key, cmp.Or(where, "no region or zone"))
		}
	}
	if project, ok := decl.Scalar(d.keys, "project", quiet, kind.ParseProject); ok {
		require("project", own.Project, func(p kind.Place) bool { return p.Project == project })
	}
	if region, ok := decl.Scalar(d.keys, "region", quiet, kind.ParseRegion); ok {
		require("region", own.Location(), func(p kind.Place) bool { return p.Region == region })
	}
	zone, ok := decl.Scalar(d.keys, "zone", quiet, kind.ParseZone)
	switch {
	case !ok || zone == own.Zone:
	case own.Zone != "" || own.Region != kind.RegionOf(zone):
		require("zone", own.Location(), func(p kind.Place) bool {
			return p.Zone == zone || p.Zone == "" && p.Region == kind.RegionOf(zone)
		})
	case d.stack.flags()[d.kind.Name].named("zone") != "": // to gcloud, it would say more than the region
		d.report.Addf(d.keys["zone"].KeyPos,
			"zone: salmon places this resource by its region alone, so the zone would be ignored: write region: %s",
			own.Region)
	}
}

// namesOneThat reports whether a key may name a resource in a place that fits.
func (d *draft) namesOneThat(fits func(kind.Place) bool) bool {
	for i := range d.kind.Fields {
		f := &d.kind.Fields[i]
		if len(f.Type.Refers) == 0 {
			continue
		}
		if d.Waits(f.Key) {
			return true // what it names is not known yet
		}
		for _, item := range textsOf(d.values[f.Key]) {
			for _, name := range f.Type.Names(d.node, item) {
				if target := f.Type.Target(d.stack, name); target != nil && fits(target.Place()) {
					return true
				}
			}
		}
	}
	return false
}

// refuseIgnoredExtraArgs reports extra-args that the calls which create the resource do not pass on.
func (d *draft) refuseIgnoredExtraArgs(calls []kind.Call) {
	passes := func(call kind.Call) bool { return slices.Contains(call.Flags, d.extraArgs[0]) }
	if len(calls) == 0 || slices.ContainsFunc(calls, passes) {
		return
	}
	d.report.Addf(d.spec.Keys["extra-args"].KeyPos,
		"extra-args: salmon passes none to %s %s, so they would be ignored: remove them", calls[0].Group, calls[0].Verb)
}
