package decl

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/google/shlex"

	"salmon/nodes"
)

// Command returns the words of a command line that is run with no shell.
func Command(v nodes.Value) ([]nodes.Value, error) {
	words, err := Words(v)
	switch {
	case err != nil:
		return nil, err
	case len(words) == 0 || words[0].String() == "":
		return nil, errors.New("it names no program: write one, with its arguments")
	case len(Inputs(words[0])) > 0:
		return nil, At(words[0],
			errors.New("an output cannot be the program: name one, and pass the output as an argument"))
	case v.Shape == nodes.Scalar:
		return words, refuseShellSyntax(v)
	}
	return words, nil
}

var shellOperators = []string{"&&", "||", "|", "&", ">", ">>", "<", "2>", "2>&1", ">/dev/null", "2>/dev/null"}

// refuseShellSyntax catches a string that was written for a shell, and would do something else without one.
func refuseShellSyntax(v nodes.Value) error {
	const wayOut = "there is no shell: write [sh, -c, 'SCRIPT'], or a list of words"
	text, _ := withHoles(v)
	text = strings.TrimSpace(text)
	words, _ := shlex.Split(text)
	for _, word := range words {
		if slices.Contains(shellOperators, word) {
			return fmt.Errorf("%s would be passed as an argument, since %s", word, wayOut)
		}
	}
	// A word that is put after each line break adds to the count only outside quotes.
	if marked, _ := shlex.Split(strings.ReplaceAll(text, "\n", "\n_ ")); len(marked) != len(words) {
		return errors.New("its lines would run as one command, since " + wayOut)
	}
	return nil
}
