package decl

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/google/shlex"

	"salmon/engine"
	"salmon/nodes"
)

// isTyped reports whether a part is text that the author wrote in place. Only such text is split.
func isTyped(part nodes.Part) bool { return !part.Embedded && part.Output == (engine.Output{}) }

// Cut is [strings.Cut] at the first separator that no template gave.
func Cut(v nodes.Value, separator string) (before, after nodes.Value, found bool) {
	for i, part := range v.Parts {
		if head, tail, ok := strings.Cut(part.Text, separator); ok && isTyped(part) {
			before, after = v, v
			before.Parts = append(slices.Clone(v.Parts[:i]), nodes.Part{Text: head, From: part.From})
			after.Parts = append([]nodes.Part{{Text: tail, From: part.From}}, v.Parts[i+1:]...)
			return before, after, true
		}
	}
	return v, after, false
}

// Split splits a scalar at the commas that no template gave, and leaves out the pieces that are empty.
func Split(v nodes.Value) (pieces []nodes.Value) {
	piece := nodes.Value{Shape: nodes.Scalar, Pos: v.Pos}
	end := func() {
		if piece.String() != "" {
			pieces = append(pieces, piece)
		}
		piece.Parts = nil
	}
	for _, part := range v.Parts {
		for isTyped(part) && strings.Contains(part.Text, ",") {
			var head string
			head, part.Text, _ = strings.Cut(part.Text, ",")
			piece.Parts = append(piece.Parts, nodes.Part{Text: head, From: part.From})
			end()
		}
		piece.Parts = append(piece.Parts, part)
	}
	end()
	return pieces
}

// Items splits a scalar into items that cannot hold a comma, without the space around them.
// So a template that stands alone between commas may give several.
func Items(v nodes.Value) (items []string, err error) {
	text, err := Text(v)
	if err != nil {
		return nil, err
	}
	if strings.Count(text, ",") > MostNodes {
		return nil, fmt.Errorf("it has more than %d items: shorten it", MostNodes)
	}
	hasText := func(part nodes.Part) bool { return isTyped(part) && strings.TrimSpace(part.Text) != "" }
	for _, piece := range Split(v) {
		text := piece.String()
		if strings.Contains(text, ",") && slices.ContainsFunc(piece.Parts, hasText) {
			return nil, errors.New("a template puts a comma inside an item: " +
				"give it one value, or let it stand alone and give whole items")
		}
		for item := range strings.SplitSeq(text, ",") {
			if item = strings.TrimSpace(item); item != "" {
				items = append(items, item)
			}
		}
	}
	return items, nil
}

// Each calls use with the [Items] of one string, or of each string in a list.
func Each(v nodes.Value, use func(string) error) error {
	written := v.Items
	if v.Shape == nodes.Scalar {
		written = []nodes.Value{v}
	} else if v.Shape != nodes.Listed {
		return WrongShape(v, "a list, or [] for none")
	}
	for _, one := range written {
		items, err := Items(one)
		if err != nil {
			return At(one, err)
		}
		for _, item := range items {
			if err := use(item); err != nil {
				return At(one, err)
			}
		}
	}
	return nil
}

var errNUL = errors.New("it holds a NUL character: remove that")

// Words returns a list as it is, or one string split as a shell would. What a template gives stays within its word.
func Words(v nodes.Value) ([]nodes.Value, error) {
	switch v.Shape {
	case nodes.Listed:
		for _, item := range v.Items {
			if item.Shape != nodes.Scalar {
				return nil, At(item, WrongShape(item, "one word"))
			}
			if strings.Contains(item.String(), hole) {
				return nil, At(item, errNUL)
			}
		}
		return v.Items, nil
	case nodes.Scalar:
		return splitWords(v)
	default:
		return nil, WrongShape(v, "a list of words, or one string")
	}
}

const (
	longestCommandLine = 2 << 20
	// hole stands for what a template gives, while the text around it is split.
	hole = "\x00"
)

// withHoles returns the typed text of a scalar, and the parts that belong in its holes.
func withHoles(v nodes.Value) (_ string, held []nodes.Part) {
	var text strings.Builder
	for _, part := range v.Parts {
		if isTyped(part) {
			text.WriteString(part.Text)
		} else {
			text.WriteString(hole)
			held = append(held, part)
		}
	}
	return text.String(), held
}

func splitWords(v nodes.Value) ([]nodes.Value, error) {
	if text := v.String(); strings.Contains(text, hole) {
		return nil, errNUL
	} else if len(text) > longestCommandLine {
		return nil, errors.New("it is longer than a command line can be: put it in a script file")
	}
	text, held := withHoles(v)
	split, err := shlex.Split(text)
	if err != nil {
		return nil, errors.New("it ends inside a quote or an escape: close that, or write a list of words")
	}
	if strings.Count(strings.Join(split, ""), hole) != len(held) {
		return nil, errors.New("a # starts a comment that holds a template: quote it, or write a list of words")
	}
	var from *nodes.Source // Typed text has one if a variable is the whole value.
	if at := slices.IndexFunc(v.Parts, func(p nodes.Part) bool { return isTyped(p) && p.From != nil }); at >= 0 {
		from = v.Parts[at].From
	}
	words := make([]nodes.Value, len(split))
	for i, word := range split {
		if word == hole && strings.HasPrefix(held[0].Text, "--") && strings.Contains(held[0].Text, " -") {
			return nil, errors.New("a variable gives several flags, which would be passed as one word: " +
				"use a variable for each, or one for the whole value")
		}
		words[i] = nodes.Value{Shape: nodes.Scalar, Pos: v.Pos}
		for j, piece := range strings.Split(word, hole) {
			if j > 0 {
				words[i].Parts, held = append(words[i].Parts, held[0]), held[1:]
			}
			words[i].Parts = append(words[i].Parts, nodes.Part{Text: piece, From: from})
		}
	}
	return words, nil
}
