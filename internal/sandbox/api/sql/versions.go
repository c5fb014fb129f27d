package sql

import (
	"slices"
	"strings"
)

const (
	mysql     = "MYSQL"
	postgres  = "POSTGRES"
	sqlServer = "SQLSERVER"
)

// An engine is a family of database versions, and what a new instance of it has.
type engine struct {
	title string
	// installed has the newest minor version of each major one, oldest first.
	installed          []string
	databases          []string
	admin, adminHost   string
	charset, collation string
	gemini             map[string]bool
}

var engines = map[string]engine{
	mysql: {
		title: "MySQL", installed: []string{"5_6_51", "5_7_44", "8_0_41", "8_4_7"},
		databases: []string{"information_schema", "mysql", "performance_schema", "sys"},
		admin:     "root", adminHost: "%", charset: "utf8mb4", collation: "utf8mb4_0900_ai_ci",
		gemini: map[string]bool{
			"entitled": false, "activeQueryEnabled": false, "indexAdvisorEnabled": false,
			"flagRecommenderEnabled": true,
		},
	},
	postgres: {
		title:     "PostgreSQL",
		installed: []string{"9_6_24", "10_23", "11_22", "12_19", "13_15", "14_12", "15_7", "16_3", "17_2", "18_0"},
		databases: []string{"postgres"}, admin: "postgres", charset: "UTF8", collation: "en_US.UTF8",
		gemini: map[string]bool{
			"entitled": false, "activeQueryEnabled": false, "indexAdvisorEnabled": false,
			"googleVacuumMgmtEnabled": false, "oomSessionCancelEnabled": false,
		},
	},
	sqlServer: {
		title: "SQL Server", installed: []string{"2017_CU31", "2019_CU27", "2022_CU14"},
		databases: []string{"master", "model", "msdb", "tempdb"},
		admin:     "sqlserver", collation: "SQL_Latin1_General_CP1_CI_AS",
	},
}

type upgrade struct {
	Name        string `json:"name"`
	Major       string `json:"majorVersion"`
	DisplayName string `json:"displayName"`
}

func (in *instance) engine() string {
	name, _, _ := strings.Cut(in.Version, "_")
	return name
}

func majorOf(installed string) string { return installed[:strings.LastIndex(installed, "_")] }

// rank is the place of an instance's major version among its engine's, or -1.
func (in *instance) rank() int {
	return slices.IndexFunc(engines[in.engine()].installed, func(installed string) bool {
		return strings.HasPrefix(in.Version+"_", in.engine()+"_"+majorOf(installed)+"_")
	})
}

// install works out what follows from the database version, which can only go up.
func (in *instance) install(current *instance) error {
	switch {
	case in.rank() < 0:
		return invalid("Invalid database version (%s)", in.Version)
	case current.Version != "" && (in.engine() != current.engine() || in.rank() < current.rank()):
		return invalid("The database version cannot be changed from %s to %s", current.Version, in.Version)
	}
	family, prefix := engines[in.engine()], in.engine()+"_"
	in.InstalledVersion, in.Upgrades = prefix+family.installed[in.rank()], nil
	if in.Version != majorOf(in.InstalledVersion) {
		in.InstalledVersion = in.Version // It names a minor version, or an edition.
	}
	in.MaintenanceVersion = in.InstalledVersion + ".R20250101.00_00"
	for _, later := range family.installed[in.rank()+1:] {
		major := majorOf(later)
		in.Upgrades = append(in.Upgrades,
			upgrade{prefix + major, prefix + major, family.title + " " + strings.ReplaceAll(major, "_", ".")})
	}
	return nil
}

// usualEdition is Enterprise Plus for the newer versions.
func (in *instance) usualEdition() string {
	if in.engine() == postgres && in.Version >= "POSTGRES_16" && in.Version != "POSTGRES_9_6" ||
		in.Version == "MYSQL_8_4" {
		return enterprisePlus
	}
	return "ENTERPRISE"
}
