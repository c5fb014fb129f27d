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
