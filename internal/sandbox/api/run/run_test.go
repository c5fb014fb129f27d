package run_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"salmon/internal/sandbox"
	"salmon/internal/sandbox/apitest"
)

func start(t *testing.T) apitest.Client { return apitest.New(t, "/run/", sandbox.Options{}) }

func TestRecordingsReplay(t *testing.T) {
	start(t).Replay(apitest.Recording{Name: "run-service", Ignore: `^(creator|lastModifier)$`})
	// The job is created under one name, and read under another.
	start(t).Replay(apitest.Recording{Name: "run-job", Ignore: `^(creator|lastModifier|name)$`})
}

const (
	services = "https://us-east1-run.googleapis.com/apis/serving.knative.dev/v1/namespaces/demo/services"
	secret   = "/secretmanager/v1/projects/demo/secrets"
	ready    = `status.conditions.#(type=="Ready")`
)

func service(metadata, container string) string {
	return `{"metadata":{"name":"api"` + metadata + `},"spec":{"template":{"spec":{
		"serviceAccountName":"app@other.iam.gserviceaccount.com","containers":[{"image":"hello"` + container + `}]}}}}`
}

func TestOnlyANewTemplateMakesARevision(t *testing.T) {
	c := start(t)
	first := c.MustDo("POST", services, service("", "")).Get("status.latestReadyRevisionName").Str
	assert.Contains(t, first, "api-00001-")
	relabelled := c.MustDo("PUT", services+"/api", service(`,"labels":{"a":"b"}`, ""))
	assert.Equal(t, first, relabelled.Get("status.latestCreatedRevisionName").Str)
	changed := c.MustDo("PUT", services+"/api", service("", `,"args":["-v"]`))
	assert.NotEqual(t, first, changed.Get("status.traffic.0.revisionName").Str)

	_, err := c.Do("PUT", services+"/api", service(`,"resourceVersion":"old"`, ""))
	require.ErrorContains(t, err, "409: Conflict")
	_, err = c.Do("PUT", services+"/api", service("", `,"env":[{"name":"PORT","value":"1"}]`))
	require.ErrorContains(t, err, "reserved env names")
	c.MustDo("DELETE", services+"/api", "")
	assert.Empty(t, c.Resources())
}

func TestAServiceThatCannotReadItsSecretStaysAndIsNotReady(t *testing.T) {
	withSecret := service("", `,"env":[{"name":"KEY","valueFrom":{"secretKeyRef":{"name":"key","key":"latest"}}}]`)
	c := start(t)
	c.MustDo("POST", secret+"?secretId=key", `{"replication":{"automatic":{}}}`)
	assert.Contains(t, c.MustDo("POST", services, withSecret).Get(ready+".message").Str, "Permission denied on secret")

	c.MustDo("POST", secret+"/key:setIamPolicy", `{"policy":{"bindings":[{"role":"roles/secretmanager.secretAccessor",
		"members":["serviceAccount:app@other.iam.gserviceaccount.com"]}]}}`)
	assert.Contains(t, c.MustDo("PUT", services+"/api", withSecret).Get(ready+".message").Str, "was not found")
	c.MustDo("POST", secret+"/key:addVersion", `{"payload":{"data":"YQ=="}}`)
	assert.Equal(t, "True", c.MustDo("PUT", services+"/api", withSecret).Get(ready+".status").Str)
}

func TestAListOfAllRegionsNamesThoseThatAreSilent(t *testing.T) {
	const all = "v1/projects/demo/locations/-/services"
	c := start(t)
	c.MustDo("POST", services, service("", ""))
	assert.Len(t, c.Get(all, "items").Array(), 1)
	assert.True(t, c.Get(all, "metadata").Exists(), "gcloud looks there for the next page")
	c.MustAddFault(sandbox.Fault{Unreachable: []string{"us-east1"}})
	assert.Equal(t, `[["us-east1"]]`, c.Field(all, "[items,unreachable]"))
}
