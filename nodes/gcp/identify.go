package gcp

import (
	"cmp"
	"fmt"
	"strings"

	"salmon/engine"
	"salmon/internal/decl"
	"salmon/internal/suggest"
	"salmon/nodes"
)

// A draft is a node while it is made from its spec.
type draft struct {
	*node
	spec   nodes.Spec
	keys   nodes.Keys
	report decl.Report
}

func newDraft(st *stack, spec nodes.Spec) *draft {
	d := &draft{node: &node{kind: kindsByName[spec.Kind], stack: st}, spec: spec, report: decl.Report{Subject: spec.Kind, Pos: spec.Pos}}
	if d.kind == nil {
		d.report.Addf(spec.Pos, "no such kind: %s", suggest.Or(spec.Kind, kindNames(), "the kinds are "+strings.Join(kindNames(), ", ")))
		return d
	}
	if name := spec.Keys["name"].String(); checkResourceName(name) == nil {
		d.report.Subject += "/" + name
	}
	return d
}

// withKeys calls use while the draft has its keys, properly spelled and with the outputs that are known
// already filled in. They are worked out for each use, since those of 10,000 copies are too large to keep.
func (d *draft) withKeys(r *decl.Report, use func()) {
	d.keys = vocabularies[d.kind].Spell(d.spec.Keys, "salmon explain "+d.kind.name+" lists its keys", r)
	for key, v := range d.keys {
		if len(decl.Inputs(v)) > 0 {
			d.keys[key], _ = decl.Fill(v, d.stack.known)
		}
	}
	use()
	d.keys = nil
}

func (d *draft) identified() bool { return d.meta.ID != "" }

// identify gives drafts of one kind their names, places and ids.
func (st *stack) identify(drafts []*draft) {
	var found []*node
	first := map[string]nodes.Pos{}
	for _, d := range drafts {
		d.withKeys(&d.report, func() {
			if d.readCommonKeys(); !d.locate() {
				d.parseForProblems()
			} else if at, twice := first[d.path]; twice {
				d.reportTwice(at)
			} else {
				first[d.path], found = d.spec.Pos, append(found, d.node)
				st.add(d.node)
			}
		})
	}
	st.assignIDs(found)
}

func (d *draft) reportTwice(first nodes.Pos) {
	switch {
	case d.spec.CopyOf != "" && first == d.spec.Pos:
		d.report.Addf(d.keys["name"].Pos, "its copies are all the same resource: put ${{ index }} or ${{ item }} in the name")
	case first.Line > 0:
		d.report.Addf(d.spec.Pos, "it is declared twice, first on line %d: remove one, or give it another name", first.Line)
	default:
		d.report.Addf(d.spec.Pos, "it is declared twice: remove one, or give it another name")
	}
}

func (d *draft) readCommonKeys() {
	d.meta, d.may = decl.Common(d.keys, d.spec.CopyOf, &d.report)
	if _, declared := d.keys["lifecycle"]; !declared {
		d.meta.Lifecycle = d.kind.lifecycle
	} else {
		d.managed = d.meta.Lifecycle == engine.Manage
	}
	d.keepMarked = d.kept()
	for _, input := range decl.Inputs(nodes.Map(d.spec.Keys)) {
		if _, known := d.stack.known[input]; known {
			d.meta.Needs = append(d.meta.Needs, input.Node)
		} else {
			d.meta.Inputs = append(d.meta.Inputs, input)
		}
	}
}

// locate sets the name, place and path, and reports whether it could.
func (d *draft) locate() bool {
	k, before := d.kind, len(d.report.Problems)
	d.place = d.declaredPlace()
	d.name, _ = decl.Scalar(d.keys, "name", &d.report, func(name string) (string, error) {
		if name = strings.TrimSpace(name); k.checkName != nil {
			return name, k.checkName(name)
		}
		return name, checkResourceName(name)
	})
	if k.parent != "" {
		d.locateParent()
	}
	sound := func() bool { return len(d.report.Problems) == before }
	if k.identify != nil && sound() {
		k.identify(d.node, d.keys, &d.report)
	}
	if sound() && d.name == "" {
		d.report.Addf(d.spec.Pos, "it has no name: add name: NAME")
	}
	if !sound() || !d.hasPlace() {
		return false
	}
	switch {
	case d.path != "":
	case d.parent != nil:
		d.path = d.stack.childOf(d.parent, k, d.name).path
	default:
		d.place = d.within(k.scope)
		d.path = k.pathOf(d.place, d.name)
	}
	return true
}

// declaredPlace is the node's own project and location, else the stack's.
func (d *draft) declaredPlace() place {
	project, _ := decl.Scalar(d.keys, "project", &d.report, parseProject)
	region, _ := decl.Scalar(d.keys, "region", &d.report, parseRegion)
	zone, _ := decl.Scalar(d.keys, "zone", &d.report, parseZone)
	p := d.stack.place
	p.project = cmp.Or(project, p.project)
	switch {
	case zone != "" && region != "" && regionOf(zone) != region:
		d.report.Addf(d.keys["region"].Pos, "the zone %s is not in %s: leave the region out, since it follows from the zone", zone, region)
	case zone != "":
		p = p.at(zone)
	case region != "" && region != p.region:
		p = p.at(region)
	}
	return p
}

// locateParent takes the node's place from its parent.
func (d *draft) locateParent() {
	f := d.kind.field(d.kind.parent)
	if _, declared := d.keys[f.key]; !declared {
		d.report.Addf(d.spec.Pos, "it has no %s: add %s: NAME", f.key, f.key)
		return
	}
	d.parent, _ = decl.Scalar(d.keys, f.key, &d.report, func(text string) (*node, error) {
		return d.resolveParent(kindsByName[f.value.refers], strings.TrimSpace(text))
	})
	if d.parent != nil {
		d.place = d.parent.place
	}
}

// resolveParent finds a parent wherever it is declared, unless the child says where it is itself.
func (d *draft) resolveParent(k *kind, text string) (*node, error) {
	var fitting []*node
	for _, n := range d.stack.byName[kindAndName{k, text}] {
		fits := func(key, own, parents string) bool { _, said := d.keys[key]; return !said || own == parents }
		if fits("project", d.project, n.project) && fits("region", d.region, n.region) && fits("zone", d.zone, n.zone) {
			fitting = append(fitting, n)
		}
	}
	if len(fitting) == 1 {
		return fitting[0], nil
	}
	parent, err := d.resolve(k, text)
	if err == nil && len(fitting) > 1 && !parent.declared() {
		return nil, fmt.Errorf("%q could be %s or %s: write its path, or give this node the same project and location", text, fitting[0].path, fitting[1].path)
	}
	return parent, err
}

func (d *draft) hasPlace() bool {
	lacks := ""
	switch {
	case d.project == "":
		lacks = "project"
	case d.path != "":
	case d.kind.scope == zonal && d.zone == "":
		lacks = "zone"
	case d.kind.scope == regional && d.region == "":
		lacks = "region"
	}
	if lacks != "" && !d.stack.broken {
		d.report.Addf(d.spec.Pos, "it has no %s: set %[1]s: on this node or at the top of the recipe, or pass --%[1]s", lacks)
	}
	return lacks == ""
}

// parseForProblems checks the other keys of a node that has no identity, so that all is told at once.
func (d *draft) parseForProblems() {
	for i := range d.kind.fields {
		if f := &d.kind.fields[i]; f.value.refers == "" && f.change != option {
			if v, ok := d.keys[f.key]; ok && len(decl.Inputs(v)) == 0 {
				_, err := f.value.parseValue(d.node, v)
				d.report.Check(f.key, v, err)
			}
		}
	}
}
