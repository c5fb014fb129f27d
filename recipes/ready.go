package recipes

import (
	"embed"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"salmon/internal/suggest"
	"salmon/nodes"
)

// Each file is a recipe whose first line is a comment that sums it up.
//
//go:embed ready/*.yaml
var readyFiles embed.FS

// A Ready names a recipe that comes with salmon.
type Ready struct{ Name, Summary string }

// ReadyRecipes lists the recipes that [Init] knows, by name.
func ReadyRecipes() []Ready {
	entries, _ := readyFiles.ReadDir("ready") // embedded, so it is there
	list := make([]Ready, len(entries))
	for i, entry := range entries {
		text, _ := readyFiles.ReadFile("ready/" + entry.Name())
		first, _, _ := strings.Cut(string(text), "\n")
		list[i] = Ready{Name: strings.TrimSuffix(entry.Name(), ".yaml"),
			Summary: strings.TrimSpace(strings.TrimPrefix(first, "#"))}
	}
	return list
}

// Init returns the text of a ready recipe for a stack and a project. If either is empty, the recipe keeps its own.
// It fails if the result would not load, once its secrets are given.
func Init(name, stack, project string) ([]byte, error) {
	var names []string
	for _, ready := range ReadyRecipes() {
		names = append(names, ready.Name)
	}
	text, err := readyFiles.ReadFile("ready/" + strings.ToLower(name) + ".yaml")
	if err != nil {
		return nil, fmt.Errorf("there is no ready recipe %q: %s", name,
			suggest.Or(name, names, "choose one of "+strings.Join(names, ", ")))
	}
	text = withSetting(withSetting(text, "stack", stack), "project", project)
	if _, err := Parse(name, text, Options{WithoutSecrets: true}); err != nil {
		return nil, firstUnplaced(err)
	}
	return text, nil
}

// firstUnplaced keeps the first problem, which the others follow from, without its position, since the user has not
// seen the file.
func firstUnplaced(err error) error {
	if found, ok := errors.AsType[nodes.Problems](err); ok {
		return nodes.Problems{{Message: found[0].Message}}
	}
	return err
}

var plainWord = regexp.MustCompile(`^[a-z][a-z0-9-]*$`)

// withSetting replaces the value of a top-level key, and keeps the comment after it.
func withSetting(text []byte, key, value string) []byte {
	if value == "" {
		return text
	}
	if !plainWord.MatchString(value) || value == "null" {
		value = strconv.Quote(strings.ReplaceAll(value, opening, "$"+opening))
	}
	return regexp.MustCompile(`(?m)^`+key+`: \S+`).ReplaceAllLiteral(text, []byte(key+": "+value))
}
