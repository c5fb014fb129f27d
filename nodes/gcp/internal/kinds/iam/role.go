package iam

import (
	"github.com/tidwall/gjson"

	"salmon/nodes/gcp/internal/kind"
)

var roleKind = &kind.Kind{
	Name: "custom-role", Doc: "A role of the project's own, made of single permissions.",
	Example: "- kind: custom-role\n  name: vmStarter\n  permissions: [compute.instances.start]\n",
	Notes:   []string{lingerNote + " After 7 days it cannot be undeleted, and its name is held for weeks more."},
	Roles:   []string{"roles/iam.roleAdmin"},
	API:     api, Command: "iam roles", Collection: "roles", Scope: kind.OfProject,
	OutlivesAPI: true,
	CheckName: kind.CheckBy("role name", `\w[\w.]{2,63}`,
		"use 3 to 64 letters, digits, underscores and dots, and no hyphen"),
	Owner:  kind.Owner{Mark: kind.InDescription},
	Delete: kind.Delete{Loses: "the access that it gives", Data: kind.NoData},
	Fields: []kind.Field{
		{Key: "permissions", Path: "includedPermissions", Change: kind.Live, Read: readPermissions,
			Type: kind.SetOf(kind.Matching("permission", `\w[\w./]*\.\w+`,
				"write one such as compute.instances.start")),
			Reset: kind.ResetTo(),
			Doc:   "All that it permits."},
		{Key: "title", Path: "title", Type: kind.FreeText, Change: kind.Live, Reset: kind.ResetToName,
			Doc: "A name for people."},
		{Key: "stage", Path: "stage", Type: kind.OneOf("ALPHA", "BETA", "GA", "DEPRECATED", "DISABLED", "EAP"),
			Change: kind.Live, Absent: "ALPHA", Off: "DISABLED",
			Doc: "How ready it is. A DISABLED one permits nothing."},
		kind.DescriptionField(kind.Live),
	},
	Outputs:   []kind.Output{{Name: "name", Known: kind.Declared.Path, Doc: "Its whole path, as a binding takes it."}},
	AlsoReads: []string{"deleted"}, Reserved: []string{"file", "organization"},
	Lags:    true,
	Locator: roles, Behavior: customRole{},
}

const api = "iam.googleapis.com"

var roles = lingering(kind.Listed{Complete: true})

// readPermissions asks for the role itself, since a list leaves them out.
func readPermissions(o kind.Observed) (kind.Value, error) {
	described := o.List(kind.QueryOf(o.Call("describe"), "name", "includedPermissions"))
	return kind.Set(kind.TextsAt(gjson.Parse(described[""]), "includedPermissions")...), nil
}

type customRole struct{ kind.Default }

func (customRole) Create(o kind.Observed) kind.Decision { return createOrUndelete(o, roles) }
