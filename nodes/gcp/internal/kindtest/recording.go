package kindtest

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"salmon/engine"
)

// A Recording holds what real gcloud printed for the nodes of one recipe. The property test makes a cloud of it.
type Recording struct {
	At time.Time
	// Empty holds the answers before any node exists, and Errors the queries that fail then.
	Empty  Answers
	Errors map[string]*engine.Failure
	// Lines are the recipe's nodes, each in all its versions. The first version is the one with all first values.
	Lines [][]*Version
}

// Answers are items, by their query as [PlainQueries] names it, and by their key.
type Answers map[string]map[string]json.RawMessage

// The names of versions. The second and the third take the values after | and ! in a conformance case.
const (
	First   = "first"
	Updated = "mended"
	Refused = "refused"
	Renamed = "renamed"
)

// A Version is one way to declare a node, and what creating it changed in gcloud's answers.
type Version struct {
	ID         engine.ID
	Name, YAML string
	// Create is the first call that made it, and is nil if it could not be made. Delete is the last call of a down.
	Create, Delete *Call `json:",omitempty"`
	// HoldsData says that its delete took delete-data.
	HoldsData bool `json:",omitempty"`
	// Holder is the node that it is in or on. Uses are the others that it names.
	Holder engine.ID   `json:",omitempty"`
	Uses   []engine.ID `json:",omitempty"`
	// Opens are the queries that failed until it existed.
	Opens []string `json:",omitempty"`
	// Makes are the items that came with it, and Adds what it added to others.
	Makes, Adds Answers `json:",omitempty"`
}

// A Call is a command line.
type Call struct {
	Command, Name string
	Flags         []string
}

func CallOf(step engine.Step) *Call {
	return &Call{Command: strings.Join(step.Command, " "), Name: step.Name, Flags: step.Flags}
}

// The files are compressed, since each repeats GCP's catalogues and default network.
const recordingSuffix = ".json.gz"

func recordingPath(name string) string {
	_, thisFile, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(thisFile), "..", "property", "testdata", name+recordingSuffix)
}

func (r Recording) write(t *testing.T) {
	var file bytes.Buffer
	zip := gzip.NewWriter(&file)
	require.NoError(t, json.NewEncoder(zip).Encode(r))
	require.NoError(t, zip.Close())
	require.NoError(t, os.WriteFile(recordingPath(fileName(t)), file.Bytes(), 0o644))
}

// Recordings returns them all, by the names of the tests that wrote them.
func Recordings(t *testing.T) map[string]Recording {
	paths, err := filepath.Glob(recordingPath("*"))
	require.NoError(t, err)
	all := map[string]Recording{}
	for _, path := range paths {
		file, err := os.ReadFile(path)
		require.NoError(t, err)
		zip, err := gzip.NewReader(bytes.NewReader(file))
		require.NoError(t, err, path)
		var r Recording
		require.NoError(t, json.NewDecoder(zip).Decode(&r), path)
		all[strings.TrimSuffix(filepath.Base(path), recordingSuffix)] = r
	}
	return all
}

// PlainQueries returns queries for one location each, which together answer q with all items and all fields.
// So a recording still holds when a kind reads one more field, or a recipe has fewer nodes.
func PlainQueries(q engine.Query) map[string]engine.Query {
	q.Argv = slices.DeleteFunc(slices.Clone(q.Argv), func(word string) bool {
		return slices.ContainsFunc([]string{"--format=", "--limit=", "--page-size=", "--filter=name~"},
			func(narrows string) bool { return strings.HasPrefix(word, narrows) })
	})
	at := slices.IndexFunc(q.Argv, func(word string) bool {
		return strings.HasPrefix(word, "--zones=") || strings.HasPrefix(word, "--regions=")
	})
	name := func(q engine.Query) string { return strings.TrimSpace(strings.Join(q.Argv, " ") + " " + q.Index) }
	if at < 0 {
		return map[string]engine.Query{name(q): q}
	}
	plain := map[string]engine.Query{}
	flag, locations, _ := strings.Cut(q.Argv[at], "=")
	for location := range strings.SplitSeq(locations, ",") {
		q.Argv = slices.Clone(q.Argv)
		q.Argv[at] = flag + "=" + location
		plain[name(q)] = q
	}
	return plain
}
