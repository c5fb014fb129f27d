package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestDifferencesAreAllButMarksZeroValuesAndWhatIsUnmade(t *testing.T) {
	s := &state{exceptions: exceptions{Unmade: []string{"a.unmade"}}}
	assert.Equal(t, []string{
		"a.missing was not imported",
		`a.changed.disk.0.size is 10, and the configuration has 20`,
		`a.changed.effective_labels.team is null, and the configuration has "web"`,
		`a.replaced.disk.0.type is "ssd", and the configuration has "hdd", which replaces it`,
	}, s.differences([]byte(`{"resource_changes":[
		{"address":"a.unmade","change":{}},
		{"address":"a.missing","change":{}},
		{"address":"a.same","change":{"importing":{},
			"before":{"spot":null,"effective_labels":{"salmon-stack":"judge"},"deletion_protection":true},
			"after":{"spot":false,"effective_labels":{},"deletion_protection":false}}},
		{"address":"a.changed","change":{"importing":{},
			"before":{"disk":[{"size":10}]},"after":{"disk":[{"size":20}],"effective_labels":{"team":"web"}}}},
		{"address":"a.replaced","change":{"importing":{},"replace_paths":[["disk",0,"type"]],
			"before":{"disk":[{"type":"ssd"}]},"after":{"disk":[{"type":"hdd"}]}}}]}`)))
}

func TestOnlyWhatRemainsMayOutlastADestroy(t *testing.T) {
	s := &state{exceptions: exceptions{Remains: []string{"projects/*/roles/lister"}}}
	assert.Equal(t, []string{"projects/p/roles/other"},
		s.unexpected([]string{"projects/p/roles/lister", "projects/p/roles/other"}))
}
