// Package secretmanager imitates secretmanager.googleapis.com: global secrets, their versions and IAM policies.
package secretmanager

import (
	"regexp"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"

	"salmon/internal/sandbox/api/iam"
	"salmon/internal/sandbox/core"
	"salmon/internal/sandbox/rpc"
)

const secrets = "/secretmanager/v1/projects/{project}/secrets"

type api struct {
	*core.Server
	iam     *iam.API
	secrets *rpc.Collection[secret]
}

type secret struct {
	rpc.Header
	CreateTime  string                      `json:"createTime"`
	Etag        string                      `json:"etag"`
	Replication replication                 `json:"replication"`
	TTL         string                      `json:"ttl,omitempty"`
	ExpireTime  string                      `json:"expireTime,omitempty"`
	DestroyTTL  string                      `json:"versionDestroyTtl,omitempty"`
	Aliases     map[string]core.Int64String `json:"versionAliases,omitempty"`
}

type replication struct {
	Automatic   jsontext.Value `json:"automatic,omitzero"`
	UserManaged *struct {
		Replicas []struct {
			Location string       `json:"location"`
			Unknown  core.Unknown `json:",embed"`
		} `json:"replicas"`
	} `json:"userManaged,omitempty"`
}

var validID = regexp.MustCompile(`^[-\w]{1,255}$`)

func New(server *core.Server, policies *iam.API) {
	s := &api{Server: server, iam: policies}
	s.Register(core.Service{
		Name: "secretmanager", Title: "Secret Manager API",
		Enums: core.Enums{"state": {1: enabled, disabled, destroyed}},
	})
	s.secrets = &rpc.Collection[secret]{
		Pattern: secrets, ByNumber: true, ID: validID, Complete: s.complete,
		Missing: "Secret [%s] not found.", Taken: "Secret [%s] already exists.",
	}
	policies.ServePolicies(secrets + "/{name}")
	rpc.ServeLocations(server, "/secretmanager/v1/projects/{project}/locations")
	s.serveVersions()
	s.Route("DELETE "+secrets+"/{name}", s.secrets.On(s.delete))
	s.secrets.Serve(server)
}

func (s *api) newEtag() string { return strconv.Quote(s.NewHex(14)) }

func (s *api) complete(next, current *secret) error {
	now := s.Clock.Now()
	next.Etag = s.newEtag()
	if current == nil {
		next.CreateTime = rpc.Time(now)
	} else if next.Replication.places() != current.Replication.places() {
		return rpc.InvalidArgument("Existing secret has a different replication policy, which cannot be changed.")
	}
	if next.TTL != "" {
		next.TTL, next.ExpireTime = "", rpc.Time(now.Add(rpc.Duration(next.TTL)))
	}
	key := gjson.GetBytes(next.Replication.Automatic, "customerManagedEncryption.kmsKeyName").Str
	return core.FirstError(next.Replication.check(), s.iam.CheckKey(key, "gcp-sa-secretmanager"),
		rpc.CheckDuration("version_destroy_ttl", next.DestroyTTL, rpc.Day, 1000*rpc.Day))
}

// places is the part of a replication that never changes. Its keys may.
func (r replication) places() (places string) {
	if r.UserManaged != nil {
		for _, replica := range r.UserManaged.Replicas {
			places += replica.Location + ","
		}
	}
	return places
}

func (r replication) check() error {
	if (r.Automatic == nil) == (r.places() == "") {
		return rpc.InvalidArgument("Secret.replication must be either automatic, or have at least one replica.")
	}
	if r.UserManaged != nil {
		for _, replica := range r.UserManaged.Replicas {
			if !core.IsRegion(replica.Location) {
				return rpc.InvalidArgument("Unsupported location [%s] in the replication policy.", replica.Location)
			}
		}
	}
	return nil
}

func (s *api) delete(r *core.Request, _ *secret) (any, error) {
	s.Store.RemoveAll(r.Path() + "/versions")
	s.Store.Remove(r.Path())
	return struct{}{}, nil
}
