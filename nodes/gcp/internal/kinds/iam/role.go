package iam

import (
	"github.com/tidwall/gjson"

	"salmon/nodes/gcp/internal/kind"
	"salmon/nodes/gcp/internal/kinds"
)

var roleKind = kinds.MustLoad("custom-role", kind.Kind{
	Fields: []kind.Field{
		{Key: "permissions", Read: readPermissions},
	},
})

// readPermissions describes the role, since the list omits permissions.
func readPermissions(o kind.Observed) (kind.Value, error) {
	described := o.List(kind.QueryOf(o.Call("describe"), "name", "includedPermissions"))
	return kind.Set(kind.TextsAt(gjson.Parse(described[""]), "includedPermissions")...), nil
}
