package recipes

import (
	"errors"
	"maps"
	"regexp"
	"slices"

	"go.yaml.in/yaml/v3"

	"salmon/nodes"
)

// A fileSort holds what messages say of one sort of file.
type fileSort struct{ empty, noMap, severalDocuments string }

var (
	recipeFile = fileSort{
		empty: "the recipe is empty: it needs stack and nodes, as salmon init writes them",
		noMap: `this is not a valid recipe: that is a map with the keys "stack:" and "nodes:", ` +
			`as salmon init writes it`,
		severalDocuments: "a recipe is one: remove the --- and list all nodes together",
	}
	includedFile = fileSort{
		empty:            `the file is empty: list its nodes under "nodes:", or write "nodes: []" for none`,
		noMap:            `an included file is a map: list its nodes under "nodes:"`,
		severalDocuments: "an included file is one: remove the --- and list all nodes together",
	}
	variableFile = fileSort{
		empty:            `the file is empty: write a "name: value" on each line, or {} for none`,
		noMap:            `a file of variables is a map: write a "name: value" on each line, with a colon and no =`,
		severalDocuments: "a file of variables is one: remove the ---, or give each its own --var-file",
	}
)

// A document is a file that has been parsed.
type document struct {
	root *yaml.Node
	// bangs holds the lines and columns at which "! " stands.
	bangs map[[2]int]bool
}

// parseDocument returns nil if it has reported a problem.
func parseDocument(data []byte, sort fileSort, problems *problems) *document {
	text, ok := decodeText(data, problems)
	if !ok {
		return nil
	}
	if line, err := refuseBulk(text); err != nil {
		problems.addf(problems.at(line, 1), "%v", err)
		return nil
	}
	roots, err := parseText(text)
	switch {
	case err != nil:
		line, column, advice := explainSyntax(text, err)
		problems.addf(problems.at(line, column), "%s", advice)
	case len(roots) == 0:
		problems.addf(problems.at(1, 1), "%s", sort.empty)
	case len(roots) > 1:
		second := problems.at(roots[1].Line, roots[1].Column)
		problems.addf(second, "a second YAML document starts here, and %s", sort.severalDocuments)
	case roots[0].Kind != yaml.MappingNode:
		problems.addf(problems.at(roots[0].Line, roots[0].Column), "%s", sort.noMap)
	default:
		return &document{root: roots[0], bangs: findBangs(text)}
	}
	return nil
}

// value returns what the document says, with aliases and merge keys resolved and templates as typed.
func (d *document) value(problems *problems) (root nodes.Value, ok bool) {
	if d == nil {
		return root, false
	}
	c := newConverter(problems)
	c.bangs = d.bangs
	root = c.value(d.root, 1)
	return root, !c.stopped
}

// A converter turns YAML's tree into values.
// An alias shares its anchor's value, and counts against the limits as a copy.
type converter struct {
	*problems
	anchored map[*yaml.Node]anchored
	weight   int
	deepest  int
	stopped  bool
	bangs    map[[2]int]bool
	// placeless is for text that is not in the recipe's file, and so has no position.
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
	if depth > maxDepth {
		c.stop(node, errTooDeep)
	} else if c.weight > maxWeight {
		c.stop(node, errTooHeavy)
	}
	return !c.stopped
}

func (c *converter) value(node *yaml.Node, depth int) nodes.Value {
	if node.Kind == yaml.AliasNode {
		target, complete := c.anchored[node.Alias]
		if !complete {
			c.stop(node, errors.New("this alias is inside its own anchor: move it out"))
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
func findBangs(text string) map[[2]int]bool {
	bangs, c := map[[2]int]bool{}, cursor{text: text}
	for _, match := range bang.FindAllStringIndex(text, -1) {
		line, column := c.moveTo(match[0])
		bangs[[2]int{line, column}] = true
	}
	return bangs
}

func (c *converter) written(node *yaml.Node, depth int) nodes.Value {
	v := nodes.Value{Pos: c.posOf(node)}
	if !c.admit(node, valueWeight+len(node.Value), depth) {
		return v
	}
	tagged := node.Style&yaml.TaggedStyle != 0 && !slices.Contains(plainTags, node.Tag)
	if tagged || c.bangs[[2]int{node.Line, node.Column}] {
		c.markInvalid(v.Pos, errors.New("a ! starts a YAML tag, and recipes have none: put quotes around the value"))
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

var errKeyIsNoText = errors.New("a key must be text: if this is a template, write it with a $, as ${{ vars.name }}")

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
			c.markInvalid(c.posOf(node), errKeyIsNoText)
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
