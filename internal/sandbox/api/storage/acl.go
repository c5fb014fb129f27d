package storage

import (
	"cmp"
	"maps"

	"salmon/internal/sandbox/core"
)

// Access control lists cannot be changed: every bucket shows the ones that it starts with.

type accessControl struct {
	Kind     string `json:"kind,omitempty"`
	Entity   string `json:"entity"`
	Role     string `json:"role,omitempty"`
	Etag     string `json:"etag,omitempty"`
	Team     team   `json:"projectTeam,omitzero"`
	Bucket   string `json:"bucket,omitempty"`
	ID       string `json:"id,omitempty"`
	SelfLink string `json:"selfLink,omitempty"`
}

type team struct {
	ProjectNumber string `json:"projectNumber"`
	Team          string `json:"team"`
}

// projected adds a bucket's access control lists if the call's projection is full, explicitly or by default.
func (b *bucket) projected(r *core.Request, usual string) *bucket {
	if cmp.Or(r.Query.Get("projection"), usual) != "full" || b.IAMConfiguration.Uniform.Enabled {
		return b
	}
	var onBucket, onObjects []accessControl
	for _, grant := range [][2]string{{"owners", "OWNER"}, {"editors", "OWNER"}, {"viewers", "READER"}} {
		entry := accessControl{
			Kind: "storage#objectAccessControl", Entity: "project-" + grant[0] + "-" + b.ProjectNumber,
			Role: grant[1], Etag: b.Etag, Team: team{b.ProjectNumber, grant[0]},
		}
		onObjects = append(onObjects, entry)
		entry.Kind, entry.Bucket = "storage#bucketAccessControl", b.Name
		entry.ID, entry.SelfLink = b.Name+"/"+entry.Entity, b.SelfLink+"/acl/"+entry.Entity
		onBucket = append(onBucket, entry)
	}
	full := *b
	full.Unknown = core.Unknown{
		"acl": core.Encode(onBucket), "defaultObjectAcl": core.Encode(onObjects),
		"owner": core.Encode(accessControl{Entity: onBucket[0].Entity}),
	}
	maps.Copy(full.Unknown, b.Unknown)
	return &full
}
