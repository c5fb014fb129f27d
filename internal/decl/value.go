package decl

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/google/shlex"

	"salmon/engine"
	"salmon/internal/suggest"
	"salmon/nodes"
)

// Text returns a scalar that must be known at load.
func Text(v nodes.Value) (string, error) {
	if v.Shape != nodes.Scalar {
		return "", WrongShape(v, "one value")
	}
	if inputs := Inputs(v); len(inputs) > 0 {
		return "", fmt.Errorf(
			"it must be known before anything is read, so it cannot take the output %s: use a variable", inputs[0])
	}
	text := v.String()
	if strings.ContainsRune(text, 0) {
		return "", errors.New("it holds a NUL character: remove that")
	}
	return text, nil
}

// WrongShape is the error for a value that is not what is wanted.
func WrongShape(v nodes.Value, wanted string) error {
	switch v.Shape {
	case nodes.Blank, nodes.Null:
		return fmt.Errorf("it has no value: give it %s, or leave the key out", wanted)
	case nodes.Listed:
		return fmt.Errorf("it is a list: write %s", wanted)
	case nodes.Mapped:
		return fmt.Errorf("it is a map: write %s, in quotes if it holds a colon and a space", wanted)
	default:
		return fmt.Errorf("it is one value: write %s", wanted)
	}
}

// Each calls use with the items of a list, or of one comma-separated string, without the space around them.
func Each(v nodes.Value, use func(string) error) error {
	items := v.Items
	if v.Shape == nodes.Scalar {
		items = []nodes.Value{v}
	} else if v.Shape != nodes.Listed {
		return WrongShape(v, "a list, or [] for none")
	}
	for _, item := range items {
		text, err := Text(item)
		if err != nil {
			return At(item, err)
		}
		if err := CheckCommas(text); err != nil {
			return At(item, err)
		}
		for word := range strings.SplitSeq(text, ",") {
			if word = strings.TrimSpace(word); word == "" {
				continue
			}
			if err := use(word); err != nil {
				return At(item, err)
			}
		}
	}
	return nil
}

// CheckCommas refuses a comma-separated string that is too long to split.
func CheckCommas(text string) error {
	if strings.Count(text, ",") > MostNodes {
		return fmt.Errorf("it has more than %d items: shorten it", MostNodes)
	}
	return nil
}

// Words returns a list as it is, or one string split as a shell would. An output stays within its word.
func Words(v nodes.Value) ([]nodes.Value, error) {
	switch v.Shape {
	case nodes.Listed:
		for _, item := range v.Items {
			if item.Shape != nodes.Scalar {
				return nil, At(item, WrongShape(item, "one word"))
			}
			if strings.ContainsRune(item.String(), 0) {
				return nil, At(item, errors.New("it holds a NUL character: remove that"))
			}
		}
		return v.Items, nil
	case nodes.Scalar:
		return splitWords(v)
	default:
		return nil, WrongShape(v, "a list of words, or one string")
	}
}

const longestCommandLine = 2 << 20

func splitWords(v nodes.Value) ([]nodes.Value, error) {
	const hole = "\x00" // stands for an output while the text is split
	var text strings.Builder
	for _, part := range v.Parts {
		if strings.Contains(part.Text, hole) {
			return nil, errors.New("it holds a NUL character: remove that")
		}
		if text.WriteString(part.Text); part.Output != (engine.Output{}) {
			text.WriteString(hole)
		}
	}
	if text.Len() > longestCommandLine {
		return nil, errors.New("it is longer than a command line can be: put it in a script file")
	}
	split, err := shlex.Split(text.String())
	if err != nil {
		return nil, errors.New("it ends inside a quote or an escape: close that, or write a list of words")
	}
	outputs := Inputs(v)
	if strings.Count(strings.Join(split, ""), hole) != len(outputs) {
		return nil, errors.New("a # starts a comment that holds an output: quote it, or write a list of words")
	}
	words := make([]nodes.Value, len(split))
	for i, word := range split {
		words[i] = nodes.Value{Shape: nodes.Scalar, Pos: v.Pos}
		for j, piece := range strings.Split(word, hole) {
			if j > 0 {
				words[i].Parts, outputs = append(words[i].Parts, nodes.Part{Output: outputs[0]}), outputs[1:]
			}
			words[i].Parts = append(words[i].Parts, nodes.Part{Text: piece})
		}
	}
	return words, nil
}

// Choice returns the one of the choices that text spells, in any case and with - or _.
func Choice(text string, choices []string) (string, error) {
	if i := slices.IndexFunc(choices, func(choice string) bool { return Fold(choice) == Fold(text) }); i >= 0 {
		return choices[i], nil
	}
	return "", fmt.Errorf("%q is not known: %s", text,
		suggest.Or(text, choices, "write one of "+strings.Join(choices, ", ")))
}

// Bool reads the ways in which people write true and false.
func Bool(text string) (bool, error) {
	switch strings.ToLower(strings.TrimSpace(text)) {
	case "true", "yes", "on":
		return true, nil
	case "false", "no", "off":
		return false, nil
	}
	return false, fmt.Errorf("%q is neither true nor false: write one of those", text)
}

// Int reads a whole number within bounds. Programs that write JSON may spell it 2.0.
func Int(text string, least, most int) (int, error) {
	n, err := strconv.Atoi(strings.TrimSuffix(strings.TrimSpace(text), ".0"))
	if err != nil || n < least || n > most {
		return 0, fmt.Errorf("%q will not do: write a whole number from %d to %d, in digits alone", text, least, most)
	}
	return n, nil
}

// Inputs returns the outputs that a value takes, in order.
func Inputs(v nodes.Value) (inputs []engine.Output) {
	for _, part := range v.Parts {
		if part.Output != (engine.Output{}) {
			inputs = append(inputs, part.Output)
		}
	}
	for _, item := range v.Items {
		inputs = append(inputs, Inputs(item)...)
	}
	if len(v.Keys) > 0 {
		for _, name := range Names(v.Keys) {
			inputs = append(inputs, Inputs(v.Keys[name])...)
		}
	}
	return inputs
}

// Fill returns the value with the known outputs as text, and whether those were all.
func Fill(v nodes.Value, known map[engine.Output]string) (_ nodes.Value, complete bool) {
	complete = true
	filled := v
	filled.Parts, filled.Items, filled.Keys = slices.Clone(v.Parts), slices.Clone(v.Items),
		make(nodes.Keys, len(v.Keys))
	for i, part := range v.Parts {
		if text, ok := known[part.Output]; ok {
			filled.Parts[i] = nodes.Part{Text: text}
		} else if part.Output != (engine.Output{}) {
			complete = false
		}
	}
	fill := func(inner nodes.Value) nodes.Value {
		inner, ok := Fill(inner, known)
		complete = complete && ok
		return inner
	}
	for i, item := range v.Items {
		filled.Items[i] = fill(item)
	}
	for name, entry := range v.Keys {
		filled.Keys[name] = fill(entry)
	}
	return filled, complete
}
