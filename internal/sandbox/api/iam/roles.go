package iam

import (
	"cmp"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"salmon/internal/sandbox/core"
	"salmon/internal/sandbox/rpc"
)

const (
	roles = "/iam/v1/projects/{project}/roles"

	// A deleted role can be undeleted for a while, and its id is held for longer.
	roleUndeletable = 7 * rpc.Day
	roleHeld        = 44 * rpc.Day
)

type role struct {
	Name        string   `json:"name"`
	Title       string   `json:"title,omitempty"`
	Description string   `json:"description,omitempty"`
	Permissions []string `json:"includedPermissions,omitempty"`
	Stage       string   `json:"stage,omitempty"`
	Etag        string   `json:"etag"`
	Deleted     bool     `json:"deleted,omitempty"`

	// purging is for a role that can no longer be seen or undeleted.
	purging bool
}

func (s *API) serveRoles() {
	s.Route("GET "+roles, s.listRoles)
	s.Route("POST "+roles, s.createRole)
	on := func(method, verb string, handle func(*core.Request, *role) error) {
		s.Route(method+" "+roles+"/{role}"+verb, func(r *core.Request) (any, error) {
			found := core.Find[role](s.Store, r.Path())
			if found == nil || found.purging {
				return nil, rpc.NotFound("The role named %s was not found.", r.Path())
			}
			if r.IsWrite() {
				core.KeepStale[role](s.Server, found.Name)
			}
			return found, handle(r, found)
		})
	}
	on("GET", "", func(*core.Request, *role) error { return nil })
	on("PATCH", "", s.patchRole)
	on("DELETE", "", s.deleteRole)
	on("POST", ":undelete", s.undeleteRole)
	// gcloud asks for these to warn of permissions that are not ready for custom roles. The sandbox lists none.
	s.Route("POST /iam/v1/permissions:queryTestablePermissions", func(*core.Request) (any, error) {
		return struct{}{}, nil
	})
	core.LoadAs[role](s.Server, "projects/*/roles/*")
}

func showsDeleted(r *core.Request) bool { return strings.EqualFold(r.Query.Get("showDeleted"), "true") }

func (s *API) listRoles(r *core.Request) (any, error) {
	var paths []string
	for _, at := range s.StalePaths(r.Path()) {
		if found := s.StaleView(at).(*role); !found.Deleted || showsDeleted(r) && !found.purging {
			paths = append(paths, found.Name)
		}
	}
	return rpc.List(r, "roles", 300, 1000, paths, func(at string) core.Resource {
		shown := *s.StaleView(at).(*role)
		if r.Query.Get("view") != "FULL" {
			shown.Permissions = nil
		}
		return shown
	})
}

var (
	validRoleID     = regexp.MustCompile(`^[\w.]{3,64}$`)
	validPermission = regexp.MustCompile(`^[a-z][a-zA-Z0-9]*(\.googleapis\.com/|\.)\w+\.\w+$`)
)

func (s *API) createRole(r *core.Request) (any, error) {
	var sent struct {
		ID   string `json:"roleId"`
		Role role   `json:"role"`
	}
	if err := r.Decode(&sent); err != nil {
		return nil, err
	}
	created := &sent.Role
	created.Name = r.Path() + "/" + sent.ID
	switch taken := core.Find[role](s.Store, created.Name); {
	case !validRoleID.MatchString(sent.ID):
		return nil, rpc.InvalidArgument("The role_id %q is invalid. It doesn't match pattern %s.", sent.ID, validRoleID)
	case taken != nil && taken.Deleted:
		return nil, rpc.NotNow("You can't create a role with role_id (%s) where there is an existing role with "+
			"that role_id in a deleted state.", sent.ID)
	case taken != nil:
		return nil, rpc.Exists("A role named %s in projects/%s already exists.", sent.ID, r.Vars["project"])
	}
	if err := s.completeRole(created); err != nil {
		return nil, err
	}
	core.KeepStale[role](s.Server, created.Name)
	s.Spread(created.Name)
	s.Store.Put(created.Name, created)
	return created, nil
}

func (s *API) completeRole(next *role) error {
	next.Etag, next.Permissions = s.NewHex(12), slices.Compact(slices.Sorted(slices.Values(next.Permissions)))
	if next.Stage == "ALPHA" {
		next.Stage = "" // It is the enum's zero.
	}
	for _, permission := range next.Permissions {
		if !validPermission.MatchString(permission) {
			return rpc.InvalidArgument("Permission %s is not valid.", permission)
		}
	}
	if len(next.Title) > 100 || len(next.Description) > 300 {
		return rpc.InvalidArgument("A role's title can be at most 100 bytes long, and its description 300.")
	}
	return nil
}

func (s *API) patchRole(r *core.Request, current *role) error {
	sent := gjson.ParseBytes(r.Body)
	if etag := sent.Get("etag").Str; etag != "" && etag != current.Etag {
		return core.NewError(http.StatusConflict, "ABORTED", "There were concurrent changes to the role.")
	}
	if current.Deleted {
		return rpc.NotNow("You can't update a role (%s) which has been deleted.", current.Name)
	}
	next, err := rpc.Masked(current, sent,
		cmp.Or(r.Query.Get("updateMask"), "title,description,includedPermissions,stage"))
	if err != nil {
		return err
	}
	if err := s.completeRole(next); err != nil {
		return err
	}
	*current = *next
	return nil
}

func (s *API) deleteRole(_ *core.Request, current *role) error {
	if current.Deleted {
		return rpc.NotNow("You can't delete role_id (%s) because it is already deleted.", current.Name)
	}
	etag := s.NewHex(12)
	current.Deleted, current.Etag = true, etag
	s.Clock.At(s.Clock.Now().Add(roleUndeletable), func() {
		if current.purging = current.Etag == etag; current.purging {
			s.Clock.At(s.Clock.Now().Add(roleHeld-roleUndeletable), func() { s.Store.Remove(current.Name) })
		}
	})
	return nil
}

func (s *API) undeleteRole(_ *core.Request, current *role) error {
	if !current.Deleted {
		return rpc.NotNow("A role that is not deleted cannot be undeleted.")
	}
	s.Spread(current.Name)
	current.Deleted, current.Etag = false, s.NewHex(12)
	return nil
}
