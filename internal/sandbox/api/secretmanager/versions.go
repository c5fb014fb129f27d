package secretmanager

import (
	"encoding/base64"
	"fmt"
	"hash/crc32"
	"path"
	"slices"
	"strings"

	"salmon/internal/sandbox/core"
	"salmon/internal/sandbox/rpc"
)

const (
	enabled   = "ENABLED"
	disabled  = "DISABLED"
	destroyed = "DESTROYED"
)

type version struct {
	Name                 string      `json:"name"`
	CreateTime           string      `json:"createTime"`
	DestroyTime          string      `json:"destroyTime,omitempty"`
	ScheduledDestroyTime string      `json:"scheduledDestroyTime,omitempty"`
	State                string      `json:"state"`
	Etag                 string      `json:"etag"`
	Replication          replication `json:"replicationStatus"`
	HadChecksum          bool        `json:"clientSpecifiedPayloadChecksum,omitempty"`

	data []byte
}

type payload struct {
	Data     string            `json:"data"`
	Checksum *core.Int64String `json:"dataCrc32c,omitempty"`
}

func checksum(data []byte) core.Int64String {
	return core.Int64String(crc32.Checksum(data, crc32.MakeTable(crc32.Castagnoli)))
}

func (s *api) serveVersions() {
	s.Route("POST "+secrets+"/{name}:addVersion", s.secrets.On(s.addVersion))
	s.Route("GET "+secrets+"/{name}/versions", s.listVersions)
	on := func(method, verb string, handle func(*secret, *version) (any, error)) {
		s.Route(method+" "+secrets+"/{name}/versions/{version}"+verb, func(r *core.Request) (any, error) {
			parent, found, err := s.versionAt(r.Path())
			if err != nil {
				return nil, err
			}
			return handle(parent, found)
		})
	}
	on("GET", ":access", access)
	on("GET", "", func(_ *secret, v *version) (any, error) { return v, nil })
	on("POST", ":enable", func(_ *secret, v *version) (any, error) { return v, s.move(v, enabled) })
	on("POST", ":disable", func(_ *secret, v *version) (any, error) { return v, s.move(v, disabled) })
	on("POST", ":destroy", s.destroy)
}

// versionAt finds a version by its number or an alias. The latest is the last one made, whatever its state.
func (s *api) versionAt(at string) (*secret, *version, error) {
	collection, id := path.Dir(at), path.Base(at)
	parent, _ := s.secrets.At(path.Dir(collection))
	count := len(s.Store.Paths(collection))
	if parent == nil || count == 0 {
		return nil, nil,
			rpc.NotFound("Secret [%s] not found or has no versions.", s.ByProjectNumber(path.Dir(collection)))
	}
	if number, isAlias := parent.Aliases[id]; isAlias {
		id = fmt.Sprint(number)
	} else if id == "latest" {
		id = fmt.Sprint(count)
	}
	if found := core.Find[version](s.Store, collection+"/"+id); found != nil {
		return parent, found, nil
	}
	return nil, nil, rpc.NotFound("Secret Version [%s] not found.", s.ByProjectNumber(at))
}

// listVersions gives the newest first, on one page.
func (s *api) listVersions(r *core.Request) (any, error) {
	if _, err := s.secrets.At(path.Dir(r.Path())); err != nil {
		return nil, err
	}
	var reply struct {
		Versions []*version `json:"versions,omitempty"`
		Total    int        `json:"totalSize,omitempty"`
	}
	reply.Total = len(s.Store.Paths(r.Path()))
	for i := range reply.Total {
		reply.Versions = append(reply.Versions, core.Find[version](s.Store, fmt.Sprint(r.Path(), "/", i+1)))
	}
	slices.Reverse(reply.Versions)
	return reply, nil
}

func (s *api) addVersion(r *core.Request, parent *secret) (any, error) {
	var sent struct {
		Payload payload `json:"payload"`
	}
	if err := r.Decode(&sent); err != nil {
		return nil, err
	}
	// Clients use either alphabet of base64.
	data, err := base64.RawStdEncoding.DecodeString(
		strings.NewReplacer("-", "+", "_", "/", "=", "").Replace(sent.Payload.Data))
	switch {
	case err != nil:
		return nil, rpc.InvalidArgument("Invalid value at 'payload.data' (TYPE_BYTES), Base64 decoding failed.")
	case len(data) == 0:
		return nil, rpc.InvalidArgument("Field [payload] is required.")
	case len(data) > 64<<10:
		return nil, rpc.InvalidArgument("The secret payload must be no larger than 64KiB.")
	case sent.Payload.Checksum != nil && *sent.Payload.Checksum != checksum(data):
		return nil, rpc.InvalidArgument("Checksum mismatch: the payload was corrupted in transit.")
	}
	at := fmt.Sprint(r.Path(), "/versions/", len(s.Store.Paths(r.Path()+"/versions"))+1)
	added := &version{
		Name: s.ByProjectNumber(at), CreateTime: rpc.Time(s.Clock.Now()), State: enabled, Etag: s.newEtag(),
		Replication: parent.Replication, HadChecksum: sent.Payload.Checksum != nil, data: data,
	}
	s.Store.Put(at, added)
	return added, nil
}

func notIn(v *version) error {
	return rpc.NotNow("Secret Version [%s] is in %s state.", v.Name, v.State)
}

func access(_ *secret, v *version) (any, error) {
	if v.State != enabled {
		return nil, notIn(v)
	}
	return struct {
		Name    string  `json:"name"`
		Payload payload `json:"payload"`
	}{v.Name, payload{base64.StdEncoding.EncodeToString(v.data), new(checksum(v.data))}}, nil
}

func (s *api) move(v *version, state string) error {
	if v.State == destroyed {
		return notIn(v)
	}
	v.State, v.Etag, v.ScheduledDestroyTime = state, s.newEtag(), ""
	if state == destroyed {
		v.data, v.DestroyTime = nil, rpc.Time(s.Clock.Now())
	}
	return nil
}

// destroy only disables a version whose secret asks for a delay, until that has passed.
func (s *api) destroy(parent *secret, v *version) (any, error) {
	if parent.DestroyTTL == "" {
		return v, s.move(v, destroyed)
	}
	if err := s.move(v, disabled); err != nil {
		return nil, err
	}
	due := s.Clock.Now().Add(rpc.Duration(parent.DestroyTTL))
	v.ScheduledDestroyTime = rpc.Time(due)
	s.Clock.At(due, func() {
		if v.ScheduledDestroyTime == rpc.Time(due) {
			_ = s.move(v, destroyed) // A version that is still scheduled is not yet destroyed.
		}
	})
	return v, nil
}
