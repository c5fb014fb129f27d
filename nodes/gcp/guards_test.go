package gcp_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"salmon/engine"
	"salmon/nodes/gcp"
	"salmon/nodes/gcp/internal/kindtest"
)

const (
	deniedList = "ERROR: PERMISSION_DENIED: The caller does not have permission"
	appEmail   = "the-app@demo-project.iam.gserviceaccount.com"
	ourAccount = `[{"email":"` + appEmail + `","description":"[salmon-stack=shop]"}]`
	ourLabels  = `"labels":{"salmon-stack":"shop"}`
	ourBucket  = `[{"name":"shop-files","location":"EUROPE-WEST1",` + ourLabels + `}]`
	readers    = `{"etag":"a","bindings":[{"role":"roles/storage.objectViewer","members":["group:a@example.com"]}]}`
	readerNode = `  - {kind: iam-binding, bucket: shop-files, role: roles/storage.objectViewer, member: "group:a@example.com"}`
)

func dryEngine(replies kindtest.Replies, may ...string) engine.Engine {
	return engine.Engine{
		Backends: map[string]engine.Backend{"gcloud": replies.OrEmpty()}, DryRun: true,
		Grants: engine.Grants{Permissions: may},
	}
}

// fates gives, by kind, each node's actions or else its verdict.
func fates(results []engine.Result) map[string]string {
	all := map[string]string{}
	for _, r := range results {
		fate := strings.Join(kindtest.ActionsOf(r.Plan.Steps), " ")
		if r.Outcome == engine.Kept {
			fate = "kept"
		} else if fate == "" {
			fate = r.Plan.Verdict.String()
		}
		all[kindtest.KindOf(r.ID)] = fate
	}
	return all
}

func pruned(t *testing.T, e engine.Engine, recipe string) []engine.Result {
	t.Helper()
	loaded := kindtest.Load(t, recipe)
	left, err := gcp.Leftovers(t.Context(), e, loaded.Graph, loaded.Stack, false)
	require.NoError(t, err)
	return e.Down(t.Context(), left)
}

func TestABucketThatStaysKeepsItsReadersAndItsLoadBalancer(t *testing.T) {
	const rest = "\n" + readerNode + `
  - {kind: backend-bucket, name: files, gcs-bucket-name: shop-files}
  - {kind: service-account, name: the-app}`
	replies := kindtest.Replies{
		"storage buckets list": ourBucket, "storage objects list": `[{"name":"a.txt"}]`,
		"storage buckets get-iam-policy": readers, "iam service-accounts list": ourAccount,
		"compute backend-buckets list": `[{"selfLink":"` + kindtest.InGlobal +
			`backendBuckets/files","bucketName":"shop-files","description":"[salmon-stack=shop]"}]`,
	}
	down := func(keys string, may ...string) map[string]string {
		g := kindtest.Load(t, "  - {kind: bucket, name: shop-files"+keys+"}"+rest).Graph
		return fates(dryEngine(replies, may...).Down(t.Context(), g))
	}
	assert.Equal(t, map[string]string{
		"bucket": "refused", "iam-binding": "refused", "backend-bucket": "refused", "service-account": "delete",
	}, down(""))
	assert.Equal(t, map[string]string{
		"bucket": "kept", "iam-binding": "kept", "backend-bucket": "kept", "service-account": "delete",
	}, down(", lifecycle: keep"))
	assert.Equal(t, map[string]string{
		"bucket": "rm", "iam-binding": "differs", "backend-bucket": "delete", "service-account": "delete",
	}, down("", "delete-data"))
}

func TestANetworkThatAnotherUsesKeepsItsFirewallRules(t *testing.T) {
	const recipe = `
  - {kind: network, name: shop}
  - {kind: subnet, name: shop, network: shop, range: 10.0.0.0/24}
  - {kind: firewall-rule, name: web, network: shop, allow: [icmp], source-ranges: [0.0.0.0/0]}`
	captured := kindtest.CapturedReplies(t)
	replies := kindtest.Replies{}
	down := func(lists ...string) map[string]string {
		for _, list := range lists {
			replies[list] = captured[list]
		}
		return fates(dryEngine(replies).Down(t.Context(), kindtest.Load(t, recipe).Graph))
	}
	assert.Equal(t, map[string]string{"network": "delete", "subnet": "delete", "firewall-rule": "delete"},
		down("compute networks list", "compute networks subnets list", "compute firewall-rules list"))
	assert.Equal(t, map[string]string{"network": "refused", "subnet": "refused", "firewall-rule": "refused"},
		down("compute instances list"))
}

func TestAReplacementMakesGrantsAgainOrNamesThemAsLost(t *testing.T) {
	const bucket = "  - {kind: bucket, name: shop-files, location: eu, may: replace}\n"
	e := dryEngine(kindtest.Replies{"storage buckets list": ourBucket, "storage buckets get-iam-policy": readers})
	declared := e.Check(t.Context(), kindtest.Load(t, bucket+readerNode).Graph)
	assert.Equal(t, map[string]string{"bucket": "delete create update", "iam-binding": "add-iam-policy-binding"},
		fates(declared))
	assert.NotContains(t, declared[0].Plan.Message, "a@example.com")
	assert.Contains(t, e.Check(t.Context(), kindtest.Load(t, bucket).Graph)[0].Plan.Message, "a@example.com")
}

func TestAnOutputThatWillChangeIsKnownAfterUp(t *testing.T) {
	const recipe = `
  - {kind: secret, name: token, value: "${{ vars.value }}", labels: {a: b}}
  - {kind: pubsub-topic, name: events, labels: {version: "${{ secret/token.version }}"}}
vars: {value: }`
	e := dryEngine(kindtest.Replies{
		"secrets list":            `[{"name":"projects/123/secrets/token",` + ourLabels + `}]`,
		"secrets versions access": `{"name":"versions/1","payload":{"data":"b2xk"}}`,
	})
	awaits := func(value string) []engine.Output {
		return e.Check(t.Context(), kindtest.Load(t, recipe, "value="+value).Graph)[1].Plan.Awaits
	}
	assert.Empty(t, awaits("old"), "a new label leaves the version as it is")
	assert.Equal(t, []engine.Output{{Node: "secret/token", Name: "version"}}, awaits("new"))
}

func TestAPlanHasTheReplacementThatAnOutputMayCause(t *testing.T) {
	const recipe = `
  - {kind: secret, name: token, value: new}
  - {kind: pubsub-subscription, name: worker, topic: events, message-filter: "${{ secret/token.version }}"}`
	replies := kindtest.Replies{
		"pubsub topics list": `[{"name":"projects/demo-project/topics/events"}]`,
		"pubsub subscriptions list": `[{"name":"projects/demo-project/subscriptions/worker",
			"topic":"projects/demo-project/topics/events","filter":"1",` + ourLabels + `}]`,
	}
	plan := dryEngine(replies, "replace", "delete-data").Check(t.Context(), kindtest.Load(t, recipe).Graph)[1].Plan
	assert.Equal(t, []string{"delete", "create"}, kindtest.ActionsOf(plan.Fallback.Steps))
	assert.Contains(t, plan.Message, "if message-filter then differs, up will delete it")
	plan = dryEngine(replies).Check(t.Context(), kindtest.Load(t, recipe).Graph)[1].Plan
	assert.Empty(t, plan.Fallback.Steps)
	assert.Contains(t, plan.Message, "up may refuse it")
}

func TestUsersAreFoundThroughEveryKeyAndThroughGrants(t *testing.T) {
	const account = "  - {kind: service-account, name: the-app}"
	down := engine.Snapshot{Goal: engine.Down}
	replies := kindtest.Replies{
		"iam service-accounts list": ourAccount,
		"scheduler locations list":  `[{"locationId":"asia-east1"},{"locationId":"me-central2"}]`,
		"scheduler jobs list --project=demo-project --location=asia-east1": `[{
			"name":"projects/demo-project/locations/asia-east1/jobs/call",
			"httpTarget":{"oidcToken":{"serviceAccountEmail":"` + appEmail + `"}}}]`,
		"scheduler jobs list": "ERROR: PERMISSION_DENIED: Permission denied on 'locations/me-central2'",
	}.OrEmpty()
	kindtest.RequirePlan(t, replies.Plan(t, account, down), engine.Refused, "in-use", "", "asia-east1/jobs/call")
	assert.Equal(t, "kept", fates(pruned(t, dryEngine(replies), "  []"))["service-account"])

	replies["scheduler jobs list --project=demo-project --location=asia-east1"] = "[]"
	kindtest.RequirePlan(t, replies.Plan(t, account, down), engine.Differs, "exists", "delete", "")
	replies["run jobs list"] = deniedList
	kindtest.RequirePlan(t, replies.Plan(t, account, down), engine.Refused, "cannot-check", "",
		"run-job|roles/iam.securityReviewer|--may delete-unchecked")
	assert.Equal(t, "kept", fates(pruned(t, dryEngine(replies), "  []"))["service-account"])
	assert.Equal(t, "delete", fates(pruned(t, dryEngine(replies, "delete-unchecked"), "  []"))["service-account"])

	const role = "projects/demo-project/roles/onCall"
	granted := kindtest.Replies{
		"iam roles list":          `[{"name":"` + role + `","description":"[salmon-stack=shop]"}]`,
		"projects get-iam-policy": `{"etag":"a","bindings":[{"role":"` + role + `","members":["group:a@example.com"]}]}`,
	}.OrEmpty()
	kindtest.RequirePlan(t, granted.Plan(t, "  - {kind: custom-role, name: onCall}", down),
		engine.Refused, "in-use", "", "group:a@example.com")
	assert.Equal(t, "kept", fates(pruned(t, dryEngine(granted), "  []"))["custom-role"])
}

func TestAnothersResourceIsOpenedOnlyToTheStacksOwnAccount(t *testing.T) {
	replies := kindtest.Replies{"storage buckets list": strings.Replace(ourBucket, `"shop"`, `"prod"`, 1)}.OrEmpty()
	plan := func(recipe string) engine.Plan { return replies.Plan(t, recipe, engine.Snapshot{}) }
	const add = "add-iam-policy-binding"
	own := "  - {kind: service-account, name: the-app}\n" + strings.Replace(readerNode, "group:a@example.com", "the-app", 1)
	kindtest.RequirePlan(t, plan(readerNode), engine.Refused, "not-owned absent", "", `the stack "prod"`)
	kindtest.RequirePlan(t, plan(strings.Replace(readerNode, "}", ", may: adopt}", 1)), engine.Missing, "absent", add, "")
	kindtest.RequirePlan(t, plan(own), engine.Missing, "absent", add, "")
	replies["storage buckets list"] = deniedList
	kindtest.RequirePlan(t, plan(readerNode), engine.Refused, "not-owned absent", "", "could be another stack's")
}

func TestWhatAStandingAdoptWouldTakeBackIsNotReleased(t *testing.T) {
	g, err := gcp.Release(kindtest.Load(t, "  - {kind: bucket, name: shop-files, may: adopt}").Graph.Nodes())
	require.NoError(t, err)
	plan := dryEngine(kindtest.Replies{"storage buckets list": ourBucket}).Check(t.Context(), g)[0].Plan
	kindtest.RequirePlan(t, plan, engine.Refused, "standing-adopt", "", "may: [adopt]")
}

func TestPruneDoesNotFinishAMoveThatNobodyPermitted(t *testing.T) {
	const moved = "  - {kind: instance, name: train, machine-type: e2-small, zones: [europe-west1-c, europe-west1-d]"
	e := dryEngine(kindtest.Replies{"compute instances list": `[{"selfLink":"` + kindtest.InZone +
		`instances/train","status":"RUNNING","machineType":"e2-small","networkInterfaces":[{}],` + ourLabels + `}]`})
	assert.Equal(t, map[string]string{"instance": "kept"}, fates(pruned(t, e, moved+"}")))
	assert.Equal(t, map[string]string{"instance": "delete"}, fates(pruned(t, e, moved+", may: replace}")))
}

func TestPruneLeavesThePeeringOfANetworkThatAKeptResourceNeeds(t *testing.T) {
	const network, mark = kindtest.InGlobal + "networks/shop", `"description":"[salmon-stack=shop]"`
	replies := kindtest.Replies{"compute networks list": `[{"selfLink":"` + network + `",` + mark +
		`,"peerings":[{"name":"hub","network":"projects/hub/global/networks/hub"}]}]`}
	assert.Equal(t, map[string]string{"network": "delete", "peering": "delete"},
		fates(pruned(t, dryEngine(replies), "  []")))
	replies["compute routers list"] = `[{"selfLink":"` + kindtest.InRegion + `routers/out","network":"` + network +
		`",` + strings.Replace(mark, "[", "[salmon-keep=true] [", 1) + `}]`
	assert.Equal(t, map[string]string{"network": "kept", "peering": "kept", "router": "kept"},
		fates(pruned(t, dryEngine(replies), "  []")))
}

func TestAUserMayNameItsProjectByNumber(t *testing.T) {
	for number, verdict := range map[string]engine.Verdict{"123": engine.Refused, "456": engine.Differs} {
		plan := kindtest.Replies{
			"projects describe":  `{"projectId":"demo-project","projectNumber":"123"}`,
			"pubsub topics list": `[{"name":"projects/demo-project/topics/events",` + ourLabels + `}]`,
			"pubsub subscriptions list": `[{"name":"projects/demo-project/subscriptions/theirs",
				"topic":"projects/` + number + `/topics/events"}]`,
		}.OrEmpty().Plan(t, "  - {kind: pubsub-topic, name: events}", engine.Snapshot{Goal: engine.Down})
		assert.Equal(t, verdict, plan.Verdict, plan.Message)
	}
}

func TestATemplateDoesNotHoldItsAccountInOneDown(t *testing.T) {
	const recipe = `
  - {kind: service-account, name: the-app}
  - {kind: instance-template, name: web, machine-type: e2-small, service-account: the-app}`
	for stack, fate := range map[string]string{"shop": "delete", "other": "refused"} {
		e := dryEngine(kindtest.Replies{"iam service-accounts list": ourAccount,
			"compute instance-templates list": `[{"name":"web-v1","selfLink":"` + kindtest.InGlobal +
				`instanceTemplates/web-v1","description":"[salmon-stack=` + stack + `]","properties":
				{"machineType":"e2-small","networkInterfaces":[{}],"serviceAccounts":[{"email":"` + appEmail + `"}]}}]`})
		assert.Equal(t, fate, fates(e.Down(t.Context(), kindtest.Load(t, recipe).Graph))["service-account"])
	}
}

func TestWhatOnlyWaitsForAnOutputHoldsNoReplacementBack(t *testing.T) {
	const recipe = `
  - {kind: secret, name: token, value: new}
  - {kind: bucket, name: shop-files, location: eu, needs: [pubsub-topic/events]}
  - {kind: pubsub-topic, name: events, labels: {version: "${{ secret/token.version }}"}}
`
	e := dryEngine(kindtest.Replies{
		"storage buckets list": ourBucket, "storage buckets get-iam-policy": readers,
		"pubsub topics list": `[{"name":"projects/demo-project/topics/events",` + ourLabels + `}]`,
	}, "replace")
	assert.Equal(t, "delete create update", fates(e.Check(t.Context(), kindtest.Load(t, recipe+readerNode).Graph))["bucket"])
}

func TestASubscriptionWhoseTopicWasDeletedIsReplaced(t *testing.T) {
	const recipe = `
  - {kind: pubsub-topic, name: events}
  - {kind: pubsub-subscription, name: worker, topic: events, may: [replace, delete-data]}`
	replies := kindtest.Replies{}.OrEmpty()
	create := strings.Join(replies.Plan(t, recipe, engine.Snapshot{}).Steps[0].Flags, " ")
	made := regexp.MustCompile(`salmon-made=(\w+)`).FindStringSubmatch(create)[1]
	for topic, verdict := range map[string]engine.Verdict{"_deleted-topic_": engine.Differs, "Events": engine.Refused} {
		replies["pubsub subscriptions list"] = `[{"name":"projects/demo-project/subscriptions/worker","topic":"` + topic +
			`","labels":{"salmon-stack":"shop","salmon-made":"` + made + `"}}]`
		assert.Equal(t, verdict, replies.Plan(t, recipe, engine.Snapshot{}).Verdict, topic)
	}
}

func TestMoreKeptChildrenThanLabelsAreSaidNotToBeRecorded(t *testing.T) {
	const recipe = `
  - {kind: dns-zone, name: site, dns-name: example.com}
  - {kind: dns-record, dns-zone: site, name: "w${{ index }}.example.com", type: A, rrdatas: 192.0.2.1, lifecycle: keep, count: `
	replies := kindtest.Replies{}.OrEmpty()
	kindtest.RequirePlan(t, replies.Plan(t, recipe+"60}", engine.Snapshot{}), engine.Missing, "absent", "update create", "")
	kindtest.RequirePlan(t, replies.Plan(t, recipe+"61}", engine.Snapshot{}), engine.Missing, "absent not-recorded",
		"create", "cannot be recorded")
}
