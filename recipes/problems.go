package recipes

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"salmon/internal/suggest"
	"salmon/nodes"
)

// errAlreadyReported is the failure of something that uses what has already been reported as broken.
var errAlreadyReported = errors.New("it has been told")

// problems collects what is wrong with a recipe, and reports each problem once. It is one file's view of the list.
type problems struct {
	file fileName
	*ledger
}

type ledger struct {
	list nodes.Problems
	told map[nodes.Problem]bool
	// invalid holds the values that could not be made. Further problems with them would only repeat the first.
	invalid map[nodes.Pos]bool
	// order numbers the files as they are first read.
	order map[fileName]int
}

func newProblems(file fileName) *problems {
	l := &ledger{told: map[nodes.Problem]bool{}, invalid: map[nodes.Pos]bool{}, order: map[fileName]int{}}
	return l.in(file)
}

func (l *ledger) in(file fileName) *problems {
	if _, known := l.order[file]; !known {
		l.order[file] = len(l.order)
	}
	return &problems{file: file, ledger: l}
}

func (p *problems) at(line, column int) nodes.Pos {
	return nodes.Pos{File: string(p.file), Line: line, Column: column}
}

// addf adds a problem. One that has no position is about the file as a whole.
func (p *problems) addf(pos nodes.Pos, format string, args ...any) {
	pos.File = cmp.Or(pos.File, string(p.file))
	problem := nodes.Problem{Pos: pos, Message: fmt.Sprintf(format, args...)}
	if !p.told[problem] {
		p.told[problem] = true
		p.list = append(p.list, problem)
	}
}

// maySuggest ends the searches for near names once they would grow with the square of the recipe.
func (p *problems) maySuggest() bool { return len(p.list) < 20 }

func (p *problems) suggest(typed string, known []string, otherwise string) string {
	if !p.maySuggest() {
		return otherwise
	}
	return suggest.Or(typed, known, otherwise)
}

// markInvalid reports why a value could not be made, unless that has been reported.
func (p *problems) markInvalid(pos nodes.Pos, err error) {
	if !p.invalid[pos] && !errors.Is(err, errAlreadyReported) {
		p.addf(pos, "%v", err)
	}
	p.invalid[pos] = true
}

// addForNodes adds the problems of nodes. Copies share their place in the recipe, so only the first problem at each
// place is reported.
func (p *problems) addForNodes(found nodes.Problems) {
	speakers := map[nodes.Pos]string{}
	others := map[nodes.Pos]map[string]bool{}
	var kept nodes.Problems
	for _, problem := range found {
		pos, subject := problem.Pos, subjectOf(problem)
		speaker, taken := speakers[pos]
		switch {
		case p.invalid[pos]:
		case !taken:
			speakers[pos], others[pos] = subject, map[string]bool{}
			fallthrough
		case subject == speaker:
			kept = append(kept, problem)
		default:
			others[pos][subject] = true
		}
	}
	for _, problem := range kept {
		switch more := len(others[problem.Pos]); more {
		case 0:
			p.addf(problem.Pos, "%s", problem.Message)
		case 1:
			p.addf(problem.Pos, "%s (1 more node fails here)", problem.Message)
		default:
			p.addf(problem.Pos, "%s (%d more nodes fail here)", problem.Message, more)
		}
	}
}

var quoted = regexp.MustCompile(`"[^"]*"`)

// subjectOf distinguishes a problem's node from its copies: by the id that heads the message or, if it has none, by the
// value at fault.
func subjectOf(problem nodes.Problem) string {
	subject, rest, _ := strings.Cut(problem.Message, ": ")
	if strings.Contains(subject, "/") {
		return subject
	}
	return subject + quoted.FindString(rest)
}

// sorted returns the problems in the order of the report: file by file, each with the includes that led to it.
func (p *problems) sorted() nodes.Problems {
	told := slices.SortedStableFunc(slices.Values(p.list), func(a, b nodes.Problem) int {
		byFile := p.order[fileName(a.Pos.File)] - p.order[fileName(b.Pos.File)]
		return cmp.Or(byFile, a.Pos.Line-b.Pos.Line, a.Pos.Column-b.Pos.Column)
	})
	for i, problem := range told {
		path, trail := fileName(problem.Pos.File).split()
		told[i].Message = strings.ReplaceAll(problem.Message, "\x00", " as included at ") // it may name another place
		if told[i].Pos.File = path; trail != "" {
			told[i].Message += " (included at " + trail + ")"
		}
	}
	return told
}

// A fileName is what positions hold during a load: a path, and for an included file the includes that led to it.
// So a problem that a constructor finds still says under which include it arose.
type fileName string

func includedAt(include nodes.Pos, path string) fileName {
	includer, trail := fileName(include.File).split()
	if trail != "" {
		trail = ", and that at " + trail
	}
	return fileName(fmt.Sprintf("%s\x00%s:%d%s", path, includer, include.Line, trail))
}

func (n fileName) split() (path, trail string) {
	path, trail, _ = strings.Cut(string(n), "\x00")
	return path, trail
}
