package compute_test

import (
	"fmt"
	"net/url"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"salmon/internal/sandbox"
	"salmon/internal/sandbox/apitest"
)

func addVMs(c apitest.Client, count int) {
	c.AddVPC("10.0.0.0/16")
	for i := range count {
		_, err := c.Do("POST", apitest.VMs, apitest.VMJSON(fmt.Sprintf("vm-%05d", i), apitest.InSubnet))
		require.NoError(c.T, err)
	}
}

func pageSizes(c apitest.Client, target, items string) []int64 {
	var sizes []int64
	for token := ""; len(sizes) == 0 || token != ""; {
		page := c.OK("GET", target+"?pageToken="+token, "")
		sizes, token = append(sizes, page.Get(items+".#").Int()), page.Get("nextPageToken").Str
	}
	return sizes
}

func TestListsComeInPagesOf500(t *testing.T) {
	c := apitest.New(t, apitest.Compute, sandbox.Options{})
	assert.False(t, c.OK("GET", apitest.VMs, "").Get("items").Exists())
	addVMs(c, 1000)
	c.OK("POST", apitest.Project+"/zones/us-east1-b/instances",
		apitest.VMJSON("far", `"machineType":"zones/us-east1-b/machineTypes/e2-small"`))
	assert.Equal(t, []int64{500, 500}, pageSizes(c, apitest.VMs, "items"))
	assert.Equal(t, []int64{500, 500, 1},
		pageSizes(c, apitest.Project+"/aggregated/instances", "items.@values.#.instances|@flatten"))

	token := c.Field(apitest.VMs+"?maxResults=2", "nextPageToken")
	c.OK("DELETE", apitest.VMs+"/vm-00001", "")
	assert.Equal(t, "vm-00002", c.Field(apitest.VMs+"?maxResults=1&pageToken="+token, "items.0.name"))
	c.Refused("GET", apitest.Project+"/zones/europe-west1-a/instances", "", 400, "Unknown zone")
}

func TestFilters(t *testing.T) {
	c := apitest.New(t, apitest.Compute, sandbox.Options{})
	c.AddVM("db", `"labels":{"tier":"data"}`)
	c.AddVM("web")
	c.AddVM("web-2")
	for filter, want := range map[string]string{
		`name eq web`:      `["web"]`,
		`name eq (db|web)`: `["db","web"]`,
		`(name eq ".*\bweb\b.*")(name ne ".*(2)")`: `["web"]`,
		`labels.tier:*`:                     `["db"]`,
		`(name = "db") OR (name = "web-2")`: `["db","web-2"]`,
		`name != db AND status = RUNNING`:   `["web","web-2"]`,
	} {
		assert.JSONEq(t, want, c.Field(apitest.VMs+"?filter="+url.QueryEscape(filter), "items.#.name"), filter)
	}
	for _, filter := range []string{"name", "(name eq a", `name eq "("`, "name = a OR", ")"} {
		c.Refused("GET", apitest.VMs+"?filter="+url.QueryEscape(filter), "", 400, "Invalid list filter")
	}
}

func TestCatalog(t *testing.T) {
	c := apitest.New(t, apitest.Compute, sandbox.Options{})
	assert.Regexp(t, `^\d{12}-compute@`, c.Field(apitest.Project, "defaultServiceAccount"))
	assert.Equal(t, apitest.ComputeURL+apitest.Region, c.Field(apitest.Zone, "region"))
	assert.Equal(t, "3", c.Field(apitest.Region, "zones.#"))
	assert.Equal(t, "16384", c.Field(apitest.Zone+"/machineTypes", `items.#(name=="e2-standard-4").memoryMb`))
	assert.JSONEq(t, `["custom-4-8192",4]`, c.Field(apitest.Zone+"/machineTypes/n1-custom-4-8192", "[name,guestCpus]"))
	assert.Equal(t, "debian-12", c.Field("projects/debian-cloud/global/images/family/debian-12", "family"))
	for _, absent := range []string{"e2-huge", "e2-standard-3", "custom-3-4096", "custom-2-1000", "custom-0-1024"} {
		c.Refused("GET", apitest.Zone+"/machineTypes/"+absent, "", 404, "was not found")
	}
}

func BenchmarkCreate10000Instances(b *testing.B) {
	for b.Loop() {
		addVMs(apitest.New(b, apitest.Compute, sandbox.Options{}), 10_000)
	}
}

func BenchmarkList10000Instances(b *testing.B) {
	c := apitest.New(b, apitest.Compute, sandbox.Options{})
	addVMs(c, 10_000)
	for b.Loop() {
		require.Len(b, pageSizes(c, apitest.VMs, "items"), 20)
	}
}
