// Package artifactregistry imitates artifactregistry.googleapis.com: repositories, their IAM policies, and the
// names of their packages. Nothing can be pushed: a package gets there by being loaded.
package artifactregistry

import (
	"cmp"
	"net/http"
	"path"
	"regexp"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"

	"salmon/internal/sandbox/api/iam"
	"salmon/internal/sandbox/core"
	"salmon/internal/sandbox/rpc"
)

const (
	locations    = "/artifactregistry/v1/projects/{project}/locations"
	repositories = locations + "/{location}/repositories"
	messages     = "google.devtools.artifactregistry.v1."
	missing      = "Requested entity was not found."
)

var multiRegions = []string{"asia", "europe", "us"}

type api struct {
	*core.Server
	iam        *iam.API
	operations *rpc.Operations
}

type repository struct {
	rpc.Header
	Format       string         `json:"format"`
	Mode         string         `json:"mode"`
	Description  string         `json:"description,omitempty"`
	CreateTime   string         `json:"createTime"`
	UpdateTime   string         `json:"updateTime"`
	URI          string         `json:"registryUri,omitempty"`
	SatisfiesPZI bool           `json:"satisfiesPzi,omitempty"`
	Docker       *dockerConfig  `json:"dockerConfig,omitempty"`
	Remote       jsontext.Value `json:"remoteRepositoryConfig,omitzero"`
	Scanning     scanningConfig `json:"vulnerabilityScanningConfig"`
}

type dockerConfig struct {
	ImmutableTags bool `json:"immutableTags,omitempty"`
}

type scanningConfig struct {
	Config         string `json:"enablementConfig,omitempty"`
	State          string `json:"enablementState,omitempty"`
	Reason         string `json:"enablementStateReason,omitempty"`
	LastEnableTime string `json:"lastEnableTime,omitempty"`
}

var enums = core.Enums{
	"format": {1: "DOCKER", "MAVEN", "NPM", 5: "APT", "YUM", "GOOGET", "PYTHON", "KFP", "GO", "GENERIC", "RUBY"},
	"mode":   {"MODE_UNSPECIFIED", "STANDARD_REPOSITORY", "VIRTUAL_REPOSITORY", "REMOTE_REPOSITORY"},
	"action": {1: "DELETE", "KEEP"}, "tagState": {1: "TAGGED", "UNTAGGED", "ANY"},
	"enablementState": {1: "SCANNING_UNSUPPORTED", "SCANNING_DISABLED", "SCANNING_ACTIVE"},
}

var validID = regexp.MustCompile(`^[a-z]([-.a-z0-9]{0,61}[a-z0-9])?$`)

func New(server *core.Server, policies *iam.API) {
	s := api{server, policies, rpc.ServeOperations(server, locations+"/{location}")}
	s.Register(core.Service{Name: "artifactregistry", Title: "Artifact Registry API", Enums: enums})
	rpc.ServeLocations(server, locations, multiRegions...)
	rpc.ServeLocations(server, strings.Replace(locations, "v1", "v1beta2", 1), multiRegions...) // gcloud asks there.
	policies.ServePolicies(repositories + "/{name}")
	all := &rpc.Collection[repository]{
		Pattern: repositories, ID: validID, Missing: missing, Taken: "the repository already exists",
		Fixed: []string{"format", "mode", "kmsKeyName"}, Parent: rpc.RegionOr(multiRegions...),
		Complete: s.complete, Answer: s.answer,
	}
	all.Serve(server)
	s.Route("GET "+repositories+"/{name}/packages", func(r *core.Request) (any, error) {
		if _, err := all.At(path.Dir(r.Path())); err != nil {
			return nil, err
		}
		return rpc.List(r, "packages", 100, 1000, s.Store.Paths(r.Path()), s.Store.View)
	})
	core.LoadAs[rpc.Header](server, "projects/*/locations/*/repositories/*/packages/*")
}

func (s api) complete(next, current *repository) error {
	next.UpdateTime = rpc.Time(s.Clock.Now())
	if current == nil {
		next.CreateTime, next.SatisfiesPZI = next.UpdateTime, true
		if next.Mode == "" || next.Mode == "MODE_UNSPECIFIED" {
			next.Mode = "STANDARD_REPOSITORY"
		}
		next.URI = core.SegmentAfter(next.Name, "locations") + "-" + strings.ToLower(next.Format) + ".pkg.dev/" +
			strings.Replace(core.SegmentAfter(next.Name, "projects"), ":", "/", 1) + "/" + path.Base(next.Name)
	}
	next.Scanning.State = "SCANNING_DISABLED"
	next.Scanning.Reason = "API containerscanning.googleapis.com is not enabled."
	next.Scanning.LastEnableTime = cmp.Or(next.Scanning.LastEnableTime, next.UpdateTime)
	switch {
	case !enums.Has("format", next.Format):
		return rpc.InvalidArgument("Invalid repository format %q.", next.Format)
	case next.Docker != nil && next.Docker.ImmutableTags && next.Format != "DOCKER":
		return rpc.InvalidArgument("Docker config can only be set for a repository of the Docker format.")
	case (next.Mode == "REMOTE_REPOSITORY") != (next.Remote != nil):
		return rpc.InvalidArgument("A remote repository, and no other, needs a remote repository config.")
	}
	return s.iam.CheckKey(gjson.GetBytes(core.Encode(next), "kmsKeyName").Str, "gcp-sa-artifactregistry")
}

// answer makes an update at once, and a create or delete by an operation.
func (s api) answer(r *core.Request, written *repository, commit func()) (any, error) {
	if r.Method == http.MethodPatch {
		return rpc.AtOnce(r, written, commit)
	}
	metadata := rpc.Any(messages+"OperationMetadata", struct{}{})
	return s.operations.Run(r, rpc.LocationPath(r), metadata, func() core.Resource {
		commit()
		if r.Method == http.MethodDelete {
			s.Store.RemoveAll(written.Name + "/packages")
			return rpc.Empty()
		}
		return rpc.Any(messages+"Repository", written)
	}), nil
}
