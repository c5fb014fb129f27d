package gcp_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"salmon/engine"
	"salmon/nodes/gcp/internal/kindtest"
)

func TestWhatIsSwitchedOffIsOKOnlyIfDeclaredSo(t *testing.T) {
	const mark = `"description":"[salmon-stack=shop]"`
	replies := kindtest.Replies{
		"iam service-accounts list": `[{"email":"worker@demo-project.iam.gserviceaccount.com","disabled":true,` +
			mark + `}]`,
		"iam roles list": `[{"name":"projects/demo-project/roles/starter","stage":"DISABLED",` + mark + `}]`,
		"iam workload-identity-pools list": `[{"disabled":true,` + mark + `,
			"name":"projects/demo-project/locations/global/workloadIdentityPools/github"}]`,
		"scheduler jobs list": `[{"name":"projects/demo-project/locations/europe-west1/jobs/nightly","state":"PAUSED",
			"schedule":"0 3 * * *","httpTarget":{"uri":"https://example.com/"},` + mark + `}]`,
	}
	plan := func(keys string) engine.Plan { return replies.Plan(t, "  - {kind: "+keys+"}", engine.Snapshot{}) }
	for node, off := range map[string]string{
		"custom-role, name: starter":                                                    "stage: DISABLED",
		"workload-identity-pool, name: github":                                          "disabled: true",
		"scheduler-job, name: nightly, schedule: 0 3 * * *, uri: 'https://example.com'": "paused: true",
	} {
		kindtest.RequirePlan(t, plan(node), engine.Refused, "switched-off", "", off)
		kindtest.RequirePlan(t, plan(node+", "+off), engine.OK, "", "", "")
	}
	kindtest.RequirePlan(t, plan("service-account, name: worker"), engine.Refused, "switched-off", "",
		"disabled: false")
	kindtest.RequirePlan(t, plan("service-account, name: worker, ignore: [disabled]"), engine.OK, "", "", "")
}

func TestNoPermissionIsAdvisedForWhatIsOnlyObserved(t *testing.T) {
	replies := kindtest.Replies{"sql instances list": `[{"name":"db","state":"RUNNABLE","region":"europe-west1",
		"databaseVersion":"POSTGRES_16","settings":{"tier":"db-f1-micro"}}]`}
	for keys, want := range map[string]string{
		"tier: db-g1-small":                    "tier is db-f1-micro, declared db-g1-small",
		"tier: db-f1-micro, storage-type: HDD": "storage-type is SSD, declared HDD",
	} {
		plan := replies.Plan(t,
			"  - {kind: sql-instance, name: db, database-version: POSTGRES_16, lifecycle: observe, "+keys+"}",
			engine.Snapshot{})
		assert.Equal(t, want, plan.Message)
		assert.Empty(t, plan.Steps)
	}
}

func TestNoKeyTakesAnIPThatTheHoursGiveBack(t *testing.T) {
	const hours = "running-hours: 08:00-18:00 UTC"
	load := func(keys, output string) error {
		_, err := kindtest.TryLoad(`
  - {kind: instance, name: desk, machine-type: e2-small, ` + keys + `}
  - {kind: dns-record, dns-zone: site, name: a.example.com, type: A, rrdatas: ["${{ instance/desk.` + output + ` }}"]}`)
		return err
	}
	assert.ErrorContains(t, load(hours, "ip"), "declare an address node")
	assert.NoError(t, load(hours, "internal-ip"))
	assert.NoError(t, load(hours+", address: desk", "ip"))
	assert.NoError(t, load("", "ip"))
}

func TestWhatNamesSomethingGoneIsNotOK(t *testing.T) {
	replies := kindtest.Replies{"pubsub subscriptions list": `[{"name":"projects/demo-project/subscriptions/work",
		"topic":"projects/demo-project/topics/events","state":"ACTIVE","labels":{"salmon-stack":"shop"},
		"deadLetterPolicy":{"deadLetterTopic":"projects/demo-project/topics/dead"}}]`}
	for topics, verdict := range map[string]engine.Verdict{
		`[{"name":"projects/demo-project/topics/events"}]`:                                              engine.Refused,
		`[{"name":"projects/demo-project/topics/events"},{"name":"projects/demo-project/topics/dead"}]`: engine.OK,
		"ERROR: PERMISSION_DENIED: no":                                                                  engine.OK,
	} {
		replies["pubsub topics list"] = topics
		plan := replies.Plan(t, "  - {kind: pubsub-subscription, name: work, topic: events, dead-letter-topic: dead}",
			engine.Snapshot{})
		assert.Equal(t, verdict, plan.Verdict, plan.Message)
	}
}
