package regular_test

import (
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"salmon/internal/discovery"
	"salmon/internal/sandbox"
	"salmon/internal/sandbox/apitest"
	"salmon/internal/sandbox/regular"
)

// The API is made up, so that one small resource can use every word.
const overlay = `
package: google.toys.v1
enum-numbers: {color: {RED: 1, BLUE: 7}}
resources:
  projects.locations.kites:
    id: "[a-z]+"
    missing: No {id} in {location}.
    defaults: {state: READY, home: "{project}/{location}", line: {maxLength: 30, unwindTime: 0.1s}}
    defaults-if-set: {spareLine.maxLength: 5}
    required: [color]
    fixed: [line.material]
    ranges: {line.maxLength: {min: 1, max: 100}, line.unwindTime: {max: 1m}, line.material: {max: 5}}
    busy: {create: CREATING, delete: DELETING}
    verbs: {paint: {color: "{request}"}}
    optional-mask: true
    update-creates: true
    reuse-after: 1h
`

func parse(t *testing.T, text string) (*regular.Overlay, error) {
	file, err := os.Open("testdata/toys.v1.json")
	require.NoError(t, err)
	defer file.Close()
	document, err := discovery.Parse(file)
	require.NoError(t, err)
	return regular.Parse([]byte(text), document)
}

func start(t *testing.T, options sandbox.Options) apitest.Client {
	parsed, err := parse(t, overlay)
	require.NoError(t, err)
	c := apitest.New(t, "/toys/v1/projects/demo/locations/us-east1/", options)
	defer c.Lock()()
	regular.Serve(c.Server.Server, []*regular.Overlay{parsed}, c.ServePolicies)
	return c
}

func TestWhatTheSchemaOrTheOverlayForbidsIsRefused(t *testing.T) {
	c := start(t, sandbox.Options{})
	for body, want := range map[string]string{
		`{"colour":"RED"}`:                             `Unknown name "colour"`,
		`{"tails":[{"length":1}]}`:                     `Unknown name "length" at 'tails'`,
		`{"color":"GREEN"}`:                            "one of COLOR_UNSPECIFIED, RED, BLUE",
		`{"color":2}`:                                  "Invalid value at 'color'",
		`{"line":[]}`:                                  "Invalid value at 'line'",
		`{"line":{"maxLength":1.5}}`:                   "Invalid value at 'line.max_length'",
		`{"line":{"braided":"yes"}}`:                   "Invalid value at 'line.braided'",
		`{"line":{"unwindTime":"1m"}}`:                 "Invalid value at 'line.unwind_time'",
		`{"labels":{"a":1}}`:                           "Invalid value at 'labels.a'",
		`[]`:                                           "Invalid value",
		`{"color"`:                                     "Invalid JSON",
		`{"color":"COLOR_UNSPECIFIED"}`:                "Kite.color is required",
		`{"color":"RED","labels":{"A":""}}`:            "Label key",
		`{"color":"RED","line":{"maxLength":101}}`:     "between 1 and 100",
		`{"color":"RED","line":{"unwindTime":"61s"}}`:  "out of bounds",
		`{"color":"RED","line":{"material":"cotton"}}`: "length of line.material",
	} {
		c.Refused("POST", "kites?kiteId=box", body, 400, want)
	}
	c.Refused("POST", "kites?kiteId=box2", `{"color":"RED"}`, 400, "ID")
	c.Refused("GET", "kites/box", "", 404, "No box in us-east1.")
	assert.Empty(t, c.Resources())

	c.OK("POST", "kites?kiteId=box", `{"color":"RED","line":{"material":"silk"}}`)
	before := c.Field("kites/box", "@this")
	c.Refused("POST", "kites?kiteId=box", `{"color":"RED"}`, 409, "already exists")
	c.Refused("POST", "kites/box:fly", "", 400, "does not imitate")
	for mask, want := range map[string]string{
		"colour": "not a field", "line.length": "not a field", "tails.knots": "not a field", "labels.": "not a field",
		"line.material": "cannot be updated", "line": "cannot be updated", "color": "required",
	} {
		c.Refused("PATCH", "kites/box?updateMask="+mask, `{}`, 400, want)
	}
	assert.Equal(t, before, c.Field("kites/box", "@this"))
}

func TestAResourceIsStoredAsGCPSpellsIt(t *testing.T) {
	c := start(t, sandbox.Options{})
	c.OK("POST", "kites?requestId=x&kiteId=box", `{"color":7,"state":"DELETING","labels":{"empty":""},"tails":[],
		"spare_line":{"knots":3,"braided":false,"unwindTime":"2.50s","material":null}}`)
	assert.JSONEq(t, `["READY","demo/us-east1","BLUE",{"empty":""},{"maxLength":30,"unwindTime":"0.100s"},
		{"knots":"3","maxLength":5,"unwindTime":"2.500s"}]`,
		c.Field("kites/box", "[state,home,color,labels,line,spareLine,tails]"))
	assert.Equal(t, "[2,7]", c.Field("kites?$alt=json%3Benum-encoding=int", "kites.0.[state,color]"))
	assert.Equal(t, "RED", c.OK("POST", "kites/box:paint", `{"color":"RED"}`).Get("color").Str)
}

func TestAnUpdateChangesOnlyWhatItsMaskNames(t *testing.T) {
	c := start(t, sandbox.Options{})
	patch := func(mask, body string) gjson.Result { return c.OK("PATCH", "kites/box?updateMask="+mask, body) }
	created := patch("", `{"color":"RED","labels":{"a":"b"},"line":{"maxLength":50,"unwindTime":"3s"}}`)

	got := patch("line.max_length,labels.my_key,state,spareLine.knots", `{"color":"BLUE","labels":{"my_key":"c"}}`)
	assert.JSONEq(t, `["RED","READY",{"a":"b","my_key":"c"},{"maxLength":30,"unwindTime":"3s"}]`,
		got.Get("[color,state,labels,line,spareLine]").Raw)
	assert.JSONEq(t, `{"d":"e"}`, patch("labels", `{"labels":{"d":"e"}}`).Get("labels").Raw)

	got = patch("", `{"color":"BLUE"}`)
	assert.Equal(t, `["BLUE"]`, got.Get("[color,labels]").Raw)
	assert.Equal(t, created.Get("createTime").Str, got.Get("createTime").Str)
}

func TestAResourceIsBusyUntilItsOperationEnds(t *testing.T) {
	c := start(t, sandbox.Options{OperationTime: time.Minute})
	end := func(operation gjson.Result) gjson.Result {
		c.Advance(time.Minute)
		return c.OK("GET", "/toys/v1/"+operation.Get("name").Str, "")
	}
	fail := sandbox.Fault{Operation: "quota", Times: 1}

	c.MustAddFault(fail)
	assert.True(t, end(c.OK("POST", "kites?kiteId=box", `{"color":"RED"}`)).Get("error").Exists())
	assert.Empty(t, c.Resources())

	creating := c.OK("POST", "kites?kiteId=box", `{"color":"RED"}`)
	assert.Equal(t, "CREATING", c.Field("kites/box", "state"))
	c.Refused("DELETE", "kites/box", "", 409, "unable to queue")
	assert.Equal(t, `["type.googleapis.com/google.toys.v1.Kite","READY"]`,
		end(creating).Get(`response.[\@type,state]`).Raw)

	c.MustAddFault(fail)
	deleting := c.OK("DELETE", "kites/box", "")
	assert.Equal(t, "DELETING", c.Field("kites/box", "state"))
	end(deleting)
	assert.Equal(t, "READY", c.Field("kites/box", "state"))

	end(c.OK("DELETE", "kites/box", ""))
	c.Refused("POST", "kites?kiteId=box", `{"color":"RED"}`, 400, "existed too recently")
	c.Advance(time.Hour)
	c.OK("POST", "kites?kiteId=box", `{"color":"RED"}`)
}

func TestAnOverlayJoinsTheSandboxsControls(t *testing.T) {
	const all = "/toys/v1/projects/demo/locations/-/kites"
	c := start(t, sandbox.Options{})
	require.NoError(t, c.LoadJSON([]byte(`[{"name":"projects/demo/locations/us-east1/kites/a","future":1},
		{"name":"projects/demo/locations/us-west1/kites/b"}]`)))
	require.NoError(t, c.Patch("projects/demo/locations/us-east1/kites/a", `{"state":"DELETING"}`))
	assert.Equal(t, `[1,"DELETING"]`, c.Field("kites/a", "[future,state]"))

	next := c.Field(all+"?pageSize=1", "nextPageToken")
	assert.Contains(t, c.Field(all+"?pageToken="+next, "kites.0.name"), "kites/b")
	c.MustAddFault(sandbox.Fault{Unreachable: []string{"us-west1"}})
	assert.Equal(t, `[1,["projects/demo/locations/us-west1"]]`, c.Field(all, "[kites.#,unreachable]"))

	assert.Contains(t, c.Env(t.TempDir(), nil), "CLOUDSDK_API_ENDPOINT_OVERRIDES_TOYS="+c.URL()+"/toys/")
	start(t, sandbox.Options{APIsOff: true}).Refused("GET", "kites", "", 403, "Toys API has not been used")
}

func TestAMistakeInAnOverlayIsNamed(t *testing.T) {
	for rules, want := range map[string]string{
		"default: {}":                          "field default not found",
		"id: '('":                              "missing closing )",
		"defaults: {line: {length: 1}}":        "kites: defaults: Kite has no field line.length",
		"defaults: {state: RUNNING}":           "Invalid value at 'state'",
		"defaults: {tails.knots: 1}":           "inside a list",
		"fixed: [colour]":                      "fixed: Kite has no field colour",
		"ranges: {line.unwindTime: {max: 1d}}": "ranges: time: unknown unit",
		"busy: {update: CREATING}":             "there is no method update",
		"verbs: {paint: {colour: RED}}":        "verbs: Kite has no field colour",
		"except: [create]":                     "delete: it returns an operation, so the overlay needs package",
	} {
		_, err := parse(t, "resources: {projects.locations.kites: {"+rules+"}}")
		assert.ErrorContains(t, err, want)
	}
	_, err := parse(t, "resources: {projects.locations.balls: {}}")
	assert.ErrorContains(t, err, "run make discovery")
}
