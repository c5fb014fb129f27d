package recipes

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"salmon/engine"
	"salmon/internal/decl"
	"salmon/internal/suggest"
	"salmon/nodes"
)

const opening, closing = "${{", "}}"

var templateNames = append([]string{"vars", "index", "item", "omit", "self", "project-number"}, settings...)

func isOutput(part nodes.Part) bool { return part.Output != engine.Output{} }

// template fills in text. If the text is one expression and nothing else, that may give a list, a map or null.
func (f *filler) template(text string, scope *copyScope) (nodes.Value, error) {
	var result joiner
	for rest := text; ; {
		before, after, found := strings.Cut(rest, opening)
		if found && strings.HasSuffix(before, "$") {
			result.write(before+"{{", false, nil)
			rest = after
			continue
		}
		result.write(before, false, nil)
		if !found {
			return result.value(), nil
		}
		expression, after, err := cutExpression(after)
		if err != nil {
			return nodes.Value{}, err
		}
		v, err := f.evaluate(strings.TrimSpace(expression), scope)
		if err == nil {
			err = f.spend(weigh(v))
		}
		if err == nil && len(text) == len(opening)+len(expression)+len(closing) {
			return v, nil
		}
		if err == nil && v.Shape == omitted {
			err = errNothingToOmit
		} else if err == nil && v.Shape != nodes.Scalar {
			err = errors.New(
				"it is not one value, so it cannot stand within text: use it alone, or name one of its keys")
		}
		if err != nil {
			return v, fmt.Errorf("${{ %s }}: %w", shorten(strings.TrimSpace(expression)), err)
		}
		result.embed(v.Parts)
		rest = after
	}
}

// cutExpression splits text at the }} that closes a template. Another may stand in it, one level deep.
func cutExpression(text string) (expression, rest string, err error) {
	for from := 0; ; {
		length := strings.Index(text[from:], closing)
		if length < 0 || strings.Count(text[from:from+length], opening) > 1 {
			return "", "", errors.New("a ${{ is not closed: add }}, or write $${{ for the text ${{")
		}
		end := from + length
		if !strings.Contains(text[from:end], opening) {
			return text[:end], text[end+len(closing):], nil
		}
		from = end + len(closing)
	}
}

var (
	innerTemplate = regexp.MustCompile(`(?s)\$\{\{.*?\}\}`)
	startsLookUp  = regexp.MustCompile(`^(?i)(vars|item)\.`)
)

func (f *filler) evaluate(expression string, scope *copyScope) (nodes.Value, error) {
	masked := innerTemplate.ReplaceAllStringFunc(expression, func(inner string) string {
		return strings.Repeat("_", len(inner))
	})
	if strings.Contains(masked, "/") || masked != expression && !startsLookUp.MatchString(masked) {
		return f.output(expression, scope)
	}
	path, err := f.pathOf(expression, masked, scope)
	if err != nil {
		return nodes.Value{}, err
	}
	v, path, err := f.lookUp(path, scope)
	for _, key := range path {
		if err == nil {
			v, err = f.entryOf(v, key)
		}
	}
	return v, err
}

// pathOf splits an expression where its masked copy has dots. So what an inner template gives is one key, dots and all.
func (f *filler) pathOf(expression, masked string, scope *copyScope) (path []string, err error) {
	for piece := range strings.SplitSeq(masked, ".") {
		key := expression[:len(piece)]
		expression = expression[min(len(piece)+1, len(expression)):]
		if key != piece {
			if key, err = f.plainText(key, scope); err != nil {
				return nil, err
			}
		}
		path = append(path, key)
	}
	return path, nil
}

// lookUp returns what the start of a dotted path names, and the rest of the path.
func (f *filler) lookUp(path []string, scope *copyScope) (v nodes.Value, rest []string, err error) {
	switch name := strings.ToLower(path[0]); {
	case name == "vars" && len(path) > 1:
		variable, ok := f.variables[decl.Fold(path[1])]
		if !ok {
			return v, nil, f.noSuchVariable(path[1])
		}
		v, err = f.resolve(variable)
		return v, path[2:], err
	case name == "vars":
		err = errors.New("it names no variable: write ${{ vars.NAME }}")
	case name == "index" && scope != nil:
		scope.uses++
		v = nodes.Text(strconv.Itoa(scope.index))
	case name == "index":
		err = errors.New("only the copies of a node have an index: use it in a node with count or for-each")
	case name == "item" && scope != nil && scope.item != nil:
		scope.uses++
		v = *scope.item
	case name == "item":
		err = errors.New("only the copies that for-each makes have an item: use it in a node with for-each")
	case name == string(decl.Self) && len(path) == 2:
		return nodes.OutputOf(decl.Self, outputName(path[1])), nil, nil
	case name == string(decl.Self):
		err = errors.New("it names no output: write ${{ self.ip }}")
	case decl.Fold(name) == "projectnumber":
		v, err = f.projectNumber()
	case name == "omit":
		v.Shape, f.omits = omitted, true
	case slices.Contains(settings, name):
		v, err = f.settingValue(name)
	case f.variables[decl.Fold(name)] != nil:
		err = fmt.Errorf("a variable needs its prefix: write ${{ vars.%s }}", path[0])
	default:
		err = fmt.Errorf("it is not known: %s", suggest.Or(name, templateNames,
			"write vars.NAME, stack, project, region, zone, index, item, omit or KIND/NAME.OUTPUT, "+
				"or $${{ for the text ${{"))
	}
	return v, path[1:], err
}

func (f *filler) settingValue(name string) (nodes.Value, error) {
	text, err := f.setting(name)
	if name == "region" && text == "" && err == nil {
		text, err = f.setting("zone")
		text = regionOf("", text)
	}
	if text == "" && err == nil {
		err = fmt.Errorf("the recipe has no %s: set it at the top level, or give --%[1]s", name)
	}
	return nodes.Text(text), err
}

func (f *filler) entryOf(v nodes.Value, key string) (nodes.Value, error) {
	if v.Shape == nodes.Scalar && !f.isGiven(v) {
		return v, errAlreadyReported
	} else if v.Shape != nodes.Mapped {
		return v, fmt.Errorf("what stands before .%s is not a map, so it has no keys: leave that out", shorten(key))
	}
	entry, ok := v.Keys[key]
	if !ok {
		var names []string
		if f.maySuggest() {
			names = decl.Names(v.Keys)
		}
		where := ""
		if v.Pos.Line > 0 {
			where = fmt.Sprintf(" on line %d", v.Pos.Line)
		}
		if path, _ := fileName(v.Pos.File).split(); path != "" && fileName(v.Pos.File) != f.file {
			where += " of " + path
		}
		advice := suggest.Or(key, names, "add it there")
		return v, fmt.Errorf("the map%s has no key %q: %s", where, shorten(key), advice)
	}
	return entry, nil
}

// output reads KIND/NAME.OUTPUT, in which templates may stand, so that each copy can name another node.
func (f *filler) output(expression string, scope *copyScope) (nodes.Value, error) {
	reference, err := f.plainText(expression, scope)
	if err != nil {
		return nodes.Value{}, err
	}
	dot := strings.LastIndex(reference, ".")
	if slash := strings.LastIndex(reference, "/"); slash < 0 || dot < slash || dot == len(reference)-1 {
		return nodes.Value{}, errors.New("it names no output: write KIND/NAME.OUTPUT, as in address/web.ip")
	}
	return nodes.OutputOf(decl.ID(reference[:dot]), outputName(reference[dot+1:])), nil
}

func outputName(typed string) string { return strings.ReplaceAll(strings.ToLower(typed), "_", "-") }

// shorten keeps an unclosed ${{ in a script from putting the whole script, and its secrets, in a message.
func shorten(text string) string {
	const most = 60
	line, _, cut := strings.Cut(text, "\n")
	if len(line) > most {
		line, cut = strings.ToValidUTF8(line[:most], ""), true
	}
	if cut {
		return line + "…"
	}
	return line
}

// A joiner builds a scalar in which no two parts of typed text are neighbours, nor two of embedded text
// from one source.
type joiner struct {
	parts    []nodes.Part
	text     strings.Builder
	embedded bool
	from     *nodes.Source
}

func (j *joiner) write(text string, embedded bool, from *nodes.Source) {
	if text != "" && (embedded != j.embedded || from != j.from) {
		j.flush()
		j.embedded, j.from = embedded, from
	}
	j.text.WriteString(text)
}

func (j *joiner) embed(parts []nodes.Part) {
	for _, part := range parts {
		if isOutput(part) {
			j.flush()
			j.parts = append(j.parts, part)
		} else {
			j.write(part.Text, true, part.From)
		}
	}
}

func (j *joiner) flush() {
	if j.text.Len() > 0 {
		j.parts = append(j.parts, nodes.Part{Text: j.text.String(), Embedded: j.embedded, From: j.from})
		j.text.Reset()
	}
}

func (j *joiner) value() nodes.Value {
	if j.flush(); len(j.parts) == 0 {
		return nodes.Text("")
	}
	return nodes.Value{Shape: nodes.Scalar, Parts: j.parts}
}
