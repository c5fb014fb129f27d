package iam_test

import (
	"testing"

	"salmon/engine"
	"salmon/nodes/gcp/internal/kindtest"
)

func TestAPoolStaysWhileItHoldsAnothersProvider(t *testing.T) {
	const path = "projects/123/locations/global/workloadIdentityPools/github"
	down := func(provider string) engine.Plan {
		return kindtest.Replies{
			"iam workload-identity-pools list": `[{"name":"` + path + `","description":"[salmon-stack=shop]"}]`,
			"iam workload-identity-pools providers list": `[{"name":"` + path + `/providers/actions",` +
				provider + `}]`,
		}.Plan(t, "  - {kind: workload-identity-pool, name: github, may: [adopt]}", engine.Snapshot{Goal: engine.Down})
	}
	kindtest.RequirePlan(t, down(`"description":"[salmon-stack=other]"`), engine.Refused, "has-children", "", "actions")
	kindtest.RequirePlan(t, down(`"description":"by hand"`), engine.Refused, "has-children", "", "actions")
	kindtest.RequirePlan(t, down(`"description":"[salmon-stack=shop]"`), engine.Differs, "exists", "delete", "")
	kindtest.RequirePlan(t, down(`"state":"DELETED"`), engine.Differs, "exists", "delete", "")
}
