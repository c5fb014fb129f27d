package recipes

import (
	"errors"
	"maps"
	"regexp"
	"slices"

	"go.yaml.in/yaml/v3"

	"salmon/nodes"
)

// readDocument returns what a recipe says, with aliases and merge keys resolved and templates as typed.
func readDocument(data []byte, problems *problems) (root nodes.Value, ok bool) {
	text, ok := decodeText(data, problems)
	if !ok {
		return root, false
	}
	if line, err := refuseBulk(text); err != nil {
		problems.addf(problems.at(line, 1), "%v", err)
		return root, false
	}
	roots, err := parseText(text)
	switch {
	case err != nil:
		line, column, advice := explainSyntax(text, err)
		problems.addf(problems.at(line, column), "%s", advice)
	case len(roots) == 0:
		problems.addf(problems.at(1, 1), "the recipe is empty: it needs stack and nodes, as salmon init writes them")
	case len(roots) > 1:
		problems.addf(problems.at(roots[1].Line, roots[1].Column), "a second YAML document starts here, and a recipe is one: remove the --- and list all nodes together")
	case roots[0].Kind != yaml.MappingNode:
		problems.addf(problems.at(roots[0].Line, roots[0].Column), `this is no recipe: that is a map with the keys "stack:" and "nodes:", as salmon init writes it`)
	default:
		c := newConverter(problems)
		c.bangs = findBangs(text, problems)
		root = c.value(roots[0], 1)
		return root, !c.stopped
	}
	return root, false
}

// A converter turns YAML's tree into values. An alias shares its anchor's value, and counts against the limits as a copy.
type converter struct {
	*problems
	anchored map[*yaml.Node]anchored
	weight   int
	deepest  int
	stopped  bool
	bangs    map[nodes.Pos]bool
	// placeless is for text that is not in the recipe's file.
	placeless bool
}

type anchored struct {
	value          nodes.Value
	weight, height int
}

func newConverter(problems *problems) *converter {
	return &converter{problems: problems, anchored: map[*yaml.Node]anchored{}}
}

func (c *converter) posOf(node *yaml.Node) nodes.Pos {
	if c.placeless {
		return nodes.Pos{}
	}
	return c.at(node.Line, node.Column)
}

func (c *converter) stop(node *yaml.Node, err error) {
	if !c.stopped {
		c.addf(c.posOf(node), "%v", err)
	}
	c.stopped = true
}

// admit counts a value against the limits, and reports whether to go on.
func (c *converter) admit(node *yaml.Node, weight, depth int) bool {
	c.weight, c.deepest = c.weight+weight, max(c.deepest, depth)
	if depth > mostDepth {
		c.stop(node, errTooDeep)
	} else if c.weight > mostWeight {
		c.stop(node, errTooHeavy)
	}
	return !c.stopped
}

func (c *converter) value(node *yaml.Node, depth int) nodes.Value {
	if node.Kind == yaml.AliasNode {
		target, complete := c.anchored[node.Alias]
		if !complete {
			c.stop(node, errors.New("this alias stands inside its own anchor: move it out"))
		}
		c.admit(node, target.weight, depth+target.height)
		return target.value
	}
	if node.Anchor == "" {
		return c.written(node, depth)
	}
	weight, deepest := c.weight, c.deepest
	c.deepest = depth
	v := c.written(node, depth)
	c.anchored[node] = anchored{value: v, weight: c.weight - weight, height: c.deepest - depth}
	c.deepest = max(c.deepest, deepest)
	return v
}

var bang = regexp.MustCompile(`! `)

var plainTags = []string{"!!str", "!!int", "!!float", "!!bool", "!!null", "!!timestamp", "!!seq", "!!map", "!!merge"}

// findBangs returns where "! " stands. At the start of a value the parser
// drops it without a trace, which would invert "check: ! test -e lock".
func findBangs(text string, problems *problems) map[nodes.Pos]bool {
	bangs, c := map[nodes.Pos]bool{}, cursor{text: text}
	for _, match := range bang.FindAllStringIndex(text, -1) {
		bangs[problems.at(c.moveTo(match[0]))] = true
	}
	return bangs
}

func (c *converter) written(node *yaml.Node, depth int) nodes.Value {
	v := nodes.Value{Pos: c.posOf(node)}
	if !c.admit(node, valueWeight+len(node.Value), depth) {
		return v
	}
	if c.bangs[v.Pos] || node.Style&yaml.TaggedStyle != 0 && !slices.Contains(plainTags, node.Tag) {
		c.spoil(v.Pos, errors.New("a ! starts a YAML tag, and recipes have none: put quotes around the value"))
	}
	switch {
	case node.Kind == yaml.MappingNode:
		v.Shape, v.Keys = nodes.Mapped, c.keys(node, depth)
	case node.Kind == yaml.SequenceNode:
		v.Shape, v.Items = nodes.Listed, make([]nodes.Value, len(node.Content))
		for i, item := range node.Content {
			v.Items[i] = c.value(item, depth+1)
		}
	case node.Tag != "!!null":
		v.Shape, v.Parts = nodes.Scalar, []nodes.Part{{Text: node.Value}}
	case node.Value != "":
		v.Shape = nodes.Null
	}
	return v
}

func (c *converter) keys(node *yaml.Node, depth int) nodes.Keys {
	keys := make(nodes.Keys, len(node.Content)/2)
	var merged []nodes.Value
	for pair := range slices.Chunk(node.Content, 2) {
		key, value := c.value(pair[0], depth+1), c.value(pair[1], depth+1)
		value.KeyPos = c.posOf(pair[0])
		name := key.String()
		if key.Shape == nodes.Null {
			name = pair[0].Value
		}
		first, twice := keys[name]
		switch {
		case c.stopped:
			return nil
		case pair[0].Tag == "!!merge" && value.Shape == nodes.Listed:
			merged = append(merged, value.Items...)
		case pair[0].Tag == "!!merge":
			merged = append(merged, value)
		case key.Shape == nodes.Mapped || key.Shape == nodes.Listed:
			c.spoil(c.posOf(node), errors.New("a key must be text: if this is a template, write it with a $, as ${{ vars.name }}"))
		case twice:
			c.addf(value.KeyPos, "the key %q is given twice, first on line %d: keep one", name, first.KeyPos.Line)
		default:
			keys[name] = value
		}
	}
	return c.merge(keys, merged)
}

// merge adds the keys of the sources that are not there yet: a map's own keys win, then the earlier source.
func (c *converter) merge(own nodes.Keys, sources []nodes.Value) nodes.Keys {
	if len(sources) == 0 {
		return own
	}
	all := nodes.Keys{}
	for _, source := range slices.Backward(sources) {
		if source.Shape != nodes.Mapped {
			c.addf(source.Pos, "<< merges maps, and this is none: write <<: *anchor, with the anchor on a map")
		}
		maps.Copy(all, source.Keys)
	}
	maps.Copy(all, own)
	return all
}
