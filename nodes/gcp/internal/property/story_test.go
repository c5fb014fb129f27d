package property

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"salmon/engine"
	"salmon/internal/decl"
	"salmon/nodes/gcp/internal/kindtest"
	"salmon/recipes"
)

type dice struct{ *rand.Rand }

func (d dice) oneIn(n int) bool { return d.IntN(n) == 0 }

func pick[T any](d dice, among ...T) T { return among[d.IntN(len(among))] }

// A story ends at its first broken promise: what follows in it then does nothing.
type story struct {
	*world
	dice
	judge  judge
	recipe recipe
	loaded map[string]*recipes.Recipe

	// told is the story so far, and shown the recipe that it last gave.
	told   []fmt.Stringer
	shown  string
	runs   []run
	broken []string
}

type remark string

func (r remark) String() string { return string(r) + "\n" }

func newStory(w *world, seed uint64) *story {
	s := &story{world: w, dice: dice{rand.New(rand.NewPCG(seed, 0))}, recipe: recipe{stack: ourStack}}
	s.loaded = map[string]*recipes.Recipe{}
	s.judge = judge{recording: w.cloud.recording, owners: map[engine.ID]string{}, kept: map[engine.ID]bool{}}
	for _, versions := range w.cloud.Lines {
		s.recipe.lines = append(s.recipe.lines, lineOf(versions[0]))
	}
	return s
}

func (s *story) String() string {
	var text strings.Builder
	for _, part := range s.told {
		text.WriteString(part.String())
	}
	return text.String()
}

func (s *story) begin() {
	if r := s.play(command{verb: up}); slices.ContainsFunc(r.results, func(r engine.Result) bool { return !r.Good() }) {
		s.broken = append(s.broken, "the first up must succeed: if a kind has changed, run make recordings")
	}
}

// tellQuietLife creates, changes and deletes every node, with no mistake.
func (s *story) tellQuietLife() {
	s.begin()
	for i := range s.recipe.lines {
		l := s.lineAs(i, kindtest.Updated)
		if strings.Contains(l.YAML, decl.Adopt) { // what holds no mark takes that permission only from the recipe
			l.may = []string{decl.Adopt}
		}
		s.recipe = s.recipe.with(i, l)
	}
	s.play(command{verb: upByPlan, may: decl.Permissions})
	s.play(command{verb: down, may: decl.Permissions})
}

func (s *story) tell(count int) {
	s.begin()
	start := s.recipe
	for i := range count {
		if i > 0 && !s.oneIn(3) {
			s.recipe = start // people take their edits back
			s.play(s.anyUp(""))
		}
		pick(s.dice, scenes...)(s)
	}
}

// load spares a story a fifth of its time, since most commands see the recipe of the one before.
func (s *story) load(r recipe) (loaded *recipes.Recipe, err error) {
	text := r.String()
	if loaded = s.loaded[text]; loaded == nil {
		loaded, err = r.load()
		s.loaded[text] = loaded
	}
	return loaded, err
}

// edit drops an edit that does not load, since every command would end there.
func (s *story) edit(i int, l line) {
	if _, err := s.load(s.recipe.with(i, l)); err == nil && !s.movesChildren(i, l) {
		s.recipe = s.recipe.with(i, l)
	}
}

// movesChildren reports whether an edit takes away the line that says where others are.
// They would then mean resources elsewhere, which the recording does not have.
func (s *story) movesChildren(i int, l line) bool {
	old := s.recipe.lines[i]
	return old.Version != nil && l.id() != old.ID &&
		kindtest.KeyOf(old.text, "location")+kindtest.KeyOf(old.text, "region") != "" &&
		slices.ContainsFunc(s.recipe.declared(), func(other line) bool { return other.Holder == old.ID })
}

// play runs a command and has it judged. After an up that had its way, it runs another.
func (s *story) play(c command) run {
	r := s.playOnce(c)
	if c.goesUp() && r.hadItsWay() && (len(r.events) > 0 || c.verb == upByPlan) && len(s.broken) == 0 {
		c.verb = up
		s.broken = append(s.broken, repeated(r, s.playOnce(c))...)
	}
	return r
}

func (s *story) playOnce(c command) run {
	if len(s.broken) > 0 {
		return run{}
	}
	loaded, err := s.load(s.recipe)
	if err != nil {
		s.broken = append(s.broken, err.Error()+": if a kind has changed, run make recordings")
		return run{}
	}
	r := s.run(c, s.recipe, loaded, s.Uint64())
	if text := s.recipe.String(); text != s.shown {
		s.told, s.shown = append(s.told, remark("\n"+changedLines(s.shown, text))), text
	}
	s.told, s.runs = append(s.told, r), append(s.runs, r)
	if s.err != nil {
		s.broken = append(s.broken, strings.Split(s.err.Error(), "\n")[0])
		return r
	}
	s.broken = slices.Concat(s.judge.brokenPromises(r), s.disagreements(r.events))
	return r
}

func changedLines(before, after string) string {
	var changed []string
	old, current := strings.Split(before, "\n"), strings.Split(after, "\n")
	for _, text := range old {
		if !slices.Contains(current, text) {
			changed = append(changed, "- "+strings.TrimPrefix(text, "  - "))
		}
	}
	for _, text := range current {
		if !slices.Contains(old, text) {
			changed = append(changed, "+ "+strings.TrimPrefix(text, "  - "))
		}
	}
	return strings.Join(changed, "\n")
}

// byHand is a teammate's write, which is not judged.
func (s *story) byHand(l line, step engine.Step) {
	w := write{Step: step, id: l.ID}
	if !step.Disruptive {
		w.declared = l
	}
	e, err := s.write(w)
	if err != nil {
		return
	}
	s.judge.follow(run{}, e)
	call := strings.Join(step.Argv(), " ")
	s.told = append(s.told, remark(fmt.Sprintf("\nA teammate %s %s: %s", e.effect, l.ID, call)))
}

// stepsFor returns the gcloud calls that would make one line true. A teammate would type the like.
func (s *story) stepsFor(i int, l line) []engine.Step {
	wished := s.recipe.with(i, l)
	loaded, err := s.load(wished)
	if err != nil || len(s.broken) > 0 {
		return nil
	}
	for _, result := range s.run(command{verb: onlyCheck, node: l.ID}, wished, loaded, 0).results {
		if result.ID == l.ID {
			return result.Plan.Steps
		}
	}
	return nil
}
