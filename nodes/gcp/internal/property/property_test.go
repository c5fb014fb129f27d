package property

import (
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"salmon/internal/sandbox"
	"salmon/internal/sandbox/sandboxtest"
	"salmon/nodes"
	"salmon/nodes/gcp"
	"salmon/nodes/gcp/internal/kindtest"
)

var (
	firstSeed = flag.Uint64("seed", 0, "tell only this story, in full, or with -soak start from it")
	soak      = flag.Duration("soak", 0, "go on with new stories for this long")
	useGcloud = flag.Bool("real", false, "take -seed and -soak through real gcloud, and not through memory")
)

const scenesInAStory = 4

// recordingFor gives every third seed to the application, and the others to the recordings in turn.
func recordingFor(all []*recording, seed uint64) *recording {
	if seed%3 == 0 {
		return all[slices.IndexFunc(all, func(r *recording) bool { return r.name == "TestCaptureApplication" })]
	}
	return all[(seed-seed/3)%uint64(len(all))]
}

// seeds yields the usual ones, unless a flag asks for others.
func seeds(usual []uint64, step uint64) func(func(uint64) bool) {
	switch {
	case *soak > 0:
		return func(yield func(uint64) bool) {
			end := time.Now().Add(*soak)
			for seed := max(*firstSeed, step); time.Now().Before(end) && yield(seed); {
				seed += step
			}
		}
	case *firstSeed > 0:
		return slices.Values([]uint64{*firstSeed})
	}
	return slices.Values(usual)
}

func inMemory(t *testing.T, r *recording, seed uint64, tell func(*story)) (s *story) {
	synctest.Test(t, func(*testing.T) {
		time.Sleep(time.Until(r.At))
		s = newStory(newWorld(r, nil), seed)
		tell(s)
	})
	return s
}

func TestNothingIsLostInMemory(t *testing.T) {
	if *useGcloud {
		t.Skip("-real is set")
	}
	all := loadRecordings(t)
	var usual []uint64
	for seed := range uint64(usualStories) {
		usual = append(usual, seed+1)
	}
	var total tally
	for seed := range seeds(usual, 1) {
		s := inMemory(t, recordingFor(all, seed), seed, func(s *story) { s.tell(scenesInAStory) })
		conclude(t, s, seed)
		total.add(s)
	}
	t.Logf("%+v", total)
}

func TestNothingIsLostThroughGcloud(t *testing.T) {
	if !*useGcloud && (*soak > 0 || *firstSeed > 0) {
		t.Skip("-real is not set")
	}
	all := loadRecordings(t)
	for seed := range seeds([]uint64{3}, 3) {
		require.Zero(t, seed%3, "only the application's stories need nothing set up in the sandbox")
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			backends := gcp.Backends(nil)
			backends["gcloud"] = sandboxtest.New(t, sandbox.Options{}).Backend()
			s := newStory(newWorld(recordingFor(all, seed), backends), seed)
			s.tell(scenesInAStory)
			conclude(t, s, seed)
		})
	}
}

func conclude(t *testing.T, s *story, seed uint64) {
	t.Helper()
	if *firstSeed > 0 && *soak == 0 {
		t.Log(s)
	}
	if len(s.broken) > 0 {
		t.Errorf("-seed %d (%s): %s", seed, s.cloud.name, strings.Join(s.broken, "; "))
	}
}

func TestEveryKindIsCreatedChangedAndDeleted(t *testing.T) {
	seen, possible := map[string]bool{}, map[string]bool{}
	note := func(in map[string]bool, kindName string, effects ...effect) {
		for _, e := range effects {
			in[string(e)+" "+kindName] = true
		}
	}
	for _, k := range kinds {
		note(possible, k.Name, creates)
		if slices.ContainsFunc(k.Keys, func(key nodes.Key) bool { return key.Change == "live" }) {
			note(possible, k.Name, changes)
		}
	}
	for _, r := range loadRecordings(t) {
		for _, v := range slices.Concat(r.Lines...) {
			if v.Delete != nil {
				note(possible, kindtest.KindOf(v.ID), deletes)
			}
		}
		s := inMemory(t, r, 0, (*story).tellQuietLife)
		assert.Empty(t, s.broken, "%s: %s", r.name, s)
		for _, run := range s.runs {
			for _, e := range run.events {
				note(seen, kindtest.KindOf(e.id), e.effect)
				for _, lost := range e.lost {
					note(seen, kindtest.KindOf(lost.ID), deletes)
				}
			}
		}
	}
	for what := range possible {
		assert.True(t, seen[what], "no story %s: run make recordings", what)
	}
}

// A tally says how much the stories put at risk.
type tally struct{ stories, commands, disturbed, writes, deleted, replaced int }

func (t *tally) add(s *story) {
	t.stories++
	for _, r := range s.runs {
		t.commands++
		t.writes += len(r.events)
		if r.trouble != (trouble{}) {
			t.disturbed++
		}
		for _, e := range r.events {
			if t.deleted += len(e.lost); e.effect == deletes && r.goesUp() {
				t.replaced++
			}
		}
	}
}
