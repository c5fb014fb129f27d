package kindtest

import (
	"encoding/json"
	"strings"
	"testing"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
)

// Patched returns a list with a JSON merge patch applied to the item of that name, which must be there.
func Patched(t testing.TB, list, name, patch string) string {
	t.Helper()
	var items []string
	found := false
	for _, item := range gjson.Parse(list).Array() {
		if item.Get("name").Str == name || strings.HasSuffix(item.Get("selfLink").Str, "/"+name) {
			merged, err := jsonpatch.MergePatch([]byte(item.Raw), []byte(patch))
			require.NoError(t, err, patch)
			item.Raw, found = string(merged), true
		}
		items = append(items, item.Raw)
	}
	require.True(t, found, "the list has no %s", name)
	return "[" + strings.Join(items, ",") + "]"
}

// Edits are new values in a JSON list, by paths such as "0.nodePools.1.status". Nil removes a key.
type Edits = map[string]any

func Edited(t *testing.T, list string, changes Edits) string {
	t.Helper()
	var root any
	require.NoError(t, json.Unmarshal([]byte(list), &root))
	for path, value := range changes {
		at, keys := root, strings.Split(path, ".")
		for _, key := range keys[:len(keys)-1] {
			if items, isList := at.([]any); isList {
				at = items[key[0]-'0']
			} else {
				at = at.(map[string]any)[key]
			}
		}
		require.IsType(t, map[string]any{}, at, path)
		object, key := at.(map[string]any), keys[len(keys)-1]
		if object[key] = value; value == nil {
			delete(object, key)
		}
	}
	text, err := json.Marshal(root)
	require.NoError(t, err)
	return string(text)
}
