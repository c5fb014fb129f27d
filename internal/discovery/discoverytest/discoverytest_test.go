package discoverytest_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"salmon/internal/discovery/discoverytest"
)

func TestACollectionLeadsToItsSchema(t *testing.T) {
	for collection, want := range map[string]string{
		"compute/instances": "Instance", "compute/firewalls": "Firewall", "container/nodePools": "NodePool",
		"tpu/nodes": "Node", "sqladmin/instances": "DatabaseInstance", "sqladmin/users": "User",
		"run/services": "Service", "run/jobs": "Job", "storage/buckets": "Bucket", "secretmanager/secrets": "Secret",
		"artifactregistry/repositories": "Repository", "pubsub/topics": "Topic", "cloudscheduler/jobs": "Job",
		"pubsub/subscriptions": "Subscription", "cloudkms/cryptoKeys": "CryptoKey", "iam/roles": "Role",
		"iam/serviceAccounts": "ServiceAccount", "iam/providers": "WorkloadIdentityPoolProvider",
		"dns/managedZones": "ManagedZone", "dns/rrsets": "ResourceRecordSet",
		"cloudresourcemanager/projects": "Project",
		"serviceusage/services":         "GoogleApiServiceusageV1Service", "servicenetworking/connections": "Connection",
	} {
		api, word, _ := strings.Cut(collection, "/")
		schema, err := discoverytest.Resource(api+".googleapis.com", word)
		require.NoError(t, err)
		assert.Equal(t, want, schema.Name, collection)
	}
	_, err := discoverytest.Resource("pubsub.googleapis.com", "queues")
	assert.ErrorContains(t, err, "make discovery")
}

func TestAPathLeadsToItsType(t *testing.T) {
	instance, err := discoverytest.BetaResource("compute.googleapis.com", "instances")
	require.NoError(t, err)
	for _, path := range []string{"disks.mode", "disks.0.mode", "disks.#.mode"} {
		mode, err := instance.At(path)
		require.NoError(t, err)
		assert.Equal(t, []string{"READ_ONLY", "READ_WRITE"}, mode.Enum)
	}
	label, err := instance.At("labels.team")
	require.NoError(t, err)
	assert.Equal(t, "string", label.Type)
	assert.True(t, instance.Fields["labels"].IsMap())
	assert.True(t, instance.Fields["disks"].IsList())
	assert.True(t, instance.Fields["status"].ReadOnly)
	_, err = instance.At("scheduling.preemptable")
	assert.ErrorContains(t, err, `"preemptable" is unknown`)
}
