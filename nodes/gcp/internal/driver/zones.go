package driver

import (
	"fmt"
	"slices"
	"strings"

	"salmon/engine"
	"salmon/nodes/gcp/gcloud"
	"salmon/nodes/gcp/internal/kind"
)

// triedZones starts the memo of a create. The zones that follow have been tried, and the last is being tried. If a
// failed create may have succeeded after all, the memo stays, and so does the zone.
const triedZones = "zones "

// declaredZones returns the zones of a node that has them in place of one.
func (d *draft) declaredZones() []string {
	v, declared := d.keys["zones"]
	if !declared || !d.kind.HasZoneFallback() {
		return nil
	}
	for _, key := range []string{"zone", "region"} {
		if other, both := d.keys[key]; both {
			d.report.Addf(other.KeyPos, "zones and %s exclude each other: keep one", key)
		}
	}
	zones, err := d.kind.Field("zones").Type.Parse(d.node, v)
	d.report.Check("zones", v, err)
	return zones.Items
}

func (n *node) inEachZone() []*node {
	if len(n.perZone) > 0 {
		return n.perZone
	}
	return []*node{n}
}

// spread copies each node with several zones into each of them, and reports what would tie it to one.
func (st *stack) spread(drafts []*draft) {
	drafts = slices.DeleteFunc(slices.Clone(drafts), func(d *draft) bool { return !d.InRecipe() })
	multiZone := map[string]*node{}
	for _, d := range drafts {
		if zones := d.values["zones"].Items; d.kind.HasZoneFallback() && len(zones) > 1 {
			d.addZones(zones)
			for _, inZone := range d.perZone {
				multiZone[inZone.path] = inZone
			}
		}
		st.placed = append(st.placed, d.inEachZone()...)
	}
	if len(multiZone) == 0 {
		return
	}
	for _, d := range drafts {
		for _, name := range d.references() {
			if other := multiZone[name]; other != nil {
				d.report.Addf(d.spec.Pos, "it needs %s to be in %s, and that has several zones: give that one zone",
					other.meta.ID, other.place.Zone)
			} else if tie := d.whatTiesIt(name); tie != "" {
				d.report.Addf(d.spec.Pos, "zones: %s", tie)
			}
		}
	}
}

func (d *draft) addZones(zones []string) {
	var perZone []*node
	for _, zone := range zones {
		inZone := *d.node
		inZone.place = d.place.At(zone)
		inZone.path = d.kind.Path.Of(inZone.place, d.name)
		if other := d.stack.byPath[inZone.path]; other == nil {
			d.stack.byPath[inZone.path] = &inZone
		} else if other != d.node {
			d.report.Addf(d.spec.Pos, "zones: in %s it would be %s: give either another name", zone, other.meta.ID)
		}
		perZone = append(perZone, &inZone)
	}
	d.perZone = perZone
}

// whatTiesIt says why something that the node refers to keeps it from one of its zones.
func (n *node) whatTiesIt(path string) string {
	_, inRegion, regional := strings.Cut(path, "/regions/")
	region, _, _ := strings.Cut(inRegion, "/")
	for _, inZone := range n.perZone {
		switch {
		case strings.Contains(path, "/zones/"):
			return path + " ties it to one zone: leave that out, or write zone"
		case regional && inZone.place.Region != region:
			return fmt.Sprintf("%s is of no use in %s: name only zones of %s, or leave that out",
				path, inZone.place.Zone, region)
		}
	}
	return ""
}

// planInZones plans a node that lives in whichever of its zones has it. Every one of them must have answered.
func (s *observed) planInZones() engine.Plan {
	found := slices.DeleteFunc(slices.Clone(s.perZone), func(inZone *node) bool { return !s.of(inZone).Exists() })
	switch {
	case *s.failed != nil:
		return engine.Unread(*s.failed)
	case len(found) > 1:
		return s.planSeveral(found)
	case len(found) == 1:
		return s.withFallback(s.beside(found[0]).plan(), []string{found[0].place.Zone})
	}
	tried := []string{s.place.Zone}
	if zones, ok := strings.CutPrefix(s.snapshot.Memo, triedZones); ok {
		tried = strings.Fields(zones)
	}
	at := slices.IndexFunc(s.perZone, func(inZone *node) bool { return inZone.place.Zone == tried[len(tried)-1] })
	return s.withFallback(s.beside(s.perZone[max(at, 0)]).plan(), tried)
}

// withFallback lets a plan that creates the resource go on to the zones that have not been tried.
func (s *observed) withFallback(plan engine.Plan, tried []string) engine.Plan {
	if !slices.ContainsFunc(plan.Steps, func(step engine.Step) bool { return step.Action == "create" }) {
		return plan
	}
	plan.Memo = triedZones + strings.Join(tried, " ")
	plan.Fallback = engine.Fallback{On: []engine.Reason{gcloud.NoCapacity, gcloud.QuotaExceeded}, Spent: true}
	var left []string
	for _, inZone := range s.perZone {
		if !slices.Contains(tried, inZone.place.Zone) {
			left = append(left, inZone.place.Zone)
			elsewhere := &observed{node: inZone, reading: s.reading, failed: new(error)}
			plan.Fallback.Steps = append(plan.Fallback.Steps, elsewhere.planDeclared().Steps...)
		}
	}
	if len(left) > 0 {
		plan.Fallback.Memo, plan.Fallback.Spent = plan.Memo+" "+left[0], false
		plan.Message = kind.Sentence(plan.Message,
			fmt.Sprintf("if %s has no room, up tries %s", tried[len(tried)-1], strings.Join(left, ", then ")))
	}
	return plan
}

// planSeveral handles a resource found in several zones. Up lets a person choose which to keep, and down plans each.
func (s *observed) planSeveral(found []*node) (whole engine.Plan) {
	var zones []string
	for i, inZone := range found {
		zones = append(zones, inZone.place.Zone)
		switch plan := s.beside(inZone).plan(); {
		case plan.Verdict == engine.Differs && whole.Verdict == engine.Differs:
			whole.Steps = append(whole.Steps, plan.Steps...)
		case i == 0, plan.Verdict == engine.Differs, whole.Verdict == engine.OK:
			whole = plan
		}
	}
	switch {
	case *s.failed != nil:
		return engine.Unread(*s.failed)
	case s.snapshot.Goal == engine.Down:
		return whole
	}
	plan := refusedPlan(kind.Refusal{Reason: "in-several-zones", Message: fmt.Sprintf(
		"it exists in %s: delete all but one, with gcloud %s delete %s --project=%s --zone=ZONE",
		strings.Join(zones, " and "), s.kind.Command.Group, s.name, s.Project())})
	plan.Status, plan.Unavailable = engine.Status{Location: strings.Join(zones, ",")}, true
	return plan
}
