package kindtest_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"salmon/nodes/gcp/internal/kindtest"
)

func TestWhatCountsAsUnasked(t *testing.T) {
	const before = `{"etag":"1","labels":{"a":"1","b":"1"},"tier":"small",
		"env":[{"name":"A","value":"1"},{"name":"B","value":"1"}],"ranges":[{"value":"x","expires":"soon"}]}`
	asked := []kindtest.Asked{
		{Path: "labels", Entry: "a"}, {Path: "env", Entry: "A"}, {Path: "ranges.#.value"},
		{Key: "machine-type", Follows: "^edition$"},
	}
	for _, c := range []struct{ old, new, want string }{
		{`"etag":"1"`, `"etag":"2","edition":"plus","machineType":"big","spot":false`, ""},
		{`"a":"1"`, `"a":"2"`, ""},
		{`{"name":"A","value":"1"},{"name":"B","value":"1"}`, `{"name":"B","value":"1"},{"name":"A"}`, ""},
		{`,"b":"1"`, "", `labels.b from "1" to ""`},
		{`"B","value":"1"`, `"B","value":"2"`, `env.[B].value from "1" to "2"`},
		{`"x","expires":"soon"`, `"y"`, `ranges.[0].expires from "soon" to ""`},
		{`"small"`, `"small","public":true`, `public from "" to "true"`},
	} {
		after := kindtest.LeavesOf(strings.Replace(before, c.old, c.new, 1))
		assert.Equal(t, c.want, strings.Join(kindtest.Unasked(kindtest.LeavesOf(before), after, asked), "\n"), c.new)
	}
}

// make test-updates does this for every kind.
func TestAnUpdateOfATopicChangesOnlyItsKey(t *testing.T) {
	kindtest.Conformance{
		Unkeyed: map[string]string{
			"projects/demo-project/topics/events": `{
				"messageStoragePolicy":{"allowedPersistenceRegions":["us-east1"]}}`,
		},
		Recipe: "  - {kind: pubsub-topic, name: events, message-retention-duration: <1d|2d>, labels: {a: <b|c>, d: e}}",
	}.RunEachKey(t)
}
