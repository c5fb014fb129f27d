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

// quickSeeds are stories that a broken guard has been seen to fail.
var quickSeeds = []uint64{1, 2}

const rounds = 6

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
	judge  judge
	total  *tally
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
	good := s.recipe
	for range rounds {
		if s.dice.oneIn(3) {
			s.letNeighbourIn()
		}
		for range 1 + s.dice.IntN(3) {
			if edited := edit(s.dice, s.recipe); isValid(edited) {
				s.recipe = edited
			}
		}
		c := drawCommand(s.dice)
		if succeeded := s.play(c); succeeded && c.verb == up {
			good = s.recipe
		} else if c.verb == down {
			s.recipe = good
			s.play(command{verb: up})
		} else if !succeeded && !s.dice.oneIn(3) {
			s.recipe = good // people take a bad edit back
		}
	}
}

func load(r recipe) (*recipes.Recipe, error) {
	return recipes.Parse("salmon.yaml", []byte(r.String()), recipes.Options{})
}

func isValid(r recipe) bool {
	_, err := load(r)
	return err == nil
}

func (s *story) letNeighbourIn() {
	before := look(s.box)
	collection, body := s.neighbour()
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
	return r.succeeded()
}
