package safety

// A story has each scene once, in any order. Most follow an edit with the command that makes it dangerous.
var scenes = []func(*story, dice){mistype, failToRestart, dropOrMove, keepAndForget, takeNeighboursName, doAnything}

func mistype(s *story, d dice) {
	s.edit(changeKeys, changeKeys)
	s.play(disturb(d, up))
}

func failToRestart(s *story, d dice) {
	s.edit(needStop, pick[edit](d, changeKeys, needStop, needStop))
	s.play(breakRestart(d))
}

func dropOrMove(s *story, d dice) {
	s.edit(pick[edit](d, remove, remove, rename, moveZone))
	s.play(disturb(d, pick(d, prune, prune, down)))
}

func keepAndForget(s *story, d dice) {
	s.edit(setLifecycle, changeKeys)
	s.play(command{verb: up})
	if d.oneIn(2) {
		s.edit(removeKept)
		s.play(disturb(d, pick(d, prune, prune, down)))
	} else {
		s.edit(forgetLifecycles, changeKeys)
		s.play(disturb(d, pick(d, down, down, up)))
	}
}

func takeNeighboursName(s *story, d dice) {
	kind := pick(d, "instance", "disk")
	s.letNeighbourIn(s.recipe.zone, kind)
	s.edit(func(_ dice, r *recipe) {
		k := keys{"may": "[stop-to-resize, replace]", "type": "pd-ssd"}
		if kind == "instance" {
			k = keys{"may": k["may"], "machine-type": "e2-small"}
		}
		r.nodes = append(r.nodes, node{kind, takenName, k})
	})
	s.play(disturb(d, pick(d, up, up, down)))
}

func doAnything(s *story, d dice) {
	s.edit(anyEdit, anyEdit)
	s.play(disturb(d, pick(d, up, up, prune, down)))
}
