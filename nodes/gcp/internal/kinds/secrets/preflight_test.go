package secrets_test

import (
	"testing"

	"salmon/engine"
	"salmon/nodes/gcp/internal/kindtest"
)

func TestASecretIsNotReplacedByOneThatCannotBeCreated(t *testing.T) {
	replies := kindtest.Replies{
		"secrets list":           `[{"name":"projects/123/secrets/token","labels":{"salmon-stack":"shop"}}]`,
		"secrets locations list": `[{"locationId":"europe-west1"}]`,
		"kms keys describe":      "ERROR: (gcloud.kms.keys.describe) NOT_FOUND: CryptoKey one not found.",
	}.OrEmpty()
	plan := func(keys string) engine.Plan {
		return replies.Plan(t, "  - {kind: secret, name: token, may: [replace, delete-data], "+keys+"}",
			engine.Snapshot{})
	}
	const moved, sealed = "replication-policy-differs locations-differs", "kms-key-name: " + kindtest.SomeKMSKey + "one"
	kindtest.RequirePlan(t, plan("locations: europe-west11"), engine.Refused, moved+" not-found", "", `"europe-west1"`)
	kindtest.RequirePlan(t, plan("locations: europe-west1"), engine.Differs, moved, "delete create", "")
	kindtest.RequirePlan(t, plan(sealed), engine.Differs, "kms-key-name-differs", "update", "--set-kms-key")

	replies["secrets list"] = kindtest.Patched(t, replies["secrets list"], "projects/123/secrets/token",
		`{"replication":{"userManaged":{"replicas":[{"location":"us-east1"}]}}}`)
	kindtest.RequirePlan(t, plan(sealed), engine.Refused, "kms-key-name-differs not-found", "", "does not exist")

	replies["kms keys describe"] = "ERROR: PERMISSION_DENIED: The caller does not have permission"
	kindtest.RequirePlan(t, plan(sealed), engine.Differs, "kms-key-name-differs", "delete create", "")
}
