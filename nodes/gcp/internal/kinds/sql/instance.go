package sql

import (
	"strings"

	"salmon/nodes/gcp/internal/keys"
	"salmon/nodes/gcp/internal/kind"
)

const (
	api     = "sqladmin.googleapis.com"
	ip      = "settings.ipConfiguration."
	backups = "settings.backupConfiguration."
)

var instanceKind = &kind.Kind{
	Name: "sql-instance", Doc: "A Cloud SQL instance: a PostgreSQL, MySQL or SQL Server machine.",
	Example: `- kind: sql-instance
  name: db
  database-version: POSTGRES_16
  tier: db-f1-micro
  backup-start-time: "03:00"
`,
	Notes: []string{
		"It is deleted only with delete-data. A stopped key restarts it, which needs stop-to-reconfigure.",
		"Only gcloud beta can label one, so creating or adopting it needs that component.",
		"Its region is fixed, and is no part of its name.",
	},
	Roles: []string{"roles/cloudsql.admin"},
	API:   api, Command: "sql instances", Collection: "instances", Scope: kind.OfProject,
	OutlivesAPI: true,
	CheckName:   kind.NameUpTo(84),
	Owner:       kind.Owner{Mark: kind.InLabels},
	Delete:      kind.Delete{Loses: "all its data, and its backups unless it retains them"},
	Fields: []kind.Field{
		{Key: "region", Path: "region", Type: kind.Normalised("region", kind.ParseRegion), Change: kind.Fixed,
			Reset: kind.ResetElsewhere,
			Doc:   "Its region, if not the recipe's."},
		{Key: "database-version", Path: "databaseVersion", Type: version, Change: kind.Stopped, Required: true,
			Same: sameVersion, WhyFixed: otherEngine, WhyNot: downgrade,
			Doc: "The engine and its version, such as POSTGRES_16 or MYSQL_8_4. " +
				"A newer one is an upgrade in place, an older one is refused, and another engine is a replacement."},
		{Key: "network", Path: ip + "privateNetwork", Type: kind.RefTo("network"), Change: kind.Stopped,
			Reset: kind.NotReset,
			Doc:   "Gives it a private IP in this network, which needs a private-services-access."},
		{Key: "storage-type", Path: "settings.dataDiskType", Change: kind.Fixed, Absent: "SSD",
			Type:  kind.Enum(map[string]string{"PD_SSD": "SSD", "PD_HDD": "HDD"}, "SSD", "HDD", "HYPERDISK_BALANCED"),
			Reset: kind.ResetTo("SSD").If(hasPersistentDisk),
			Doc:   "Its disk's type."},
		{Key: "disk-encryption-key", Path: "diskEncryptionConfiguration.kmsKeyName", Type: keys.KMSKey,
			Change: kind.Fixed,
			Reset:  kind.NotReset,
			Doc:    "The key that encrypts its disk."},

		{Key: "tier", Path: "settings.tier", Type: tier, Change: kind.Stopped, Required: true,
			CreateFlags: tierFlags, UpdateFlags: kind.AtUpdate(tierFlags),
			Doc: "Its machine, such as db-f1-micro or db-custom-2-7680."},
		{Key: "edition", Path: "settings.edition", Type: kind.OneOf(enterprise, enterprisePlus),
			Change: kind.Stopped, Absent: enterprise, Reset: kind.ResetElsewhere,
			Doc: "Left out, it follows the tier."},
		{Key: "availability-type", Path: "settings.availabilityType", Type: kind.OneOf("zonal", "regional"),
			Change: kind.Stopped, Absent: "zonal", WhyNot: standbyLacksBackups,
			CreateFlags: availabilityFlags, UpdateFlags: kind.AtUpdate(availabilityFlags),
			Doc: "A regional one has a standby in a second zone. On MySQL that turns the binary log on."},
		{Key: "database-flags", Path: "settings.databaseFlags", Type: databaseFlags, Change: kind.Stopped,
			CreateFlags: func(_ kind.Observed, v kind.Value) []string { return flagsFlag(v.Pairs, "") },
			UpdateFlags: func(_ kind.Observed, c kind.Change) []string {
				return flagsFlag(c.Applied(), "--clear-database-flags")
			},
			Doc: "Settings of the database. Others than these are strays; null removes one."},
		{Key: "assign-ip", Path: ip + "ipv4Enabled", Type: kind.Boolean, Change: kind.Stopped,
			Read: kind.TrueAt(ip + "ipv4Enabled"), Export: kind.Unless("true"), Reset: kind.ResetTo("true"),
			Doc: "It has a public IP."},
		{Key: "enable-point-in-time-recovery", Path: backups + "pointInTimeRecoveryEnabled", Type: kind.Boolean,
			Change: kind.Stopped, Absent: "false", CreateFlags: recoveryFlags, Reset: kind.NotReset,
			Doc: "It can be restored to any moment. Not for MySQL."},

		{Key: "storage-size", Path: "settings.dataDiskSizeGb", Type: kind.Gigabytes, Change: kind.Live,
			Same:  func(_ kind.Observed, live, declared kind.Value) bool { return live.Number() >= declared.Number() },
			Reset: kind.NotReset,
			Doc:   "The least size of its disk, which may grow by itself."},
		{Key: "storage-auto-increase", Path: "settings.storageAutoResize", Type: kind.Boolean, Change: kind.Live,
			Read: kind.TrueAt("settings.storageAutoResize"), Export: kind.Unless("true"), Reset: kind.ResetTo("true"),
			Doc: "Its disk grows when it is full."},
		{Key: "authorized-networks", Path: ip + "authorizedNetworks.#.value", Type: kind.SetOf(kind.CIDR),
			Change: kind.Live, Access: true, UpdateFlags: networksFlag, WhyNot: erasesDetails, Reset: kind.ResetTo(),
			Doc: "All the ranges that may reach its public IP. " +
				"A change that would erase a range's name or expiry is refused."},
		{Key: "ssl-mode", Path: ip + "sslMode", Change: kind.Live, Absent: "ALLOW_UNENCRYPTED_AND_ENCRYPTED",
			Type: kind.OneOf("ALLOW_UNENCRYPTED_AND_ENCRYPTED", "ENCRYPTED_ONLY",
				"TRUSTED_CLIENT_CERTIFICATE_REQUIRED"),
			Reset: kind.ResetTo("ALLOW_UNENCRYPTED_AND_ENCRYPTED").Unless("require-ssl"),
			Doc:   "Which connections it takes."},
		{Key: "backup-start-time", Path: backups + "startTime", Type: timeOfDay, Change: kind.Live,
			Read: readBackupTime, CreateFlags: backupFlags, UpdateFlags: kind.AtUpdate(backupFlags),
			WhyNot: logNeedsBackups,
			Reset:  kind.NotReset,
			Doc:    "When the daily backup starts, in UTC; none for no backups."},
		{Key: "maintenance-window-day", Path: "settings.maintenanceWindow.day", Type: weekday, Change: kind.Live,
			UpdateFlags: windowFlags,
			Reset:       kind.ResetTo(),
			Doc:         "The day on which Google may restart it."},
		{Key: "maintenance-window-hour", Path: "settings.maintenanceWindow.hour", Type: kind.Number(0, 23),
			Change: kind.Live, Read: readWindowHour, UpdateFlags: windowFlags, Reset: kind.ResetElsewhere,
			Doc: "The hour of that day, in UTC."},
		{Key: "deletion-protection", Path: "settings.deletionProtectionEnabled", Type: kind.Boolean,
			Change: kind.Live, Absent: "false", Reset: kind.NotReset,
			Doc: "GCP refuses to delete it."},
		{Key: "retain-backups-on-delete", Path: "settings.retainBackupsOnDelete", Type: kind.Boolean,
			Change: kind.Live, Absent: "false", Reset: kind.NotReset,
			Doc: "Its backups outlive it."},
		{Key: "root-password", Type: kind.SecretText, Change: kind.AtCreate, SetAgain: resetRootPassword,
			Doc: "The administrator's password, which is set again as a sql-user's is. " +
				"Without one, MySQL's root gets a random one that is not kept."},
		{Key: "labels", Path: "settings.userLabels", Type: kind.Labels, Change: kind.Live, Mend: mendLabels,
			Doc: kind.LabelsField.Doc},
	},
	Outputs: []kind.Output{
		{Name: "connection-name", Known: connectionName, Doc: "PROJECT:REGION:NAME, as connectors take it."},
		{Name: "ip", Path: `ipAddresses.#(type=="PRIMARY").ipAddress`, Doc: "Its public IP."},
		{Name: "private-ip", Path: `ipAddresses.#(type=="PRIVATE").ipAddress`, Doc: "Its private IP."},
	},
	AlsoReads: []string{"state", "masterInstanceName", "databaseInstalledVersion", "upgradableDatabaseVersions"},
	Reserved:  []string{"backup", "cpu", "memory", "gce-zone"},
	Unsaid: []string{
		"masterInstanceName", "settings.insightsConfig.queryInsightsEnabled", "settings.ipConfiguration.pscConfig",
		"settings.backupConfiguration.binaryLogEnabled", "settings.passwordValidationPolicy",
		"settings.denyMaintenancePeriods", "settings.connectorEnforcement=NOT_REQUIRED",
		"settings.activationPolicy=ALWAYS",
	},
	Locator: instanceLocator{kind.Listed{}}, Behavior: instance{},
}

func connectionName(d kind.Declared) string {
	return d.Project() + ":" + d.Place().Region + ":" + d.Name()
}

// An instanceLocator confirms an absence, since gcloud drops a list's warning that a region did not answer.
type instanceLocator struct{ kind.Listed }

func (instanceLocator) Identify(d kind.Draft) kind.Ref { return kind.RegionApart(d) }

func (l instanceLocator) Call(d kind.Declared, verb string) kind.Call {
	return l.Listed.Call(d, strings.Replace(verb, "update", "patch", 1))
}
