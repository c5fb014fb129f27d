package sql_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"salmon/internal/sandbox"
	"salmon/internal/sandbox/apitest"
)

func start(t *testing.T) apitest.Client {
	return apitest.New(t, "/sqladmin/sql/v1beta4/projects/demo/", sandbox.Options{})
}

func TestRecordingsReplay(t *testing.T) {
	// These are the server's own to choose.
	const chosen = `ipAddress$|maintenanceVersion|serverCaCert.(cert|commonName)$|EmailAddress|settingsVersion`
	for name, differs := range map[string]string{
		// The sandbox offers major versions only, grows storage by default as the reference says, and
		// keeps the edition through an upgrade.
		"sql-instance":          `upgradable|storageAutoResize$|edition`,
		"sql-instance-postgres": `replicationLogArchivingEnabled`,
		// The recordings drop a user's host and a database's new charset.
		"sql-database": `upgradable|host$|charset`,
		"sql-user":     `upgradable|host$`,
	} {
		t.Run(name, func(t *testing.T) {
			start(t).Replay(apitest.Recording{Name: name, Ignore: chosen + "|" + differs})
		})
	}
}

func instance(settings string) string {
	return `{"name":"db","databaseVersion":"POSTGRES_16","settings":{"tier":"db-f1-micro"` + settings + `}}`
}

const small = `,"edition":"ENTERPRISE"`

func TestSettingsMustGoTogether(t *testing.T) {
	c := start(t)
	c.Refused("POST", "instances", instance(""), 400, "for (ENTERPRISE_PLUS) Edition")
	c.OK("POST", "instances", instance(small+`,"dataDiskSizeGb":"20","deletionProtectionEnabled":true`))
	c.Refused("POST", "instances", instance(small), 409, "already exists")
	for settings, want := range map[string]string{
		`"dataDiskSizeGb":"15"`:                   "cannot decrease",
		`"ipConfiguration":{"ipv4Enabled":false}`: "At least one of",
		`"ipConfiguration":{"privateNetwork":"projects/demo/global/networks/default"}`: "NETWORK_NOT_PEERED",
		`"ipConfiguration":{"authorizedNetworks":[{"value":"10.0.0.0/8"}]}`:            "Non-routable",
		`"backupConfiguration":{"pointInTimeRecoveryEnabled":true}`:                    "backup is disabled",
		`"activationPolicy":"NEVER","tier":"db-g1-small"`:                              "other than activation policy",
	} {
		c.Refused("PATCH", "instances/db", `{"settings":{`+settings+`}}`, 400, want)
	}
	c.Refused("DELETE", "instances/db", "", 400, "protected")
}

func TestAnInstanceDoesOneThingAtATime(t *testing.T) {
	c := apitest.New(t, "/sqladmin/v1/projects/demo/", sandbox.Options{OperationTime: time.Hour})
	c.OK("POST", "instances", instance(small))
	assert.Equal(t, "PENDING_CREATE", c.Field("instances/db", "state"))
	c.Refused("GET", "instances/db/databases", "", 400, "not running")
	c.Advance(time.Hour)

	c.Refused("POST", "instances/db/users", `{"name":"app"}`, 400, "Missing user password")
	c.OK("POST", "instances/db/users", `{"name":"app","password":"hush"}`)
	c.Refused("POST", "instances/db/databases", `{"name":"app"}`, 409, "already in progress")
	c.Advance(time.Hour)
	assert.Equal(t, `["app","postgres"]`, c.Field("instances/db/users", "items.#.name"))
	assert.NotContains(t, c.OK("GET", "instances/db/users", "").Raw, "hush")

	c.OK("DELETE", "instances/db", "")
	c.Advance(time.Hour)
	assert.Empty(t, c.Resources())
}
