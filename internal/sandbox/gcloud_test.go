package sandbox_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"salmon/internal/sandbox"
	"salmon/internal/sandbox/sandboxtest"
)

func TestGcloudDrivesCompute(t *testing.T) {
	t.Parallel()
	s := sandboxtest.New(t, sandbox.Options{OperationTime: 100 * time.Millisecond})
	instances := func(args string) sandboxtest.Result {
		return s.TryGcloud(strings.Fields("compute instances " + args + " --project=demo")...)
	}
	s.MustAddFault(sandbox.Fault{Body: `"unlucky"`, Operation: "stockout"})
	created := instances("create a unlucky b --zone=europe-west1-b --machine-type=e2-small")
	assert.Equal(t, 1, created.Exit)
	assert.Contains(t, created.Stderr, "code: ZONE_RESOURCE_POOL_EXHAUSTED")

	assert.Zero(t, instances("stop a --zone=europe-west1-b").Exit)
	assert.Equal(t, "a,TERMINATED\nb,RUNNING\n", instances("list --format=csv[no-heading](name,status)").Stdout)
}

func TestGcloudDrivesServicesAndIAM(t *testing.T) {
	t.Parallel()
	s := sandboxtest.New(t, sandbox.Options{OperationTime: 100 * time.Millisecond})
	s.DisableServices("demo", "iam.googleapis.com")
	s.Gcloud("services", "enable", "iam.googleapis.com", "--project=demo")
	s.Gcloud("iam", "service-accounts", "create", "runner", "--project=demo")
	policy := s.Gcloud("projects", "add-iam-policy-binding", "demo", "--condition=None",
		"--role=roles/viewer", "--member=serviceAccount:"+runnerEmail)
	assert.Contains(t, policy, runnerEmail)
}
