package lb_test

import (
	"testing"

	"salmon/engine"
	"salmon/nodes/gcp/internal/kindtest"
)

func TestAnExcludedConsumerThatIsStillConnected(t *testing.T) {
	const network = "https://www.googleapis.com/compute/v1/projects/host-project/global/networks/vpc"
	accepts := func(who string) string {
		return `"consumerAcceptLists":[{"projectIdOrNum":"` + who + `","connectionLimit":1}]`
	}
	const manual, still = "connection-preference: ACCEPT_MANUAL", "still-connected"
	for name, c := range map[string]struct {
		keys, live, status string
		verdict            engine.Verdict
		reasons, steps     string
	}{
		"listed":        {manual, accepts("customer"), "ACCEPTED", engine.OK, "", ""},
		"by its number": {manual, accepts("42"), "ACCEPTED", engine.OK, "", ""},
		"by its network": {manual, `"consumerAcceptLists":[{"networkUrl":"` + network + `","connectionLimit":1}]`,
			"ACCEPTED", engine.OK, "", ""},
		"not listed":          {manual, accepts("43"), "ACCEPTED", engine.Refused, still, ""},
		"only pending":        {manual, accepts("stranger"), "PENDING", engine.OK, "", ""},
		"no list is declared": {"", accepts("stranger"), "ACCEPTED", engine.OK, "", ""},
		"rejected": {manual, accepts("customer") + `,"consumerRejectLists":["customer"]`, "ACCEPTED",
			engine.Refused, still, ""},
		"about to be dropped": {"consumer-accept-list: []", accepts("customer"), "ACCEPTED", engine.Differs,
			"consumer-accept-list-differs " + still, "update"},
		"and cut off": {"consumer-accept-list: [], reconcile-connections: true", accepts("customer"), "ACCEPTED",
			engine.Differs, "consumer-accept-list-differs reconcile-connections-differs", "update"},
	} {
		t.Run(name, func(t *testing.T) {
			replies := kindtest.Replies{
				"projects describe": `{"projectId":"customer","projectNumber":"42"}`,
				"compute service-attachments list": `[{"selfLink":"` + kindtest.InRegion + `serviceAttachments/db",
				"description":"[salmon-stack=shop]","targetService":"` + kindtest.InRegion + `forwardingRules/db",
				"natSubnets":["` + kindtest.InRegion + `subnetworks/nat"],"connectionPreference":"ACCEPT_MANUAL",
				"connectedEndpoints":[{"status":"` + c.status + `","consumerNetwork":"` + network + `",
					"endpoint":"projects/customer/regions/europe-west1/forwardingRules/client"}],` + c.live + `}]`,
			}
			plan := replies.Plan(t, "  - {kind: service-attachment, name: db, producer-forwarding-rule: db, "+
				"nat-subnets: [nat], "+c.keys+"}", engine.Snapshot{})
			kindtest.RequirePlan(t, plan, c.verdict, c.reasons, c.steps, "")
		})
	}
}
