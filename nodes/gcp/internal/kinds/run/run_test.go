package run_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"salmon/engine"
	"salmon/internal/sandbox"
	"salmon/nodes/gcp/internal/kindtest"
)

func TestConformanceOfServicesAndJobs(t *testing.T) {
	const container = `
    image: example.com/app:<one|two>
    command: <[sh, -c]|[]>
    args: [<"echo a,b", --x|"-1", "", " b ">]
    env-vars: {KEPT: "a,b=c", MODE: <one|two>, GONE: <here|null>, <MOVES: plain|STAYS: plain>}
    secrets: {KEY: "token:<1|latest>", /etc/app/key: token, <OLD: token|OLD: null, MOVES: token>}
    cpu: <1000m|2>
    memory: <1024Mi|2Gi>
    service-account: runner-<one|two>
    cloudsql-instances: <[db, "demo-project:us-east1:far"]|[]>
    network: <default|other>
    subnet: <default|other>
    vpc-egress: <private-ranges-only|all-traffic>
    labels: {team: <a|b>, gone: <here|null>}`
	const tagged = `"run.googleapis.com/network-interfaces":
		"[{\"network\":\"default\",\"subnetwork\":\"default\",\"tags\":[\"web\"]}]"`
	kindtest.Conformance{
		Kinds:   []string{"run-service", "run-job"},
		Prepare: prepare,
		Unkeyed: map[string]string{
			stored: `{"metadata":{"annotations":{"run.googleapis.com/custom-audiences":"[\"a\"]"}},
				"spec":{"template":{"metadata":{"labels":{"release":"blue"},"annotations":{` + tagged + `,
				"run.googleapis.com/sessionAffinity":"true"}}}}}`,
			strings.Replace(stored, "services", "runJobs", 1): `{
				"spec":{"template":{"metadata":{"labels":{"release":"blue"},
"annotations":{` + tagged + `}}}}}`,
		},
		Follows: map[string]string{
			"run-service":         `/nonce$|template\.metadata\.name$`,
			"run-job":             `/nonce$`,
			"run-service.port":    `startupProbe`,
			"run-service.ingress": `ingress-status`,
		},
		Superseded: []engine.ID{"run-service/api/env-vars.STAYS", "run-job/api/env-vars.STAYS"},
		Recipe: `
  - kind: run-service
    name: api` + container + `
    port: <8000|9000>
    concurrency: <10|20>
    timeout: <1m30s|10m>
    min-instances: <1|0>
    max-instances: <5|10>
    cpu-throttling: <false|true>
    ingress: <internal|all>
    allow-unauthenticated: <true|false>
  - kind: run-job
    name: api` + container + `
    tasks: <2|4>
    parallelism: <1|2>
    max-retries: <0|5>
    task-timeout: <1m|1d2h>
`,
		AfterUpdate: func(w *kindtest.World, _ kindtest.Outcome) {
			assert.Equal(w.T, `["-1",""," b "]`, w.MustGet(stored).Get("spec.template.spec.containers.0.args").Raw)
		},
	}.Run(t)
}

const stored = "projects/demo-project/locations/europe-west1/services/api"

func prepare(w *kindtest.World) {
	const secrets = "/secretmanager/v1/projects/demo-project/secrets"
	w.MakeAccounts("runner-one", "runner-two")
	for _, where := range []string{`"name":"db","region":"europe-west1"`, `"name":"far","region":"us-east1"`} {
		w.MustDo("POST", "/sqladmin/sql/v1beta4/projects/demo-project/instances",
			`{`+where+`,"databaseVersion":"POSTGRES_15","settings":{"tier":"db-f1-micro"}}`)
	}
	w.MustDo("POST", secrets+"?secretId=token", `{"replication":{"automatic":{}}}`)
	w.MustDo("POST", secrets+"/token:addVersion", `{"payload":{"data":"YQ=="}}`)
	w.MustDo("POST", secrets+"/token:setIamPolicy",
		`{"policy":{"bindings":[{"role":"roles/secretmanager.secretAccessor",
		"members":["serviceAccount:runner-one@demo-project.iam.gserviceaccount.com",
		"serviceAccount:runner-two@demo-project.iam.gserviceaccount.com"]}]}}`)
	w.MustDo("POST", kindtest.InGlobal+"networks", `{"name":"other","autoCreateSubnetworks":false}`)
	w.MustDo("POST", kindtest.InRegion+"subnetworks",
		`{"name":"other","ipCidrRange":"10.9.0.0/24","network":"`+kindtest.InGlobal+`networks/other"}`)
}

func TestEachUpTriesAFailedDeployOnce(t *testing.T) {
	const recipe, id = "  - {kind: run-service, name: api, image: app, env-vars: {KEY: hunter2}}", "run-service/api"
	w := kindtest.NewWorld(t)
	w.MustAddFault(sandbox.Fault{Match: "(POST|PUT) .*/services", Operation: "crash", Times: 2,
		Message: "It cannot serve traffic with hunter2."})
	for _, action := range []string{"deploy api", "update api"} {
		failed := w.Up(recipe).Is(id, engine.Differs, "deploy-failed")
		assert.Equal(t, []string{action}, failed.Actions())
		assert.Contains(t, failed.Of(id).Plan.Message, "It cannot serve traffic with (hidden)")
	}
	w.Up(recipe).Clean()
}

func TestPlansOfServices(t *testing.T) {
	const (
		base = `[{"metadata":{"name":"api","generation":2,
			"labels":{"cloud.googleapis.com/location":"europe-west1","salmon-stack":"shop"}},
			"spec":{"traffic":[{"latestRevision":true,"percent":100}],"template":{"spec":{
				"containers":[{"image":"app","resources":{"limits":{"cpu":"1000m","memory":"1024Mi"}}}]}}},
			"status":{"observedGeneration":2,"conditions":[{"type":"Ready","status":"True"}]}}]`
		denied  = `"False","message":"Permission denied on secret: x"`
		binding = "  - {kind: iam-binding, role: secretmanager.secretAccessor, member: " +
			"1-compute@developer.gserviceaccount.com}\n"
	)
	for name, c := range map[string]struct {
		before, keys, old, new string
		verdict                engine.Verdict
		reasons, steps, says   string
	}{
		"other spellings": {"", "cpu: 1, memory: 1Gi", "", "", engine.OK, "", "", ""},
		"another's":       {"", "cpu: 2", `"shop"`, `"other"`, engine.Refused, "not-owned cpu-differs", "", ""},
		"not yet seen": {"", "", `"observedGeneration":2`, `"observedGeneration":1`, engine.Settling,
			"in-transition", "", ""},
		"pinned": {"", "cpu: 2", `"latestRevision":true`, `"revisionName":"api-1"`,
			engine.Refused, "traffic-pinned", "", "--to-latest"},
		"a sidecar": {"", "", `"containers":[`, `"containers":[{"image":"proxy"},`, engine.Refused,
			"several-containers", "", ""},
		"one revision": {"", "cpu: 2, labels: {a: b}, env-vars: {KEY: plain}", "", "", engine.Differs,
			"labels-differs env-vars-differs cpu-differs", "update",
			"--flags-file=- --image=app --update-labels=a=b --cpu=2"},
		"a word twice": {"", "args: [-e, a, -e, b]", "", "", engine.Refused, "args-differs", "", "no item twice"},
		"no grant": {"", "cloudsql-instances: []", `"True"`, denied, engine.Differs, "deploy-failed", "update",
			"Permission denied"},
		"a new grant": {binding, "secrets: {KEY: token}", `"True"`, denied,
			engine.Differs, "secrets-differs deploy-failed", "update", "could not yet read"},
	} {
		t.Run(name, func(t *testing.T) {
			replies := kindtest.Replies{"run services list": strings.Replace(base, c.old, c.new, 1)}
			plan := replies.Plan(t, c.before+"  - {kind: run-service, name: api, image: app, "+c.keys+"}",
				engine.Snapshot{})
			kindtest.RequirePlan(t, plan, c.verdict, c.reasons, c.steps, c.says)
		})
	}

	beyondTheFirstPage := kindtest.Replies{
		"run services list":     "[]",
		"run services describe": gjson.Get(strings.Replace(base, "shop", "other", 1), "0").Raw,
	}
	plan := beyondTheFirstPage.Plan(t, "  - {kind: run-service, name: api, image: mine}", engine.Snapshot{})
	kindtest.RequirePlan(t, plan, engine.Refused, "not-owned image-differs", "", "")
}

func TestAServiceNeedsOnlyTheBindingsThatLetItStart(t *testing.T) {
	all := kindtest.Load(t, `
  - {kind: iam-binding, secret: token, role: secretmanager.secretAccessor, member: runner}
  - {kind: iam-binding, secret: other, role: secretmanager.secretAccessor, member: runner}
  - {kind: iam-binding, secret: token, role: secretmanager.secretAccessor, member: someone}
  - {kind: iam-binding, role: cloudsql.client, member: runner}
  - {kind: iam-binding, run-service: api, role: run.invoker, member: runner}
  - {kind: run-service, name: api, image: app, service-account: runner, secrets: {KEY: token}}
`).Graph.Nodes()
	const runner = "/serviceAccount:runner@demo-project.iam.gserviceaccount.com"
	service := all[slices.IndexFunc(all, func(n engine.Node) bool { return n.Meta().ID == "run-service/api" })]
	assert.ElementsMatch(t, []engine.ID{
		"iam-binding/secret/token/roles/secretmanager.secretAccessor" + runner,
		"iam-binding/roles/cloudsql.client" + runner,
	}, service.Meta().Needs)
}

func TestServicesThatDoNotLoad(t *testing.T) {
	for keys, want := range map[string]string{
		"env-vars: {PORT: 1}":                   "sets PORT itself",
		"env-vars: {A: b}, secrets: {A: token}": "under env-vars too",
		"secrets: {A: hunter 2}":                "its version",
		"memory: 512":                           "not a valid memory size",
		"min-instances: 3, max-instances: 2":    "more than max-instances",
		"extra-args: [--source=.]":              "builds nothing",
	} {
		_, err := kindtest.TryLoad("  - {kind: run-service, name: api, image: app, " + keys + "}")
		require.ErrorContains(t, err, want)
		assert.NotContains(t, err.Error(), "hunter")
	}
}
