package secrets

import (
	"errors"
	"maps"
	"slices"

	"salmon/internal/decl"
	"salmon/nodes"
	"salmon/nodes/gcp/internal/keys"
	"salmon/nodes/gcp/internal/kind"
)

var secretKind = &kind.Kind{
	Name: "secret", Doc: "A secret in Secret Manager, and the value of its latest version.",
	Example: "- kind: secret\n  name: api-token\n  version-destroy-ttl: 7d\n",
	Notes: []string{
		"The value is read to be compared, and is never shown or stored. With none declared, none is read.",
		"A new value is a new version. The old ones stay. If the answer to a write is lost or is a 5xx, " +
			"gcloud itself sends that again, and two versions may hold the same value.",
		"It is deleted only with delete-data, unless its only version holds the declared value.",
	},
	Roles: []string{"roles/secretmanager.admin"},
	API:   "secretmanager.googleapis.com", Command: "secrets", Collection: "secrets", Scope: kind.OfProject,
	OutlivesAPI: true,
	CheckName:   kind.CheckBy("secret name", `\w[-\w]{0,254}`, "use letters, digits, hyphens and underscores"),
	Owner:       kind.Owner{Mark: kind.InLabels},
	Delete:      kind.Delete{Loses: "every version, at once", Data: undeclaredVersions},
	Fields: []kind.Field{
		kind.LabelsField,
		{Key: "value", Type: payload, Change: kind.Live, Read: readValue, CreateFlags: kind.NoFlags,
			Mend: addVersion, KeepsCopy: true, Reset: kind.NotReset,
			Doc: "What its latest version holds, byte for byte. Take it from a variable."},
		{Key: "data-file", Type: keys.Path, Change: kind.Live, Reset: kind.NotReset,
			Doc: "A file that holds the value instead. The path is relative to the recipe."},
		{Key: "version-destroy-ttl", Path: "versionDestroyTtl",
			Type: kind.Duration(kind.Day, 1000*kind.Day, kind.None), Change: kind.Live, Absent: kind.None,
			CreateFlags: kind.FlagsOrNone("--version-destroy-ttl"),
			UpdateFlags: kind.AtUpdate(kind.FlagsOrNone("--version-destroy-ttl", "--remove-version-destroy-ttl")),
			Reset:       kind.NotReset,
			Doc:         "How long a version that is destroyed can still be restored."},
		{Key: "replication-policy", Path: "replication", Type: kind.OneOf(automatic, userManaged),
			Change: kind.Fixed, Initial: automatic, Read: readPolicy,
			Doc: "Whether Google chooses where it is kept. locations implies user-managed."},
		{Key: "locations", Path: "replication.userManaged.replicas.#.location", Change: kind.Fixed,
			Type:  kind.SetOf(kind.Normalised("region", kind.ParseRegion)),
			Reset: kind.ResetElsewhere,
			Doc:   "The regions in which it is kept."},
		{Key: "kms-key-name", Path: "replication.automatic.customerManagedEncryption.kmsKeyName",
			Type: keys.KMSKey, Change: kind.Live, Mend: setKey, WhyFixed: unlessAutomatic, Reset: kind.NotReset,
			Doc: "The global key that encrypts its new versions, if its replication is automatic. " +
				"The old ones go on needing the key that they have."},
	},
	Outputs: []kind.Output{
		{Name: "name", Known: kind.Declared.Path, Doc: "Its whole path."},
		{Name: "version", Read: latestNumber, Follows: []string{"value"}, Doc: "The number of its latest version."},
	},
	Rejected: map[string]string{
		"location":    "gcloud cannot find a regional secret's endpoint by itself: use locations",
		"ttl":         "a secret that has expired would be created again: remove it",
		"expire-time": "a secret that has expired would be created again: remove it",
	},
	Reserved: []string{"ttl", "expire-time", "replication-policy-file"},
	Unsaid: []string{
		"expireTime", "rotation", "topics", "versionAliases",
		"replication.userManaged.replicas.#.customerManagedEncryption.kmsKeyName",
	},
	Locator: kind.Listed{Complete: true}, Behavior: secret{},
}

const (
	automatic   = "automatic"
	userManaged = "user-managed"
)

func readPolicy(o kind.Observed) (kind.Value, error) {
	if o.Get("replication.userManaged").Exists() {
		return kind.One(userManaged), nil
	}
	return kind.One(automatic), nil
}

func setKey(o kind.Observed, c kind.Change) []kind.Call {
	return []kind.Call{o.Call("replication update", "--set-kms-key="+c.Declared.Text())}
}

func unlessAutomatic(o kind.Observed, _ kind.Change) string {
	if o.Live("replication-policy").Text() == automatic {
		return ""
	}
	return "a global key needs automatic replication, which an existing secret cannot be given"
}

type secret struct{ kind.Default }

// Prepare folds data-file into value.
func (secret) Prepare(d kind.Draft) {
	file, declared := d.Written()["data-file"]
	if !declared {
		return
	}
	delete(d.Written(), "data-file")
	text, err := decl.Text(file)
	if err == nil {
		text, err = d.ReadFile(text)
	}
	if _, twice := d.Written()["value"]; twice {
		err = errors.New("value and data-file exclude each other: keep one")
	}
	if d.Report().Check("data-file", file, err) {
		file.Parts = nodes.Text(text).Parts
		d.Written()["value"] = file
	}
}

func (secret) Normalize(v kind.Values) {
	if v.Has("locations") && !v.Has("replication-policy") {
		v.Set("replication-policy", kind.One(userManaged))
	}
}

func (secret) Validate(d kind.Declared) []kind.Flaw {
	if (d.Text("replication-policy") == userManaged) != d.Has("locations") {
		return []kind.Flaw{{Key: "replication-policy",
			Message: "replication-policy: user-managed and locations go together"}}
	}
	return kind.Exclusive(d, "locations", "kms-key-name")
}

// Create is two requests. A run that ends between them leaves a secret whose value differs.
func (secret) Create(o kind.Observed) kind.Decision {
	if o.Has("value") {
		return kind.Do(withValue(o, o.CreateCall("create", "--data-file=-")))
	}
	return kind.Do(o.CreateCall("create"))
}

// Preflight stops a replacement whose create would fail.
func (secret) Preflight(o kind.Observed, _ kind.Upheaval) kind.Objection {
	for _, name := range o.Value("locations").Items {
		offered := o.List(kind.NewQuery("secrets locations list", "locationId", nil, "--project="+o.Project()))
		if offered[name] == "" {
			return kind.NotOffered("locations", "Secret Manager has no location "+name, name,
				slices.Collect(maps.Keys(offered)), "see gcloud secrets locations list")
		}
	}
	return keys.LacksKMSKey(o, "kms-key-name")
}
