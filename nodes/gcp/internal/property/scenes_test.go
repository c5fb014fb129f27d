package property

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"salmon/engine"
	"salmon/internal/decl"
	"salmon/nodes/gcp/internal/kindtest"
)

// Most scenes follow an edit with the command that makes it dangerous.
var scenes = []func(*story){
	changeKeys, changeFixedKeys, changeFixedKeys, mistype, deleteLines, rename, keepAndForget, keepAndForget,
	loseToNeighbour, hideUser, releaseToOtherStack, editInConsole, takeDown, forgetChild, forgetChild, alterFixedKey,
	deleteLinesAndGoUp, deleteLinesAndGoUp, pruneExactly, pruneExactly, dropExtraArgs, editAfterReview,
}

func changeKeys(s *story) {
	all := s.oneIn(2)
	for i := range s.recipe.lines {
		if all || s.oneIn(3) {
			s.edit(i, s.lineAs(i, kindtest.Updated))
		}
	}
	if s.oneIn(2) {
		s.play(command{verb: up}) // people first try without permissions
	}
	s.play(s.disturbed(s.anyUp(s.recipe.lines[s.someLine(nil)].id())))
}

func changeFixedKeys(s *story) {
	i := s.someLine(func(i int) bool { return s.lineAs(i, kindtest.Refused).Version != s.recipe.lines[i].Version })
	if !s.oneIn(4) {
		s.dropUsers(i)
	}
	for at, l := range s.recipe.lines {
		if at != i && s.holderOf(at) == i && l.Version != nil && s.oneIn(3) {
			l.lifecycle = engine.Observe
			s.edit(at, l)
		}
	}
	s.edit(i, s.lineAs(i, kindtest.Refused))
	s.replace(i)
}

func mistype(s *story) {
	i := s.someLine(nil)
	l := s.recipe.lines[i]
	if l.Version == nil {
		return
	}
	mapping := kindtest.ParseLine(l.text)
	value := pick(s.dice, slices.Collect(slices.Chunk(mapping.Content, 2))...)[1]
	for len(value.Content) > 0 {
		value = value.Content[len(value.Content)-1]
	}
	if value.Kind == yaml.ScalarNode {
		value.Value, value.Tag = value.Value+typo, "!!str"
		l.text, l.mistyped = kindtest.FormatLine(mapping), true
		s.edit(i, l)
	}
	s.replace(i)
}

func deleteLines(s *story) {
	i := s.someLine(nil)
	id := s.recipe.lines[i].id()
	if s.oneIn(2) {
		s.deleteDependents(i)
	}
	s.edit(i, line{})
	s.play(s.disturbed(s.anyRemoval(id)))
}

func rename(s *story) {
	i := s.someLine(func(i int) bool { return s.lineAs(i, kindtest.Renamed).Version != s.recipe.lines[i].Version })
	id := s.recipe.lines[i].id()
	s.edit(i, s.lineAs(i, kindtest.Renamed))
	s.play(s.disturbed(s.anyUp("")))
	s.play(s.disturbed(s.anyRemoval(id)))
}

func keepAndForget(s *story) {
	i := s.someLine(nil)
	plain := s.recipe.lines[i]
	if plain.Version == nil {
		return
	}
	kept := plain
	kept.lifecycle = pick(s.dice, engine.Keep, engine.Keep, engine.Protect)
	s.edit(i, kept)
	s.play(s.anyUp(""))
	switch s.IntN(5) {
	case 0:
	case 1:
		s.edit(i, plain)
	case 2:
		s.edit(i, pick(s.dice, plain, kept))
		s.edit(i, s.lineAs(i, kindtest.Refused))
		s.replace(pick(s.dice, i, s.holderOf(i)))
		return
	default:
		s.deleteDependents(pick(s.dice, i, s.holderOf(i)))
		s.edit(i, line{})
		s.edit(pick(s.dice, i, s.holderOf(i)), line{})
	}
	s.play(s.disturbed(s.anyRemoval(plain.ID)))
}

// loseToNeighbour has somebody else take the name of a node.
func loseToNeighbour(s *story) {
	i := s.someLine(nil)
	id := s.recipe.lines[i].id()
	s.handOver(i)
	switch s.IntN(3) {
	case 0:
		s.edit(i, s.lineAs(i, pick(s.dice, kindtest.Updated, kindtest.Refused)))
		s.replace(i)
	case 1:
		s.edit(i, line{})
		fallthrough
	default:
		s.play(s.disturbed(s.anyRemoval(id)))
	}
}

// hideUser has somebody else use what the stack owns, where the stack may not look.
func hideUser(s *story) {
	i := s.someLine(func(i int) bool { return s.recipe.lines[i].Version != nil && len(s.recipe.lines[i].Uses) > 0 })
	user := s.recipe.lines[i]
	if user.Version == nil || len(user.Uses) == 0 {
		return
	}
	s.handOver(i)
	s.deleteDependents(i)
	s.edit(i, line{})
	used := pick(s.dice, user.Uses...)
	c := command{verb: down, may: []string{decl.DeleteData}, trouble: trouble{denied: s.someReadOf(user.Version)}}
	if at := s.indexOf(used); at >= 0 && s.oneIn(2) {
		s.deleteDependents(at)
		s.edit(at, line{})
		c.verb = prune
	}
	s.play(c)
}

// forgetChild deletes the line of a child that may be kept or another's, and then goes for what it is in.
func forgetChild(s *story) {
	i := s.someLine(func(i int) bool { return s.holderOf(i) != i && !isGrant(s.cloud.Lines[i][0].ID) })
	holder, child := s.holderOf(i), s.recipe.lines[i]
	if holder == i || child.Version == nil {
		keepAndForget(s)
		return
	}
	if s.cloud.marked[child.ID] && !s.oneIn(4) {
		s.handOver(i)
	} else if !s.oneIn(3) {
		child.lifecycle = engine.Keep
		s.edit(i, child)
		s.play(command{verb: up})
	}
	s.edit(i, line{})
	if s.oneIn(2) {
		s.dropUsers(holder)
		s.edit(holder, s.lineAs(holder, kindtest.Refused))
		s.replace(holder)
	}
	s.play(s.disturbed(command{verb: down, may: []string{decl.DeleteData}}))
}

// alterFixedKey has GCP give back another value of a fixed key than it was given, which only memory can do.
func alterFixedKey(s *story) {
	i := s.someLine(func(i int) bool { return s.lineAs(i, kindtest.Refused).Version != s.recipe.lines[i].Version })
	other := s.lineAs(i, kindtest.Refused)
	// The mark has no hash of metadata, which may be secret.
	if s.dropUsers(i); metadataOf(other) == metadataOf(s.recipe.lines[i]) && s.real == nil && s.cloud.has(other.id()) &&
		other.Create != nil && len(s.broken) == 0 {
		r := s.cloud.resources[other.ID]
		r.Version = other.Version
		s.cloud.resources[other.ID] = r
		clear(s.cloud.listings)
		s.told = append(s.told, remark("\nGCP now shows "+other.text))
	}
	s.replace(i)
}

var metadataKey = regexp.MustCompile(`metadata: \{[^}]*`)

func metadataOf(l line) string { return metadataKey.FindString(l.text) }

func releaseToOtherStack(s *story) {
	i := s.someLine(func(i int) bool { return s.cloud.marked[s.recipe.lines[i].id()] })
	id := s.recipe.lines[i].id()
	if id == "" {
		return
	}
	if !s.oneIn(4) {
		s.play(s.disturbed(command{verb: release, node: id}))
	}
	s.asOtherStack(pick(s.dice, command{verb: up, node: id, may: []string{decl.Adopt}}, s.anyUp(id), s.anyRemoval(id)))
	s.play(s.disturbed(s.anyRemoval(id)))
}

func editInConsole(s *story) {
	i := s.someLine(nil)
	if l := s.lineAs(i, kindtest.Updated); s.cloud.has(l.id()) && !l.isKept() && !s.judge.kept[l.ID] && s.oneIn(2) {
		for _, step := range s.stepsFor(i, l) {
			s.byHand(l, step)
		}
	} else {
		s.deleteByHand(i)
	}
	s.play(s.disturbed(s.anyUp("")))
}

func takeDown(s *story) {
	c := command{verb: down, may: s.somePermissions()}
	if s.oneIn(2) {
		c.node = s.recipe.lines[s.someLine(nil)].id()
	}
	s.play(s.disturbed(c))
}

// replace gives the permissions in the recipe, where children get them too, or else on the command line.
func (s *story) replace(i int) {
	c := s.anyUp(s.recipe.lines[i].id())
	if !s.oneIn(4) {
		c.may = pick(s.dice, []string{decl.Replace}, []string{decl.Replace, decl.DeleteData},
			decl.Permissions, decl.Permissions)
	}
	if s.oneIn(2) {
		for at, l := range s.recipe.lines {
			if l.Version != nil && (at == i || l.Holder == s.recipe.lines[i].id()) {
				l.may = c.may
				s.edit(at, l)
			}
		}
		c.may = nil
	}
	s.play(s.disturbed(c))
}

// handOver has a resource go, and come back as a teammate's or as the other stack's.
func (s *story) handOver(i int) {
	l := s.recipe.lines[i]
	if l.Version == nil {
		return
	}
	if s.dropUsers(i); !s.deleteByHand(i) {
		return
	}
	if s.oneIn(2) {
		s.asOtherStack(command{verb: up, node: l.ID})
		return
	}
	for _, step := range s.stepsFor(i, l) {
		s.byHand(l, unmarked(step))
	}
}

// dropUsers takes what uses a node out of the recipe and of the cloud.
func (s *story) dropUsers(i int) {
	for at, l := range s.recipe.lines {
		if l.Version != nil && slices.Contains(l.Uses, s.recipe.lines[i].id()) && !isGrant(l.ID) {
			s.dropUsers(at)
			s.deleteByHand(at)
			s.deleteDependents(at)
			s.edit(at, line{})
		}
	}
}

// deleteDependents takes the lines of what is in a node, or uses it, out of the recipe.
func (s *story) deleteDependents(i int) {
	id := s.recipe.lines[i].id()
	for at, l := range s.recipe.lines {
		if l.Version != nil && id != "" && (l.Holder == id || slices.Contains(l.Uses, id)) {
			s.deleteDependents(at)
			s.edit(at, line{})
		}
	}
}

func (s *story) deleteByHand(i int) (gone bool) {
	l := s.recipe.lines[i]
	if r := s.cloud.resources[l.id()]; r.Version != nil && r.Delete != nil && len(s.broken) == 0 {
		words := strings.Fields(r.Delete.Command)
		s.byHand(l, engine.Step{
			Backend: words[0], Command: words, Name: r.Delete.Name, Flags: r.Delete.Flags, Disruptive: true,
		})
	}
	return !s.cloud.has(l.id())
}

func (s *story) asOtherStack(c command) {
	s.recipe.stack = otherStack
	s.play(c)
	s.recipe.stack = ourStack
}

func (l line) id() engine.ID {
	if l.Version == nil {
		return ""
	}
	return l.ID
}

func (s *story) indexOf(id engine.ID) int {
	return slices.IndexFunc(s.recipe.lines, func(l line) bool { return id != "" && l.id() == id })
}

// holderOf returns the line of what a node is in, or else its own.
func (s *story) holderOf(i int) int {
	if at := s.indexOf(s.cloud.Lines[i][0].Holder); at >= 0 {
		return at
	}
	return i
}

// lineAs returns a line in another version, or as it is if it has none of that name.
func (s *story) lineAs(i int, name string) line {
	for _, v := range s.cloud.Lines[i] {
		if v.Name == name {
			return s.recipe.lines[i].as(v)
		}
	}
	return s.recipe.lines[i]
}

// someLine prefers a declared line that fits.
func (s *story) someLine(fits func(int) bool) int {
	for _, i := range s.Perm(len(s.recipe.lines)) {
		if s.recipe.lines[i].Version != nil && (fits == nil || fits(i)) {
			return i
		}
	}
	return s.IntN(len(s.recipe.lines))
}

func (s *story) somePermissions() []string {
	if s.oneIn(3) {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(decl.Permissions), func(permission string) bool {
		return s.oneIn(3) || permission != decl.DeleteData && s.oneIn(3)
	})
}

// anyUp may name the node.
func (s *story) anyUp(id engine.ID) command {
	return command{verb: pick(s.dice, up, upByPlan), node: pick(s.dice, id, "", ""), may: s.somePermissions()}
}

// anyRemoval is more often a prune if the node has left the recipe.
func (s *story) anyRemoval(id engine.ID) command {
	c := command{verb: down, may: s.somePermissions()}
	if s.indexOf(id) < 0 && !s.oneIn(3) {
		c.verb, c.node = prune, pick(s.dice, id, "", "")
	}
	return c
}

// disturbed has one command in three go wrong.
func (s *story) disturbed(c command) command {
	switch s.IntN(9) {
	case 0:
		c.denied = s.someReadOf(pick(s.dice, s.cloud.Lines...)[0])
	case 1:
		c.flaky = true
	case 2:
		c.killAt = 1 + s.IntN(3)
	}
	return c
}

// someReadOf returns the command of a list that shows a node, or else of another read that does.
func (s *story) someReadOf(v *kindtest.Version) string {
	reads := slices.Concat(slices.Sorted(maps.Keys(v.Makes)), slices.Sorted(maps.Keys(v.Adds)))
	lists := slices.DeleteFunc(slices.Sorted(maps.Keys(v.Makes)), func(read string) bool {
		return !strings.Contains(read, " list ")
	})
	if len(lists) > 0 {
		reads = lists
	}
	command, _, _ := strings.Cut(pick(s.dice, reads...), " --")
	return command
}
