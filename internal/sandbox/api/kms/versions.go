package kms

import (
	"fmt"
	"path"
	"slices"

	"github.com/tidwall/gjson"

	"salmon/internal/sandbox/core"
	"salmon/internal/sandbox/rpc"
)

const (
	enabled   = "ENABLED"
	disabled  = "DISABLED"
	scheduled = "DESTROY_SCHEDULED"
	destroyed = "DESTROYED"
)

type version struct {
	Name  string `json:"name"`
	State string `json:"state"`
	template
	CreateTime   string `json:"createTime"`
	GenerateTime string `json:"generateTime"`
	DestroyTime  string `json:"destroyTime,omitempty"`
}

func (s *api) serveVersions() {
	const versions = keys + "/{key}/cryptoKeyVersions"
	s.Route("GET "+versions, func(r *core.Request) (any, error) {
		_, err := s.keys.At(path.Dir(r.Path()))
		all := core.FindAll[version](s.Store, r.Path())
		return struct {
			Versions []*version `json:"cryptoKeyVersions,omitempty"`
			Total    int        `json:"totalSize,omitempty"`
		}{all, len(all)}, err
	})
	s.Route("POST "+versions, func(r *core.Request) (any, error) {
		k, err := s.keys.At(path.Dir(r.Path()))
		if err != nil {
			return nil, err
		}
		return s.addVersion(k), nil
	})
	s.Route("POST "+keys+"/{key}:updatePrimaryVersion", s.keys.On(s.setPrimary))
	on := func(method, verb string, change func(*core.Request, *version) error) {
		s.Route(method+" "+versions+"/{version}"+verb, func(r *core.Request) (any, error) {
			v, err := s.versionAt(r.Path())
			if err != nil {
				return nil, err
			}
			return v, change(r, v)
		})
	}
	on("GET", "", func(*core.Request, *version) error { return nil })
	on("PATCH", "", setState)
	on("POST", ":destroy", s.destroy)
	on("POST", ":restore", func(_ *core.Request, v *version) error { return v.move(disabled, scheduled) })
}

func (s *api) versionAt(at string) (*version, error) {
	if found := core.Find[version](s.Store, at); found != nil {
		return found, nil
	}
	return nil, rpc.NotFound("CryptoKeyVersion %s not found.", at)
}

func (s *api) addVersion(k *key) *version {
	collection, now := k.Name+"/cryptoKeyVersions", rpc.Time(s.Clock.Now())
	added := &version{
		Name:  fmt.Sprint(collection, "/", len(s.Store.Paths(collection))+1),
		State: enabled, template: k.Template, CreateTime: now, GenerateTime: now,
	}
	s.Store.Put(added.Name, added)
	return added
}

func (s *api) setPrimary(r *core.Request, k *key) (any, error) {
	v, err := s.versionAt(k.Name + "/cryptoKeyVersions/" + gjson.GetBytes(r.Body, "cryptoKeyVersionId").Str)
	if err != nil {
		return nil, err
	}
	if k.Purpose != symmetric || v.State != enabled {
		return nil, rpc.NotNow("Only an enabled version of a key with the purpose ENCRYPT_DECRYPT can be primary.")
	}
	k.Primary = v
	return k, nil
}

func (v *version) move(to string, from ...string) error {
	if !slices.Contains(from, v.State) {
		return rpc.NotNow("The request cannot be fulfilled. Resource %s has value %s in field state.", v.Name, v.State)
	}
	v.State, v.DestroyTime = to, ""
	return nil
}

func setState(r *core.Request, v *version) error {
	state := gjson.GetBytes(r.Body, "state").Str
	if state != enabled && state != disabled {
		return rpc.InvalidArgument("A version's state can only be set to ENABLED or DISABLED.")
	}
	return v.move(state, enabled, disabled)
}

func (s *api) destroy(_ *core.Request, v *version) error {
	k, err := s.keys.At(path.Dir(path.Dir(v.Name)))
	if err = core.FirstError(err, v.move(scheduled, enabled, disabled)); err != nil {
		return err
	}
	due := s.Clock.Now().Add(rpc.Duration(k.DestroyAfter))
	v.DestroyTime = rpc.Time(due)
	s.Clock.At(due, func() {
		if v.DestroyTime == rpc.Time(due) {
			v.State = destroyed
		}
	})
	return nil
}
