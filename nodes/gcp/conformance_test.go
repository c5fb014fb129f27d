package gcp_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"salmon/engine"
	"salmon/internal/sandbox"
	"salmon/nodes/gcp"
)

// A conformance case takes some kinds through their whole life, with real gcloud.
//
// Its recipe may write a value as <first|mended> or <first!refused>. The first are what is
// created; then all refused ones are tried together, and then all mended ones.
type conformance struct {
	kinds  []string
	recipe string
	// untried are keys, as KIND.KEY, that no value can show here.
	untried []string
	// notImported are nodes outside demo-project.
	notImported []engine.ID
	// prepare sets up what the recipe does not declare.
	prepare func(*world)
	// These look at the sandbox after the first up, and after the mending one.
	afterUp, afterMending func(*world, outcome)
}

// version picks the second value where the separator is the one given, and the first elsewhere.
func (c conformance) version(separator string) string {
	var text strings.Builder
	for i, piece := range strings.Split(strings.ReplaceAll(c.recipe, ">", "<"), "<") {
		if at := strings.IndexAny(piece, "|!"); i%2 == 1 && piece[at:at+1] == separator {
			piece = piece[at+1:]
		} else if i%2 == 1 {
			piece = piece[:at]
		}
		text.WriteString(piece)
	}
	return text.String()
}

func (c conformance) run(t *testing.T) {
	w := newWorld(t)
	if c.prepare != nil {
		c.prepare(w)
	}
	before := w.Resources()
	w.snapshot = &strings.Builder{}
	first, mended := c.version(""), c.version("|")

	created := w.up(first).clean()
	if c.afterUp != nil {
		c.afterUp(w, created)
	}
	w.unchanging(func() {
		w.up(first).good().wroteNothing()
		c.requireRefusals(t, w.up(c.version("!")).wroteNothing())
		imported := w.imported("shop", c.kinds...)
		again := w.up(imported).good().wroteNothing()
		for id := range created.results {
			if slices.Contains(c.kinds, kindOf(id)) && !slices.Contains(c.notImported, id) {
				assert.Contains(t, again.results, id, imported)
			}
		}
	})

	mending := w.up(mended).clean()
	c.requireDiffs(t, mending, func(r engine.Result) engine.Plan { return r.Found }, "live", "stopped", "rolling")
	if c.afterMending != nil {
		c.afterMending(w, mending)
	}

	w.MustAddFault(sandbox.Fault{Match: ".", Status: 403})
	w.unchanging(func() {
		w.up(first).all(engine.Unknown).wroteNothing()
		w.down(first).all(engine.Unknown).wroteNothing()
	})
	w.ClearFaults()

	// The first version, so that what is deleted has drifted.
	w.down(first).good()
	assert.Equal(t, before, w.Resources())
	w.down(first).good().wroteNothing()
	requireSnapshot(t, w.snapshot.String())
}

func (c conformance) requireRefusals(t *testing.T, o outcome) {
	for id, r := range o.results {
		if len(r.Plan.Diffs) > 0 {
			assert.Equal(t, engine.Refused, r.Plan.Verdict, "%s: %s", id, r.Plan.Message)
		}
		for _, d := range r.Plan.Diffs {
			assert.Contains(t, r.Plan.Message, d.Live, id)
			assert.Contains(t, r.Plan.Message, d.Declared, id)
		}
	}
	c.requireDiffs(t, o, func(r engine.Result) engine.Plan { return r.Plan }, "fixed")
}

// requireDiffs holds the case against the kinds' tables, so that a new key cannot go untried.
func (c conformance) requireDiffs(t *testing.T, o outcome, planOf func(engine.Result) engine.Plan, classes ...string) {
	t.Helper()
	seen := slices.Clone(c.untried)
	for id, r := range o.results {
		for _, d := range planOf(r).Diffs {
			key, _, _ := strings.Cut(d.Key, ".")
			seen = append(seen, kindOf(id)+"."+key)
		}
	}
	var unseen []string
	for _, kind := range gcp.Kinds() {
		for _, key := range kind.Keys {
			name := kind.Name + "." + key.Name
			if slices.Contains(c.kinds, kind.Name) && slices.Contains(classes, key.Change) && !slices.Contains(seen, name) {
				unseen = append(unseen, name)
			}
		}
	}
	require.Empty(t, unseen, "these keys of the classes %v showed no diff", classes)
}

func kindOf(id engine.ID) string {
	kind, _, _ := strings.Cut(string(id), "/")
	return kind
}
