package sandbox_test

import (
	"fmt"
	"net/url"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"salmon/internal/sandbox"
)

func (c restClient) addVMs(count int) {
	c.addVPC("10.0.0.0/16")
	for i := range count {
		_, err := c.Do("POST", vmsPath, vmJSON(fmt.Sprintf("vm-%05d", i), inSubnet))
		require.NoError(c.t, err)
	}
}

func (c restClient) pageSizes(target, items string) []int64 {
	var sizes []int64
	for token := ""; len(sizes) == 0 || token != ""; {
		page := c.ok("GET", target+"?pageToken="+token, "")
		sizes, token = append(sizes, page.Get(items+".#").Int()), page.Get("nextPageToken").Str
	}
	return sizes
}

func TestListsComeInPagesOf500(t *testing.T) {
	c := newRESTClient(t, sandbox.Options{})
	assert.False(t, c.ok("GET", vmsPath, "").Get("items").Exists())
	c.addVMs(1000)
	c.ok("POST", inProject+"/zones/us-east1-b/instances", vmJSON("far", `"machineType":"zones/us-east1-b/machineTypes/e2-small"`))
	assert.Equal(t, []int64{500, 500}, c.pageSizes(vmsPath, "items"))
	assert.Equal(t, []int64{500, 500, 1}, c.pageSizes(inProject+"/aggregated/instances", "items.@values.#.instances|@flatten"))

	token := c.field(vmsPath+"?maxResults=2", "nextPageToken")
	c.ok("DELETE", vmsPath+"/vm-00001", "")
	assert.Equal(t, "vm-00002", c.field(vmsPath+"?maxResults=1&pageToken="+token, "items.0.name"))
	c.refused("GET", inProject+"/zones/europe-west1-a/instances", "", 400, "Unknown zone")
}

func TestFilters(t *testing.T) {
	c := newRESTClient(t, sandbox.Options{})
	c.addVM("db", `"labels":{"tier":"data"}`)
	c.addVM("web")
	c.addVM("web-2")
	for filter, want := range map[string]string{
		`name eq web`:      `["web"]`,
		`name eq (db|web)`: `["db","web"]`,
		`(name eq ".*\bweb\b.*")(name ne ".*(2)")`: `["web"]`,
		`labels.tier:*`:                     `["db"]`,
		`(name = "db") OR (name = "web-2")`: `["db","web-2"]`,
		`name != db AND status = RUNNING`:   `["web","web-2"]`,
	} {
		assert.JSONEq(t, want, c.field(vmsPath+"?filter="+url.QueryEscape(filter), "items.#.name"), filter)
	}
	for _, filter := range []string{"name", "(name eq a", `name eq "("`, "name = a OR", ")"} {
		c.refused("GET", vmsPath+"?filter="+url.QueryEscape(filter), "", 400, "Invalid list filter")
	}
}

func TestCatalog(t *testing.T) {
	c := newRESTClient(t, sandbox.Options{})
	assert.Regexp(t, `^\d{12}-compute@`, c.field(inProject, "defaultServiceAccount"))
	assert.Equal(t, googleURL+inRegion, c.field(inZone, "region"))
	assert.Equal(t, "3", c.field(inRegion, "zones.#"))
	assert.Equal(t, "16384", c.field(inZone+"/machineTypes", `items.#(name=="e2-standard-4").memoryMb`))
	assert.JSONEq(t, `["custom-4-8192",4]`, c.field(inZone+"/machineTypes/n1-custom-4-8192", "[name,guestCpus]"))
	assert.Equal(t, "debian-12", c.field("projects/debian-cloud/global/images/family/debian-12", "family"))
	for _, absent := range []string{"e2-huge", "e2-standard-3", "custom-3-4096", "custom-2-1000", "custom-0-1024"} {
		c.refused("GET", inZone+"/machineTypes/"+absent, "", 404, "was not found")
	}
}

func BenchmarkCreate10000Instances(b *testing.B) {
	for b.Loop() {
		newRESTClient(b, sandbox.Options{}).addVMs(10_000)
	}
}

func BenchmarkList10000Instances(b *testing.B) {
	c := newRESTClient(b, sandbox.Options{})
	c.addVMs(10_000)
	for b.Loop() {
		require.Len(b, c.pageSizes(vmsPath, "items"), 20)
	}
}
