package gcp

import (
	"fmt"
	"slices"
	"strings"

	"salmon/engine"
)

const (
	kept engine.Reason = "kept"

	markedKept = "it is marked " + keepLabel + "=true: declare lifecycle: manage to overrule that"
)

// heldByMark reports whether the resource, or what it lives in, records a lifecycle that the recipe does not overrule.
func (s *situation) heldByMark() bool {
	switch {
	case s.managed || !s.live.Exists():
		return false
	case s.kind.mark.key != "" && s.readClaim().kept:
		return true
	}
	return s.parent != nil && s.of(s.parent).heldByMark()
}

func isKept(s *situation) objection {
	switch {
	case s.kept():
		return objection{kept, fmt.Sprintf("its lifecycle is %s: change that first", s.meta.Lifecycle)}
	case s.heldByMark():
		return objection{kept, markedKept}
	}
	return objection{}
}

// servesWhatIsMarked returns a node that this one serves and that only its mark keeps. The engine sees to the declared ones.
func (s *situation) servesWhatIsMarked() engine.ID {
	if s.kind.serves == nil || s.leftover {
		return ""
	}
	for _, other := range s.stack.nodes {
		if other.kind.mark.key == "" || other.managed || other.kept() || !s.kind.serves(s.node, other) {
			continue
		}
		// Looking for the word is a hundred times as fast as reading the mark.
		if found := s.of(other); strings.Contains(found.live.Raw, keepLabel) && found.heldByMark() {
			return other.meta.ID
		}
	}
	return ""
}

// recordLifecycle is the one write of a refused node: without it, prune would delete what was last declared as kept.
func (s *situation) recordLifecycle() []engine.Step {
	f := s.kind.field(s.kind.mark.key)
	if f == nil || f.change != live || !s.live.Exists() || !s.keepMarked || s.claim.kept || !s.mayChange() {
		return nil
	}
	c := change{field: f, live: s.liveValue(f.key)}
	c.declared = s.withMark(c, false)
	if s.kind.mark.label != "" {
		c.declared = unmet(c.live, c.declared)
	}
	return s.updateSteps(changes{c})
}

// hasALifeOfItsOwn reports whether a disk that would go with an instance is declared, kept, or another stack's.
func hasALifeOfItsOwn(s *situation, path string) bool {
	if s.stack.declares(path) || slices.Contains(s.values["disks"].items, path) {
		return true
	}
	disk := s.stack.nodeOf("disk", path)
	if disk == nil {
		return false
	}
	claim := s.of(disk).readClaim()
	return claim.kept || claim.owner != "" && claim.owner != s.stack.name
}
