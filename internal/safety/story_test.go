package safety

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"salmon/internal/sandbox"
	"salmon/internal/sandbox/sandboxtest"
	"salmon/recipes"
)

var (
	firstSeed = flag.Uint64("seed", 0, "tell only this story, or with -soak start from it")
	soak      = flag.Duration("soak", 0, "go on with new stories for this long")
)

// This story fails without either of two guards that the test of every kind does not reach: the reads before a
// replacement, and the start after a failed change. Choose anew if the draws change.
var quickSeeds = []uint64{5}

func TestNoMistakeCostsAMachineOrItsData(t *testing.T) {
	if testing.Short() {
		t.Skip("runs the real gcloud")
	}
	var total tally
	tell := func(seed uint64) { t.Run(fmt.Sprint(seed), func(t *testing.T) { newStory(t, seed, &total).tell() }) }
	switch {
	case *soak > 0:
		for seed, end := max(*firstSeed, 1), time.Now().Add(*soak); time.Now().Before(end); seed++ {
			tell(seed)
		}
	case *firstSeed > 0:
		tell(*firstSeed)
	default:
		for _, seed := range quickSeeds {
			tell(seed)
		}
	}
	t.Logf("%+v", total)
}

// A tally says how much the stories put at risk.
type tally struct{ stories, commands, disturbed, failed, writes, stops, deleted int }

func (t *tally) add(r run) {
	count := func(n *int, happened bool) {
		if happened {
			*n++
		}
	}
	t.commands++
	count(&t.disturbed, !r.undisturbed())
	count(&t.failed, !r.succeeded())
	for _, write := range r.writes {
		t.writes++
		count(&t.stops, strings.HasSuffix(write.Path, "stop"))
	}
	for _, deleted := range r.deleted {
		count(&t.deleted, deleted)
	}
}

type story struct {
	t      *testing.T
	box    *sandboxtest.Sandbox
	dice   dice
	recipe recipe
	// lastGood is the recipe of the last up that succeeded.
	lastGood recipe
	judge    judge
	total    *tally
}

func newStory(t *testing.T, seed uint64, total *tally) *story {
	total.stories++
	return &story{
		t: t, box: sandboxtest.New(t, sandbox.Options{}), dice: dice{rand.New(rand.NewPCG(seed, 0))}, total: total,
		judge: judge{foreign: map[string]bool{}, kept: map[string]bool{}},
	}
}

func (s *story) tell() {
	s.recipe = drawRecipe(s.dice)
	require.True(s.t, s.play(command{verb: up}), "the first up must succeed")
	for _, i := range s.dice.Perm(len(scenes)) {
		if s.dice.oneIn(3) {
			s.letNeighbourIn(pick(s.dice, homeZone, otherZone), pick(s.dice, "instance", "instance", "disk"))
		}
		scenes[i](s, s.dice)
		if !s.dice.oneIn(5) {
			s.recipe = s.lastGood // people take a bad edit back
		}
		if !look(s.box).hasAllOf(s.recipe) {
			s.play(command{verb: up})
		}
	}
}

// edit draws again while the recipe does not load, since a command would end there.
func (s *story) edit(edits ...edit) {
	for _, change := range edits {
		for range 5 {
			edited := s.recipe.clone()
			change(s.dice, &edited)
			if _, err := load(edited); err == nil {
				s.recipe = edited
				break
			}
		}
	}
}

func load(r recipe) (*recipes.Recipe, error) {
	return recipes.Parse("salmon.yaml", []byte(r.String()), recipes.Options{})
}

func (s *story) letNeighbourIn(zone, kind string) {
	before := look(s.box)
	collection, body := s.neighbour(zone, kind)
	if _, err := s.box.Do("POST", collection, body); err != nil {
		require.ErrorContains(s.t, err, "already exists")
		return
	}
	s.t.Log("a neighbour creates in", collection, body)
	for at := range look(s.box) {
		if !before.has(at) {
			s.judge.foreign[at] = true
		}
	}
}

// play runs a command, ends the story if it broke a promise, and reports whether it succeeded.
func (s *story) play(c command) bool {
	loaded, err := load(s.recipe)
	require.NoError(s.t, err, "%s", s.recipe)
	r := s.run(c, loaded)
	s.total.add(r)

	account := fmt.Sprintf("salmon %s\n%s", c, s.recipe)
	for _, write := range r.writes {
		account += fmt.Sprintln(">", write)
	}
	for _, result := range r.results {
		account += fmt.Sprintln(result.ID, result.Outcome, result.Plan.Message)
	}
	if r.err != nil {
		account += r.err.Error()
	}
	s.t.Log(account)
	if broken := s.judge.brokenPromises(r); len(broken) > 0 {
		s.t.Fatalf("broken promises:\n%s", strings.Join(broken, "\n"))
	}
	if r.succeeded() && c.verb == up {
		s.lastGood = s.recipe
	}
	return r.succeeded()
}
