package property

import (
	"fmt"
	"slices"
	"strings"

	"salmon/engine"
	"salmon/nodes/gcp/internal/kindtest"
	"salmon/recipes"
)

const (
	ourStack   = "shop"
	otherStack = "other"
	// typo is a mistake appended to a value.
	typo = "typo"
)

// A recipe is never changed in place, so that a story can go back to an earlier one.
type recipe struct {
	stack string
	exact bool
	// lines go with those of the recording, one for one. A deleted one is the zero line.
	lines []line
}

type line struct {
	*kindtest.Version
	// text is the version's YAML, with the story's edits.
	text      string
	mistyped  bool
	lifecycle engine.Lifecycle
	may       []string
}

// lineOf leaves it to the story to give permissions.
func lineOf(v *kindtest.Version) line {
	return line{Version: v, text: kindtest.WithKey(v.YAML, "may", "")}
}

func (l line) as(v *kindtest.Version) line {
	other := lineOf(v)
	other.lifecycle, other.may = l.lifecycle, l.may
	return other
}

func (l line) String() string {
	text := l.text
	if l.lifecycle != "" {
		text = kindtest.WithKey(text, "lifecycle", string(l.lifecycle))
	}
	if len(l.may) > 0 {
		text = kindtest.WithKey(text, "may", strings.Join(l.may, ","))
	}
	return text
}

func (l line) isKept() bool { return l.lifecycle == engine.Keep || l.lifecycle == engine.Protect }

// saysManage is what overrules the record of a lifecycle.
func (l line) saysManage() bool {
	return l.lifecycle == "" && strings.Contains(l.text, "lifecycle: manage")
}

func (r recipe) with(i int, l line) recipe {
	r.lines = slices.Clone(r.lines)
	r.lines[i] = l
	return r
}

func (r recipe) declared() []line {
	return slices.DeleteFunc(slices.Clone(r.lines), func(l line) bool { return l.Version == nil })
}

// line returns the zero line for a node that is not declared.
func (r recipe) line(id engine.ID) line {
	for _, l := range r.lines {
		if l.Version != nil && l.ID == id {
			return l
		}
	}
	return line{}
}

func (r recipe) String() string {
	var lines []string
	for _, l := range r.declared() {
		lines = append(lines, l.String())
	}
	top := strings.Replace(kindtest.Top, ourStack, r.stack, 1)
	if r.exact {
		top = "exact: true\n" + top
	}
	return top + kindtest.JoinNodes(lines)
}

// load also fails if an edit has given a node an id that the recording does not know.
func (r recipe) load() (*recipes.Recipe, error) {
	loaded, err := kindtest.TryLoad(r.String())
	if err != nil {
		return nil, err
	}
	for _, node := range loaded.Graph.Nodes() {
		if id := node.Meta().ID; r.line(id).Version == nil {
			return nil, fmt.Errorf("%s is not recorded", id)
		}
	}
	return loaded, nil
}
