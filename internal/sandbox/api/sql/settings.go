package sql

import (
	"cmp"
	"net/netip"
	"regexp"
	"strings"

	"github.com/tidwall/gjson"

	"salmon/internal/sandbox/api/compute/networks"
	"salmon/internal/sandbox/core"
	"salmon/internal/sandbox/rpc"
)

const enterprisePlus = "ENTERPRISE_PLUS"

type settings struct {
	Kind               string             `json:"kind"`
	Revision           core.Int64String   `json:"settingsVersion"`
	Tier               string             `json:"tier"`
	Edition            string             `json:"edition"`
	ActivationPolicy   string             `json:"activationPolicy"`
	Availability       string             `json:"availabilityType"`
	PricingPlan        string             `json:"pricingPlan"`
	ReplicationType    string             `json:"replicationType"`
	Connectors         string             `json:"connectorEnforcement"`
	DiskSize           core.Int64String   `json:"dataDiskSizeGb"`
	DiskType           string             `json:"dataDiskType"`
	AutoResize         *bool              `json:"storageAutoResize,omitempty"`
	AutoResizeLimit    core.Int64String   `json:"storageAutoResizeLimit"`
	DeletionProtection bool               `json:"deletionProtectionEnabled"`
	Labels             map[string]string  `json:"userLabels,omitempty"`
	AppEngineApps      []string           `json:"authorizedGaeApplications"`
	Flags              []flag             `json:"databaseFlags,omitempty"`
	IP                 ipConfiguration    `json:"ipConfiguration"`
	Backup             backups            `json:"backupConfiguration"`
	Location           locationPreference `json:"locationPreference"`
	Window             *maintenanceWindow `json:"maintenanceWindow,omitempty"`
	Unknown            core.Unknown       `json:",embed"`
}

type flag struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

type ipConfiguration struct {
	Public         *bool  `json:"ipv4Enabled,omitempty"`
	PrivateNetwork string `json:"privateNetwork,omitempty"`
	RequireSSL     bool   `json:"requireSsl"`
	SSLMode        string `json:"sslMode"`
	Authorized     []struct {
		Kind    string       `json:"kind"`
		Value   string       `json:"value"`
		Unknown core.Unknown `json:",embed"`
	} `json:"authorizedNetworks"`
	Unknown core.Unknown `json:",embed"`
}

type backups struct {
	Kind        string `json:"kind"`
	Enabled     bool   `json:"enabled"`
	StartTime   string `json:"startTime"`
	Tier        string `json:"backupTier"`
	BinaryLog   bool   `json:"binaryLogEnabled,omitempty"`
	PointInTime bool   `json:"pointInTimeRecoveryEnabled,omitempty"`
	LogDays     int    `json:"transactionLogRetentionDays"`
	LogStorage  string `json:"transactionalLogStorageState"`
	Retention   struct {
		Count int    `json:"retainedBackups"`
		Unit  string `json:"retentionUnit"`
	} `json:"backupRetentionSettings"`
	Unknown core.Unknown `json:",embed"`
}

type locationPreference struct {
	Kind          string `json:"kind"`
	Zone          string `json:"zone"`
	SecondaryZone string `json:"secondaryZone,omitempty"`
}

type maintenanceWindow struct {
	Kind    string       `json:"kind"`
	Day     int          `json:"day"`
	Hour    int          `json:"hour"`
	Unknown core.Unknown `json:",embed"`
}

func (set settings) apartFromPower() string {
	set.ActivationPolicy, set.Revision = "", 0
	return string(core.Encode(set))
}

func (s *api) completeSettings(next, current *instance) error {
	set, old := &next.Settings, current.Settings
	set.Kind, set.Revision = "sql#settings", old.Revision+1
	set.Edition = cmp.Or(set.Edition, old.Edition, next.usualEdition())
	set.ActivationPolicy, set.Availability = cmp.Or(set.ActivationPolicy, "ALWAYS"), cmp.Or(set.Availability, "ZONAL")
	set.PricingPlan, set.ReplicationType = cmp.Or(set.PricingPlan, "PER_USE"),
		cmp.Or(set.ReplicationType, "SYNCHRONOUS")
	set.Connectors, set.AutoResize = cmp.Or(set.Connectors, "NOT_REQUIRED"), core.OrDefault(set.AutoResize, true)
	set.DiskSize, set.DiskType = cmp.Or(set.DiskSize, old.DiskSize, 10), cmp.Or(set.DiskType, old.DiskType, "PD_SSD")
	set.Location.Kind = "sql#locationPreference"
	set.Location.Zone = cmp.Or(set.Location.Zone, old.Location.Zone, core.ZonesOf(next.Region)[0])
	if set.Window != nil {
		set.Window.Kind = "sql#maintenanceWindow"
	}
	switch premium := strings.Contains(set.Tier, "-optimized-") || strings.Contains(set.Tier, "c4a"); {
	case !isTier(set.Tier):
		return invalid("Invalid Tier (%s)", set.Tier)
	case premium != (set.Edition == enterprisePlus):
		return invalid("Invalid Tier (%s) for (%s) Edition", set.Tier, set.Edition)
	case set.DiskSize < max(old.DiskSize, 10):
		return invalid("The disk size cannot decrease. Current size: %d GB, requested: %d GB",
			max(old.DiskSize, 10), set.DiskSize)
	case old.DiskType != "" && set.DiskType != old.DiskType:
		return invalid("The storage type cannot be changed")
	case core.RegionOf(set.Location.Zone) != next.Region:
		return invalid("The zone %s is not in the region %s", set.Location.Zone, next.Region)
	case set.Window != nil && (set.Window.Day > 7 || set.Window.Hour > 23):
		return invalid("Invalid maintenance window")
	}
	return core.FirstError(rpc.CheckLabels(set.Labels), set.Backup.complete(next), s.completeIP(&set.IP, old.IP))
}

var validStartTime = regexp.MustCompile(`^([01]?\d|2[0-3]):[0-5]\d$`)

func (b *backups) complete(in *instance) error {
	b.Kind, b.StartTime, b.Tier = "sql#backupConfiguration", cmp.Or(b.StartTime, "12:00"), cmp.Or(b.Tier, "STANDARD")
	b.Retention.Count, b.Retention.Unit = cmp.Or(b.Retention.Count, 7), "COUNT"
	b.LogDays, b.LogStorage = cmp.Or(b.LogDays, 7), "TRANSACTIONAL_LOG_STORAGE_STATE_UNSPECIFIED"
	if b.PointInTime || b.BinaryLog {
		b.LogStorage = "CLOUD_STORAGE"
	}
	switch isMySQL := in.engine() == mysql; {
	case !validStartTime.MatchString(b.StartTime):
		return invalid("Invalid backup start time (%s)", b.StartTime)
	case b.PointInTime && isMySQL:
		return invalid("Point-in-time recovery can only be enabled for Postgres and SQL Server instances")
	case b.BinaryLog && !isMySQL:
		return invalid("Binary log can only be enabled for MySQL instances")
	case in.Master != "":
	case (b.PointInTime || b.BinaryLog) && !b.Enabled:
		return invalid("Point-in-time recovery and binary logs must be disabled when backup is disabled")
	case isMySQL && in.Settings.Availability == "REGIONAL" && !b.BinaryLog:
		return invalid("MySQL HA non-replica instances need to have binary logging enabled")
	}
	return nil
}

func (s *api) completeIP(ip *ipConfiguration, old ipConfiguration) error {
	ip.Public, ip.PrivateNetwork = core.OrDefault(ip.Public, true), core.Relative(ip.PrivateNetwork)
	if ip.RequireSSL {
		ip.SSLMode = cmp.Or(ip.SSLMode, "TRUSTED_CLIENT_CERTIFICATE_REQUIRED")
	}
	ip.SSLMode = cmp.Or(ip.SSLMode, "ALLOW_UNENCRYPTED_AND_ENCRYPTED")
	for i, entry := range ip.Authorized {
		ip.Authorized[i].Kind = "sql#aclEntry"
		first, _, _ := strings.Cut(entry.Value, "/")
		if start, err := netip.ParseAddr(first); err != nil || start.IsPrivate() {
			return invalid("Non-routable or private authorized network (%s)", entry.Value)
		}
	}
	switch {
	case !*ip.Public && ip.PrivateNetwork == "" && !gjson.GetBytes(ip.Unknown["pscConfig"], "pscEnabled").Bool():
		return invalid("At least one of Public IP or Private IP or PSC connectivity must be enabled")
	case ip.PrivateNetwork == old.PrivateNetwork:
	case ip.PrivateNetwork == "":
		return invalid("Private IP cannot be removed from an instance")
	case !s.Store.Has(privateAccess(s.ByProjectID(ip.PrivateNetwork))):
		return invalid("Incorrect Service Networking config for instance: NETWORK_NOT_PEERED")
	}
	return nil
}

// privateAccess is the path of a network's connection to Google's services.
func privateAccess(network string) string {
	return networks.PeeringPath(network, "servicenetworking-googleapis-com")
}
