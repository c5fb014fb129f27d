// Package apicheck checks that the public packages still export all that they have promised.
package apicheck

import (
	"flag"
	"fmt"
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	// Between them these import every public package, so a change to any makes the test run again.
	_ "salmon/recipes"
	_ "salmon/report"
)

var promise = flag.Bool("promise", false, "add what is exported today to testdata/api.txt")

func TestWhatWasExportedStays(t *testing.T) {
	const path = "testdata/api.txt"
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	exported := exportedAPI(t)
	promised := strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' || r == '\r' })
	if *promise {
		promised = slices.Compact(slices.Sorted(slices.Values(slices.Concat(promised, exported))))
		require.NoError(t, os.WriteFile(path, []byte(strings.Join(promised, "\n")+"\n"), 0o644))
	}
	require.NotEmpty(t, promised)
	for _, line := range promised {
		if !slices.Contains(exported, line) {
			t.Errorf("gone or changed: %s", line)
		}
	}
}

// exportedAPI gives a line for each thing that a user's code can rely on.
func exportedAPI(t *testing.T) (lines []string) {
	// Built as this test was, the packages are in the cache. Otherwise all of them are compiled once more.
	build, _ := debug.ReadBuildInfo()
	race := slices.Contains(build.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
	listed, err := exec.CommandContext(t.Context(), "go", "list", "-export", "-deps", fmt.Sprint("-race=", race),
		"-f", "{{.ImportPath}}={{.Export}}", "salmon/recipes", "salmon/report").Output()
	require.NoError(t, err)
	archives := map[string]string{}
	for line := range strings.Lines(string(listed)) {
		path, archive, _ := strings.Cut(strings.TrimSpace(line), "=")
		archives[path] = archive
	}
	open := func(path string) (io.ReadCloser, error) { return os.Open(archives[path]) }
	packages := importer.ForCompiler(token.NewFileSet(), "gc", open)
	for path := range archives {
		if !strings.HasPrefix(path, "salmon/") || strings.Contains(path, "/internal/") {
			continue
		}
		pkg, err := packages.Import(path)
		require.NoError(t, err)
		for _, name := range pkg.Scope().Names() {
			for _, fact := range describe(pkg.Scope().Lookup(name)) {
				lines = append(lines, path+"."+name+fact)
			}
		}
	}
	return lines
}

func describe(object types.Object) []string {
	if !object.Exported() {
		return nil
	}
	switch object := object.(type) {
	case *types.Const:
		return []string{fmt.Sprintf(" const %s = %s", spell(object.Type()), object.Val().ExactString())}
	case *types.TypeName:
		return describeType(object.Type())
	}
	return []string{" " + spell(object.Type())}
}

func describeType(t types.Type) (facts []string) {
	switch underlying := t.Underlying().(type) {
	case *types.Struct:
		facts = append(facts, " struct")
		for field := range underlying.Fields() {
			if field.Exported() {
				facts = append(facts, "."+field.Name()+" field "+spell(field.Type()))
			}
		}
	case *types.Interface: // one more method would break those who implement it
		facts = append(facts, fmt.Sprintf(" interface of %d methods", underlying.NumMethods()))
	default:
		facts = append(facts, " type "+spell(underlying))
	}
	if types.Comparable(t) {
		facts = append(facts, " comparable")
	}
	for receiver, set := range map[string]types.Type{"value": t, "pointer": types.NewPointer(t)} {
		for method := range types.NewMethodSet(set).Methods() {
			if method.Obj().Exported() {
				facts = append(facts,
					fmt.Sprintf(".%s %s method %s", method.Obj().Name(), receiver, spell(method.Type())))
			}
		}
	}
	return facts
}

// spell leaves out the names of a function's parameters and results, which no caller sees.
func spell(t types.Type) string {
	if signature, ok := t.(*types.Signature); ok {
		t = types.NewSignatureType(nil, nil, nil,
			unnamed(signature.Params()), unnamed(signature.Results()), signature.Variadic())
	}
	return types.TypeString(t, (*types.Package).Name)
}

func unnamed(tuple *types.Tuple) *types.Tuple {
	var all []*types.Var
	for v := range tuple.Variables() {
		all = append(all, types.NewParam(token.NoPos, nil, "", v.Type()))
	}
	return types.NewTuple(all...)
}
