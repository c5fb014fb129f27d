// Package recipes turns a recipe, in YAML or JSON, into a graph of nodes, and holds the ready-made recipes.
//
// Loading reads the recipe and the files that it names, and nothing else: it starts no process.
package recipes

import (
	"path/filepath"

	"salmon/engine"
	"salmon/nodes"
)

// Options are what the command line and the environment add to a recipe.
type Options struct {
	// Vars sets variables that the recipe declares.
	Vars map[string]string
	// LookupEnv finds SALMON_VAR_NAME, which Vars overrides. Nil means that none is set.
	LookupEnv func(string) (string, bool)
	// Stack, Project, Region and Zone override the recipe's top level, unless they are empty.
	Stack, Project, Region, Zone string
}

// A Recipe is a valid recipe, loaded.
type Recipe struct {
	Stack nodes.Stack
	Graph *engine.Graph
	// Files are the recipe and every file that it names.
	Files []string
}

// Load reads the recipe at path. Its error is [nodes.Problems]: all that is wrong, in the order of the file.
func Load(path string, opts Options) (*Recipe, error) {
	data, err := readFile(path)
	if err != nil {
		return nil, unreadable(path, err)
	}
	return Parse(path, data, opts)
}

// Parse is [Load] for a recipe that has been read. Its paths are relative to the folder of name.
func Parse(name string, data []byte, opts Options) (*Recipe, error) {
	problems := newProblems(name)
	root, ok := readDocument(data, problems)
	if !ok {
		return nil, problems.sorted()
	}
	top := readTop(root, problems)
	fill := newFiller(top, opts, problems)
	stack := fill.stack(root.Pos)
	stack.Dir = filepath.Dir(name)
	specs, lost := expand(top["nodes"], fill)

	files := newFileSet(name)
	reading := stack
	reading.ReadFile = files.read
	built := construct(reading, specs, fill)
	graph := link(built, specs, lost, problems)
	if len(problems.list) > 0 {
		return nil, problems.sorted()
	}
	stack.Region = regionOf(stack.Region, stack.Zone)
	return &Recipe{Stack: stack, Graph: graph, Files: files.paths}, nil
}
