// Package secretmanager has the hooks for the overlay of secretmanager.googleapis.com.
package secretmanager

import (
	"strconv"

	"salmon/internal/sandbox/api/iam"
	"salmon/internal/sandbox/core"
	"salmon/internal/sandbox/regular"
	"salmon/internal/sandbox/rpc"
)

type hooks struct {
	*iam.API
	secrets, versions *regular.Collection
	// payloads holds each version's data by its path, since that is no field of the version.
	payloads map[string][]byte
}

func AddHooks(accounts *iam.API, all regular.Collections) {
	s := hooks{
		accounts, all.Of("secretmanager", "projects.secrets"), all.Of("secretmanager", "projects.secrets.versions"),
		map[string][]byte{},
	}
	s.secrets.Complete = s.completeSecret
	s.addVersionHooks()
}

func (s hooks) renewEtag(r *regular.Resource) { r.Set("etag", strconv.Quote(s.NewHex(14))) }

func (s hooks) completeSecret(next, current *regular.Resource) error {
	s.renewEtag(next)
	if next.Has("ttl") {
		next.Set("expireTime", rpc.Time(s.Clock.Now().Add(rpc.Duration(next.Str("ttl")))))
		next.Clear("ttl")
	}
	// The locations of the replicas never change. Their keys may.
	const locations = "replication.userManaged.replicas.#.location"
	switch {
	case current != nil && next.Get(locations).Raw != current.Get(locations).Raw:
		return rpc.InvalidArgument("Existing secret has a different replication policy, which cannot be changed.")
	case next.Has("replication.automatic") == next.Has("replication.userManaged.replicas"):
		return rpc.InvalidArgument("Secret.replication must be either automatic, or have at least one replica.")
	}
	for _, replica := range next.Get("replication.userManaged.replicas").Array() {
		if location := replica.Get("location").Str; !core.IsRegion(location) {
			return rpc.InvalidArgument("Unsupported location [%s] in the replication policy.", location)
		}
	}
	return s.CheckKey(next.Str("replication.automatic.customerManagedEncryption.kmsKeyName"), "gcp-sa-secretmanager")
}
