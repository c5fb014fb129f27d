package gcp_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"salmon/engine"
	"salmon/internal/sandbox"
)

func TestConformanceOfPlumbing(t *testing.T) {
	conformance{
		kinds: []string{"service", "service-account", "iam-binding", "router", "nat", "forwarding-rule", "disk"},
		prepare: func(w *world) {
			w.DisableServices("demo-project", "tpu.googleapis.com")
			w.MustDo("POST", inRegion+"addresses", `{"name":"way-out"}`)
			w.MustDo("POST", inRegion+"addresses", `{"name":"db","addressType":"INTERNAL","subnetwork":"`+inRegion+`subnetworks/default"}`)
		},
		untried: []string{"nat.router", "iam-binding.role", "iam-binding.member"}, // they are identities
		recipe: `
  - {kind: service, name: tpu}
  - {kind: service-account, name: the-app, display-name: <One|Two>, description: <one|two>}
  - {kind: iam-binding, role: roles/viewer, member: the-app}
  - {kind: router, name: shop, network: <default!other>}
  - {kind: nat, name: shop, router: shop, nat-external-ip-pool: <[]|[way-out]>, subnets: <[default]|[]>}
  - kind: forwarding-rule
    name: db
    network: <default!other>
    address: <db!10.0.0.1>
    target-service-attachment: projects/producer/regions/europe-west1/serviceAttachments/<db!other>
    description: <one!two>
    allow-psc-global-access: <false|true>
    labels: <{a: b}|{a: null, c: d}>
  - {kind: disk, name: data, size: <10|20>, type: <pd-ssd!pd-standard>, labels: <{a: b}|{a: c}>, image-family: debian-12, image-project: debian-cloud}
`,
	}.run(t)
}

func TestConformanceOfSharedVPC(t *testing.T) {
	conformance{
		kinds:       []string{"shared-vpc-host", "shared-vpc-project"},
		notImported: []engine.ID{"shared-vpc-project/tenant"},
		recipe: `
  - {kind: shared-vpc-host, name: demo-project, lifecycle: manage}
  - {kind: shared-vpc-project, name: tenant, host-project: <demo-project!other-host>, lifecycle: manage}
  - {kind: instance, name: vm, project: tenant, machine-type: e2-small, subnet: ` + inRegion + `subnetworks/default}
`,
		afterUp: func(w *world, o outcome) {
			assert.Equal(w.t, "[POST /compute/v1/projects/demo-project/enableXpnHost POST /compute/v1/projects/demo-project/enableXpnResource "+
				"POST /compute/v1/projects/tenant/zones/europe-west1-b/instances]", fmt.Sprint(o.writes))
			assert.Contains(w.t, w.MustGet("projects/tenant/zones/europe-west1-b/instances/vm").Get("networkInterfaces.0.subnetwork").Str, inRegion)
		},
	}.run(t)
}

func TestPrivateService(t *testing.T) {
	w := newWorld(t)
	recipe := ready(t, "private-service")
	w.DisableServices("demo-project", "compute.googleapis.com", "iam.googleapis.com")
	w.SetServiceLag(sandbox.Lag{Requests: 2})
	w.SetAccountLag(sandbox.Lag{Requests: 1})

	w.unchanging(func() {
		o := w.check(recipe).all(engine.Missing)
		assert.Contains(t, o.of("instance/shop").Plan.Diffs, engine.Diff{Key: "metadata.service-ip", Live: "(none)", Declared: "(known after up)"})
		// Its outputs were never known, and an account outlives its API.
		w.down(recipe).wroteNothing().is("instance/shop", engine.OK).is("service-account/shop-vm", engine.Unknown)
	})

	o := w.up(recipe).good()
	assert.True(t, slices.ContainsFunc(o.calls, func(call engine.StepEvent) bool { return call.Err != nil }), "the new account was not known at first")
	vm := w.MustGet(inZone + "instances/shop")
	assert.Equal(t, w.MustGet(inRegion+"forwardingRules/shop-endpoint").Get("IPAddress").Str, vm.Get(`metadata.items.#(key=="service-ip").value`).Str)
	assert.False(t, vm.Get("networkInterfaces.0.accessConfigs").Exists())

	kept := strings.Replace(recipe, "    address: none\n", "    address: none\n    lifecycle: keep\n", 1)
	kept, _, _ = strings.Cut(kept, "    needs:") // what serves it stays without being needed
	w.unchanging(func() {
		w.up(recipe).good().wroteNothing()
		w.up(w.imported("shop", slices.Compact(slices.Sorted(slices.Values(kindsIn(o))))...)).good().wroteNothing()
		for id, r := range w.down(kept).wroteNothing().results {
			assert.Equal(t, engine.Kept, r.Outcome, id)
		}
	})
}

func TestAStackWhoseEndpointIsRejected(t *testing.T) {
	w := newWorld(t)
	const recipe = `
  - {kind: forwarding-rule, name: db, network: default, address: db, target-service-attachment: projects/p/regions/europe-west1/serviceAttachments/db}
  - {kind: instance, name: vm, machine-type: e2-small, metadata: {db: "${{ forwarding-rule/db.ip }}"}}
`
	w.MustDo("POST", inRegion+"addresses", `{"name":"db","addressType":"INTERNAL","subnetwork":"`+inRegion+`subnetworks/default"}`)
	w.OnWrite(func(r sandbox.Request) {
		if r.Method == http.MethodPost {
			w.MustPatch(inRegion+"forwardingRules/db", `{"pscConnectionStatus":"REJECTED"}`)
		}
	})
	o := w.up(recipe).is("forwarding-rule/db", engine.Refused, "psc-rejected")
	assert.Equal(t, engine.Blocked, o.of("instance/vm").Outcome)
	assert.Equal(t, []string{"delete db"}, w.down(recipe).clean().actions(), "of a stack that is half built")
}

func kindsIn(o outcome) (kinds []string) {
	for id := range o.results {
		kinds = append(kinds, kindOf(id))
	}
	return kinds
}

func TestWhatServesAKeptInstanceStays(t *testing.T) {
	const rule = "  - {kind: firewall-rule, allow: icmp, source-ranges: 0.0.0.0/0, "
	g := load(t, `
  - {kind: subnet, name: shop, network: shop, range: 10.0.0.0/24}
  - {kind: instance, name: vm, machine-type: e2-small, subnet: shop, tags: web, service-account: the-app, lifecycle: keep}
  - {kind: router, name: here, network: shop}
  - {kind: router, name: there, network: shop, region: us-east1}
  - {kind: nat, name: all, router: here}
  - {kind: nat, name: other-subnet, router: here, subnets: other}
  - {kind: nat, name: all, router: there}
  - {kind: iam-binding, role: viewer, member: the-app}
  - {kind: iam-binding, role: viewer, member: other-app}
`+rule+"name: by-tag, network: shop, target-tags: [web, db]}\n"+rule+"name: by-account, network: shop, target-service-accounts: the-app}\n"+
		rule+"name: for-all, network: shop}\n"+rule+"name: other-tag, network: shop, target-tags: db}\n"+rule+"name: other-network}\n").Graph
	var serving []string
	for _, n := range g.Nodes() {
		if meta := n.Meta(); meta.Serves != nil && meta.Serves("instance/vm") {
			serving = append(serving, string(meta.ID))
		}
	}
	assert.ElementsMatch(t, []string{"nat/here/all", "iam-binding/roles/viewer/serviceAccount:the-app@demo-project.iam.gserviceaccount.com",
		"firewall-rule/by-tag", "firewall-rule/by-account", "firewall-rule/for-all"}, serving)
}

func TestTenBindingsLandAndOthersStay(t *testing.T) {
	w := newWorld(t)
	const project = "/cloudresourcemanager/v1/projects/demo-project"
	policy := func() string {
		return w.MustDo("POST", project+":getIamPolicy", `{"options":{"requestedPolicyVersion":3}}`).Raw
	}
	w.MustDo("POST", project+":setIamPolicy", `{"policy":{"version":3,"bindings":[
		{"role":"roles/viewer","members":["user:other@example.com"]},
		{"role":"roles/viewer","members":["user:u1@example.com"],"condition":{"title":"for now","expression":"true"}}]}}`)
	w.MustAddFault(sandbox.Fault{Match: "setIamPolicy", Status: 409, Times: 1, Message: "There were concurrent policy changes. Please retry the whole read-modify-write with exponential backoff."})

	const recipe = "  - {kind: iam-binding, role: viewer, member: 'user:u${{ index }}@example.com', count: 10}"
	assert.Len(t, w.up(recipe).good().calls, 11)
	require.Equal(t, 12, strings.Count(policy(), "@example.com"), policy())
	assert.Contains(t, policy(), "for now")

	assert.Equal(t, engine.Kept, w.down(recipe).good().wroteNothing().of("iam-binding/roles/viewer/user:u1@example.com").Outcome)
	w.down(strings.Replace(recipe, "count: 10", "count: 1, may: adopt", 1)).clean()
	assert.Equal(t, 11, strings.Count(policy(), "@example.com"))
	assert.Contains(t, policy(), "for now")
}

func TestAPIsAreEnabledTwentyAtATime(t *testing.T) {
	var sizes []int
	e := engine.Engine{Backends: map[string]engine.Backend{"gcloud": replies{}}, Observe: func(event engine.Event) {
		if step, ok := event.(engine.StepEvent); ok && step.Done {
			sizes = append(sizes, len(step.Batch.Names))
		}
	}}
	e.Up(t.Context(), load(t, "  - {kind: service, name: 'api${{ index }}', count: 45}").Graph)
	assert.Greater(t, slices.Max(sizes), 1)
	assert.LessOrEqual(t, slices.Max(sizes), 20)
}
