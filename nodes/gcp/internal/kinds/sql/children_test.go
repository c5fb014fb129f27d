package sql_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"salmon/engine"
	"salmon/nodes/gcp/internal/kindtest"
)

func TestAReplacementTakesNoDatabaseAlongUnasked(t *testing.T) {
	plan := func(state, may string) engine.Plan {
		replies := kindtest.Replies{
			"sql instances list": strings.Replace(listed, "RUNNABLE", state, 1),
			"sql databases list": `[{"name":"shop"}]`,
			"sql tiers list":     `[{"tier":"db-f1-micro","region":["europe-west1"]}]`,
		}.OrEmpty()
		recipe := fmt.Sprintf(instance, "db-f1-micro, storage-type: hdd, may: [replace, delete-data]") +
			"  - {kind: sql-database, name: shop, instance: db, may: [" + may + "]}"
		return replies.PlanNode(kindtest.Load(t, recipe).Graph.Nodes()[0], engine.Snapshot{})
	}
	kindtest.RequirePlan(t, plan("RUNNABLE", "replace"),
		engine.Refused, "storage-type-differs holds-data", "", "sql-database shop")
	kindtest.RequirePlan(t, plan("STOPPED", ""),
		engine.Refused, "storage-type-differs has-children stopped", "", "cannot be seen")
	kindtest.RequirePlan(t, plan("RUNNABLE", "replace, delete-data"),
		engine.Differs, "storage-type-differs", "delete create", "")
}

func TestDownLeavesAUserOfAnotherHost(t *testing.T) {
	replies := kindtest.Replies{"sql instances list": listed, "sql users list": `[{"name":"app","host":"localhost"}]`}
	for _, host := range []string{"", "host: 10.%"} {
		recipe := fmt.Sprintf(instance, "db-f1-micro") + "  - {kind: sql-user, name: app, instance: db, " + host + "}"
		kindtest.RequirePlan(t, replies.Plan(t, recipe, engine.Snapshot{Goal: engine.Down}), engine.OK, "absent", "",
			"")
	}
}

func TestTheAdministratorsPasswordBelongsToTheInstance(t *testing.T) {
	const recipe = "  - {kind: sql-instance, name: db, database-version: POSTGRES_16, tier: db-f1-micro}\n" +
		"  - {kind: sql-user, instance: db, password: hunter2, name: %s}"
	_, err := kindtest.TryLoad(fmt.Sprintf(recipe, "postgres"))
	assert.ErrorContains(t, err, "give the instance a root-password")
	kindtest.Load(t, fmt.Sprintf(recipe, "root"))
}

func TestAUserOfAnotherHostIsAnotherUser(t *testing.T) {
	const app = "  - {kind: sql-user, name: app, instance: db, may: [replace], host: %s}\n"
	replies := kindtest.Replies{
		"sql instances list": kindtest.Patched(t, listed, "db", mySQLJSON),
		"sql users list":     `[{"name":"app","host":"10.9.9.9"}]`,
	}
	plan := func(keys string) engine.Plan {
		return replies.Plan(t, mySQL+fmt.Sprintf(app, keys), engine.Snapshot{})
	}
	kindtest.RequirePlan(t, plan("10.9.9.9"), engine.OK, "", "", "")
	kindtest.RequirePlan(t, plan("10.%, password: hunter2"), engine.Missing, "absent", "create", "10.9.9.9 is separate")
	kindtest.RequirePlan(t, plan("10.%"), engine.Refused, "not-creatable", "", "needs a password")

	fromOutput := replies.Plan(t, mySQL+"  - {kind: address, name: a}\n"+fmt.Sprintf(app, `"${{ address/a.ip }}"`),
		engine.Snapshot{Inputs: map[engine.Output]string{{Node: "address/a", Name: "ip"}: "10.9.9.9"}})
	kindtest.RequirePlan(t, fromOutput, engine.OK, "", "", "")

	ids := func(hosts ...string) (ids []engine.ID) {
		recipe := ""
		for _, host := range hosts {
			recipe += fmt.Sprintf(app, host)
		}
		for _, node := range kindtest.Load(t, recipe).Graph.Nodes() {
			ids = append(ids, node.Meta().ID)
		}
		return ids
	}
	assert.Equal(t, []engine.ID{"sql-user/db/app"}, ids("10.%"))
	assert.ElementsMatch(t, []engine.ID{"sql-user/db/app", "sql-user/db/app@10.%"}, ids("10.%", `"%"`))
}

func TestChildrenOfAStoppedInstance(t *testing.T) {
	replies := kindtest.Replies{"sql instances list": strings.Replace(listed, "RUNNABLE", "STOPPED", 1)}
	plan := func(may string, goal engine.Goal) engine.Plan {
		return replies.Plan(t, fmt.Sprintf(instance, "db-f1-micro")+
			"  - {kind: sql-database, name: shop, instance: db, charset: LATIN1, may: ["+may+"]}",
			engine.Snapshot{Goal: goal})
	}
	kindtest.RequirePlan(t, plan("replace, delete-data", engine.Up), engine.Refused, "stopped", "", "start it")
	kindtest.RequirePlan(t, plan("", engine.Down), engine.Refused, "holds-data", "", "delete-data")
	kindtest.RequirePlan(t, plan("delete-data", engine.Down), engine.Differs, "exists", "delete", "")
}
