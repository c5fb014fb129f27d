package gcp_test

import (
	"bytes"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"salmon/engine"
	"salmon/internal/sandbox"
	"salmon/internal/sandbox/sandboxtest"
	"salmon/nodes/gcp/internal/kindtest"
	"salmon/recipes"
	"salmon/report"
)

const newProject = "  - {kind: project, name: demo-project, billing-account: 0X0X0X-0X0X0X-0X0X0X}\n"

// comesUpUnderALag moves the sandbox's clock when a node waits for GCP, so that no lag is sat out, or missed.
// Lists are quicker than the other APIs, or the wait for a list would hide every refusal.
// The first up keeps to a saved plan, which must cover what is tried again.
func comesUpUnderALag(t *testing.T, recipe string) kindtest.Outcome {
	const lag = 4 * time.Minute
	w := kindtest.NewWorld(t, sandbox.Options{Lag: lag, ListLag: lag / 2, APIsOff: true})
	w.Engine.Lag = engine.DefaultLag
	w.Advance(-4 * time.Hour) // so that nothing is ever made in the future
	w.Engine.Observe = func(event engine.Event) {
		switch wait, _ := event.(engine.WaitEvent); {
		case strings.Contains(wait.Why, "not show yet"):
			w.Advance(lag / 2)
		case strings.Contains(wait.Why, "to be known everywhere"):
			t.Logf("%s: %s", wait.Node, wait.Why)
			w.Advance(lag)
		}
	}
	var file bytes.Buffer
	require.NoError(t, report.SavePlan(&file, report.Options{}, slices.Collect(maps.Values(w.Check(recipe).Results))))
	saved, err := report.ParsePlan(file.Bytes())
	require.NoError(t, err)
	w.Engine.Review = saved.Review
	first := w.Up(recipe).Good()
	w.Engine.Review = nil
	assert.True(t, slices.ContainsFunc(first.Calls, func(call engine.StepEvent) bool { return call.Err != nil }),
		"some write was refused at first")
	w.Up(recipe).Good().WroteNothing()
	return first
}

func TestANewProjectComesUpUnderALag(t *testing.T) {
	comesUpUnderALag(t, newProject+`
  - {kind: service, name: iam}
  - {kind: service-account, name: shop-app}
  - {kind: iam-binding, role: viewer, member: shop-app}
`)
}

func eachRecipeOnly(t *testing.T) {
	if os.Getenv("SALMON_EACH_RECIPE") == "" {
		t.Skip("make test-lag runs it")
	}
}

func TestEachReadyRecipeComesUpUnderALag(t *testing.T) {
	eachRecipeOnly(t)
	for _, ready := range recipes.ReadyRecipes() {
		t.Run(ready.Name, func(t *testing.T) {
			recipe := strings.Replace(kindtest.Ready(t, ready.Name), "path: ", "path: "+t.TempDir()+"/", 1)
			comesUpUnderALag(t, recipe+newProject)
		})
	}
}

func TestARepositoryGetsItsAgentUnderALag(t *testing.T) {
	if eachRecipeOnly(t); !sandboxtest.HasBeta() {
		t.Skip("needs gcloud's beta component")
	}
	o := comesUpUnderALag(t, `
  - {kind: service, name: "${{ item }}", for-each: [artifactregistry, cloudkms]}
  - {kind: kms-keyring, name: shop}
  - {kind: kms-key, name: data, keyring: shop}
  - {kind: artifact-repository, name: images, repository-format: docker, kms-key: data}
`)
	assert.Contains(t, o.Actions(), "create-service-agent ")
}

func TestKeysRolesAndAccountsComeUpUnderALag(t *testing.T) {
	if eachRecipeOnly(t); !sandboxtest.HasBeta() {
		t.Skip("needs gcloud's beta component")
	}
	o := comesUpUnderALag(t, newProject+`
  - {kind: service, name: "${{ item }}", for-each: [artifactregistry, cloudkms, cloudscheduler, iam, pubsub,
     secretmanager, sqladmin]}
  - {kind: kms-keyring, name: shop}
  - {kind: kms-key, name: data, keyring: shop}
  - kind: iam-binding
    for-each: [gcp-sa-artifactregistry, gcp-sa-cloud-sql, gcp-sa-pubsub, gs-project-accounts]
    kms-key: data
    role: roles/cloudkms.cryptoKeyEncrypterDecrypter
    member: serviceAccount:service-${{ project-number }}@${{ item }}.iam.gserviceaccount.com
  - {kind: pubsub-topic, name: events, topic-encryption-key: data}
  - {kind: artifact-repository, name: images, repository-format: docker, kms-key: data}
  - {kind: sql-instance, name: db, database-version: POSTGRES_16, edition: enterprise, tier: db-f1-micro,
     disk-encryption-key: data}
  - {kind: service-account, name: shop-app}
  - {kind: sql-user, name: shop-app@demo-project.iam.gserviceaccount.com, instance: db, type: CLOUD_IAM_SERVICE_ACCOUNT}
  - {kind: scheduler-job, name: nightly, schedule: 0 3 * * *, uri: "https://example.com/",
     oidc-service-account-email: shop-app}
  - {kind: custom-role, name: starter, permissions: [compute.instances.start]}
  - {kind: iam-binding, role: starter, member: shop-app}
`)
	assert.Contains(t, o.Actions(), "create-service-agent ")
}
