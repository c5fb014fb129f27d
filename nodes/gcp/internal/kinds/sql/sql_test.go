package sql_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"salmon/engine"
	"salmon/internal/sandbox/sandboxtest"
	"salmon/nodes/gcp/internal/kindtest"
)

func TestConformanceOfSQL(t *testing.T) {
	if !sandboxtest.HasBeta() {
		t.Skip("only gcloud's beta component can label an instance, and this gcloud has none")
	}
	kindtest.Conformance{
		Kinds:   []string{"sql-instance", "sql-database", "sql-user"},
		Untried: []string{"sql-user.host"}, // they are its identity
		Prepare: func(w *kindtest.World) {
			connectServices(w)
			w.MakeAccounts("shop-app")
		},
		Unkeyed: map[string]string{"projects/demo-project/instances/db": `{"settings":{
			"storageAutoResizeLimit":"500","connectorEnforcement":"REQUIRED",
			"insightsConfig":{"queryInsightsEnabled":true},
			"maintenanceWindow":{"updateTrack":"stable"},"ipConfiguration":{"allocatedIpRange":"services"},
			"backupConfiguration":{"location":"eu","backupRetentionSettings":{"retainedBackups":30}},
			"passwordValidationPolicy":{"enablePasswordPolicy":true,"minLength":12}}}`},
		Follows: map[string]string{
			"sql-instance.database-version":              `Version`,
			"sql-instance.network":                       `ipAddresses`,
			"sql-instance.assign-ip":                     `ipAddresses`,
			"sql-instance.availability-type":             `secondaryGceZone|binaryLogEnabled|LogStorageState`,
			"sql-instance.enable-point-in-time-recovery": `LogStorageState`,
			"sql-instance.backup-start-time":             `backupConfiguration\.enabled`,
		},
		NotDropped: []string{"sql-user/db/shop-app@demo-project.iam.gserviceaccount.com.type"},
		Recipe: `
  - kind: sql-instance
    name: db
    region: <europe-west1!us-east1>
    database-version: <POSTGRES_16|POSTGRES_17>
    network: default
    storage-type: <ssd!hdd>
    disk-encryption-key: ` + kindtest.SomeKMSKey + `<one!two>
    tier: <db-f1-micro|db-perf-optimized-N-2>
    edition: <enterprise|enterprise-plus>
    availability-type: <zonal|regional>
    database-flags: {kept: "a,b", max_connections: <50|100>, gone: <on|null>}
    assign-ip: <false|true>
    enable-point-in-time-recovery: <true|false>
    storage-size: <20|30GB>
    storage-auto-increase: <false|true>
    authorized-networks: <[]|[203.0.113.7, 198.51.100.0/24]>
    ssl-mode: <encrypted-only|allow-unencrypted-and-encrypted>
    backup-start-time: <"3:00"|none>
    maintenance-window-day: <mon|sun>
    maintenance-window-hour: <0|5>
    deletion-protection: <true|false>
    retain-backups-on-delete: <true|false>
    root-password: hunter2
    labels: {team: <a|b>}
    may: [stop-to-reconfigure]
  - {kind: sql-instance, name: my, database-version: MYSQL_8_0, tier: db-g1-small, may: [stop-to-reconfigure],
     availability-type: <zonal|regional>, backup-start-time: "4:00", <assign-ip: true|network: default>}
  - {kind: sql-database, name: shop, instance: my, charset: <utf8|latin1>, collation: <utf8_bin|latin1_bin>}
  - {kind: sql-user, name: app, instance: my, host: 10.%, type: <built-in!cloud-iam-group>, <password: hunter2!may: []>}
  - {kind: sql-user, name: app, instance: my, password: hunter2}
  - {kind: sql-user, name: shop-app@demo-project.iam.gserviceaccount.com, instance: db, type: cloud-iam-service-account}
`,
		// import writes a user under the name that the database has for it.
		NotImported: []engine.ID{"sql-user/db/shop-app@demo-project.iam.gserviceaccount.com"},
	}.Run(t)
}

func connectServices(w *kindtest.World) {
	w.MustDo("POST", kindtest.InGlobal+"addresses",
		`{"name":"services","purpose":"VPC_PEERING","addressType":"INTERNAL",
		"prefixLength":16,"network":"`+kindtest.InGlobal+`networks/default"}`)
	number := w.MustDo("GET", "/cloudresourcemanager/v1/projects/demo-project", "").Get("projectNumber").Str
	w.MustDo("POST", "/servicenetworking/v1/services/servicenetworking.googleapis.com/connections",
		`{"network":"projects/`+number+`/global/networks/default","reservedPeeringRanges":["services"]}`)
}

const (
	instance = "  - {kind: sql-instance, name: db, database-version: POSTGRES_16, tier: %s}\n"
	listed   = `[{"name":"db","region":"europe-west1","databaseVersion":"POSTGRES_16","state":"RUNNABLE",
		"settings":{"tier":"db-f1-micro","dataDiskSizeGb":"50","userLabels":{"salmon-stack":"shop"}}}]`
)

func TestPlansOfInstances(t *testing.T) {
	for name, c := range map[string]struct {
		keys, old, new       string
		goal                 engine.Goal
		verdict              engine.Verdict
		reasons, steps, says string
	}{
		"a disk that grew": {"db-f1-micro, storage-size: 20", "", "", engine.Up, engine.OK, "", "", ""},
		"a restart": {"db-g1-small, ssl-mode: encrypted-only", "", "", engine.Up,
			engine.Refused, "tier-differs", "", "restarts the database|stop-to-reconfigure"},
		"a permitted restart": {"db-g1-small, may: stop-to-reconfigure", "", "", engine.Up,
			engine.Differs, "tier-differs", "patch", "--tier=db-g1-small"},
		"a mistyped tier": {"db-g1-smal, may: stop-to-reconfigure", "", "", engine.Up,
			engine.Refused, "tier-differs not-found", "", `did you mean "db-g1-small"`},
		"an odd tier": {"db-custom-3-3840, storage-type: hdd, may: [replace, delete-data]", "", "", engine.Up,
			engine.Refused, "storage-type-differs not-found", "", "even number"},
		"no private access": {"db-f1-micro, network: default, may: stop-to-reconfigure", "", "", engine.Up,
			engine.Refused, "network-differs not-found", "", "private-services-access"},
		"a permitted replacement": {"db-f1-micro, storage-type: hdd, may: [replace, delete-data]", "", "", engine.Up,
			engine.Differs, "storage-type-differs", "delete create", "loses all its data"},
		"stopped, and as declared": {"db-f1-micro", "RUNNABLE", "STOPPED", engine.Up,
			engine.Refused, "stopped", "", "--activation-policy"},
		"stopped": {"db-f1-micro, storage-size: 60", "RUNNABLE", "STOPPED", engine.Up,
			engine.Refused, "storage-size-differs stopped", "", "--activation-policy"},
		"a replacement": {"db-f1-micro, storage-type: hdd, may: replace", "", "", engine.Up,
			engine.Refused, "storage-type-differs holds-data", "", "delete-data"},
		"down": {"db-f1-micro", "", "", engine.Down, engine.Refused, "holds-data", "", "all its data"},
		"permitted": {"db-f1-micro, may: delete-data", "", "", engine.Down, engine.Differs, "exists", "delete",
			"all its data"},
		"protected": {"db-f1-micro, may: delete-data", `"tier"`, `"deletionProtectionEnabled":true,"tier"`, engine.Down,
			engine.Refused, "deletion-protection", "", ""},
	} {
		t.Run(name, func(t *testing.T) {
			replies := kindtest.Replies{
				"sql instances list":    strings.Replace(listed, c.old, c.new, 1),
				"sql tiers list":        `[{"tier":"db-g1-small","region":["europe-west1"]}]`,
				"compute networks list": `[{"selfLink":"` + kindtest.InGlobal + `networks/default"}]`,
			}.OrEmpty()
			plan := replies.Plan(t, fmt.Sprintf(instance, c.keys), engine.Snapshot{Goal: c.goal})
			kindtest.RequirePlan(t, plan, c.verdict, c.reasons, c.steps, c.says)
		})
	}
}

func TestAnInstanceThatTheListMissesIsNotGone(t *testing.T) {
	replies := kindtest.Replies{
		"sql instances list": "[]", "sql instances describe": gjson.Get(listed, "0").Raw,
	}.OrEmpty()
	plan := replies.Plan(t, fmt.Sprintf(instance, "db-f1-micro"), engine.Snapshot{Goal: engine.Down})
	kindtest.RequirePlan(t, plan, engine.Refused, "holds-data", "", "")
}

func TestPlansOfChildren(t *testing.T) {
	parent := fmt.Sprintf(instance, "db-f1-micro")
	replies := kindtest.Replies{
		"sql instances list": listed, "sql databases list": `[{"name":"shop"}]`,
		"sql users list": `[{"name":"app","host":"localhost"},{"name":"app","host":"%"},{"name":"bare"}]`,
	}
	down := engine.Snapshot{Goal: engine.Down}
	kindtest.RequirePlan(t, replies.Plan(t, parent+"  - {kind: sql-database, name: shop, instance: db}", down),
		engine.Refused, "holds-data", "", "its tables")
	kindtest.RequirePlan(t,
		replies.Plan(t, parent+"  - {kind: sql-user, name: app, instance: db, host: localhost}", down),
		engine.Differs, "exists", "delete", "--host=localhost")
	kindtest.RequirePlan(t, replies.Plan(t, parent+"  - {kind: sql-user, name: new, instance: db}", engine.Snapshot{}),
		engine.Refused, "not-creatable", "", "needs a password")
}
