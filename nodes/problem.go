package nodes

import (
	"fmt"
	"strings"
)

// A Pos is a place in a recipe. The zero Pos is nowhere.
type Pos struct {
	File         string
	Line, Column int
}

// A Problem is one thing wrong with a declaration. Its message gives the cause and the fix.
type Problem struct {
	Pos     Pos
	Message string
}

func (p Problem) Error() string {
	switch {
	case p.Pos.Line > 0:
		return fmt.Sprintf("%s:%d:%d: %s", p.Pos.File, p.Pos.Line, p.Pos.Column, p.Message)
	case p.Pos.File != "":
		return p.Pos.File + ": " + p.Message
	}
	return p.Message
}

// Problems is the error of every constructor and of the recipe loader: all that is wrong, at once.
type Problems []Problem

func (ps Problems) Error() string {
	lines := make([]string, len(ps))
	for i, p := range ps {
		lines[i] = p.Error()
	}
	return strings.Join(lines, "\n")
}
