package dns

import (
	"cmp"
	"fmt"
	"net/http"
	"path"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"salmon/internal/sandbox/core"
	"salmon/internal/sandbox/rpc"
)

const recordKind = "dns#resourceRecordSet"

type recordSet struct {
	Kind          string         `json:"kind"`
	Name          string         `json:"name"`
	Type          string         `json:"type"`
	TTL           int            `json:"ttl"`
	Data          []string       `json:"rrdatas,omitempty"`
	RoutingPolicy jsontext.Value `json:"routingPolicy,omitempty"`
	Unknown       core.Unknown   `json:",embed"`

	zone string
}

func (rs *recordSet) path() string   { return rs.zone + "/rrsets/" + rs.Name + "/" + rs.Type }
func (rs *recordSet) title() string  { return rs.Name + " (" + rs.Type + ")" }
func (rs *recordSet) Uses() []string { return []string{rs.zone} }

// needs reports whether a record set is the zone's own SOA or NS, which is created and deleted with it.
func (z *zone) needs(rs *recordSet) bool {
	return rs.Name == z.DNSName && (rs.Type == "NS" || rs.Type == "SOA")
}

func (s api) recordsOf(z *zone) []*recordSet { return core.UsersOfType[recordSet](s.Store, z.path) }

func (s api) recordIn(r *core.Request, z *zone) (*recordSet, error) {
	named := recordSet{Name: strings.ToLower(r.Vars["name"]), Type: r.Vars["type"], zone: z.path}
	if found := core.Find[recordSet](s.Store, named.path()); found != nil {
		return found, nil
	}
	return nil, notFound("parameters.name", r.Vars["name"])
}

func (s api) listRecords(r *core.Request, z *zone) (any, error) {
	var paths []string
	for _, rs := range s.recordsOf(z) {
		if strings.EqualFold(cmp.Or(r.Query.Get("name"), rs.Name), rs.Name) &&
			cmp.Or(r.Query.Get("type"), rs.Type) == rs.Type {
			paths = append(paths, rs.path())
		}
	}
	return core.ListOfKind(r, "dns#resourceRecordSetsListResponse", "rrsets", paths, s.Store.View)
}

func (s api) createRecord(r *core.Request, z *zone) (any, error) {
	var sent recordSet
	if err := r.Decode(&sent); err != nil {
		return nil, err
	}
	return &sent, s.apply(z, nil, []*recordSet{&sent})
}

// patchRecord replaces the record set, so a TTL that is left out becomes 0.
func (s api) patchRecord(r *core.Request, z *zone) (any, error) {
	var sent recordSet
	current, err := s.recordIn(r, z)
	if err = core.FirstError(err, r.Decode(&sent)); err != nil {
		return nil, err
	}
	sent.Name, sent.Type = current.Name, current.Type
	return &sent, s.apply(z, []*recordSet{current}, []*recordSet{&sent})
}

func (s api) deleteRecord(r *core.Request, z *zone) (any, error) {
	current, err := s.recordIn(r, z)
	if err != nil {
		return nil, err
	}
	return struct{}{}, s.apply(z, []*recordSet{current}, nil)
}

type change struct {
	Kind      string       `json:"kind"`
	ID        string       `json:"id"`
	Status    string       `json:"status"`
	StartTime string       `json:"startTime"`
	Additions []*recordSet `json:"additions,omitempty"`
	Deletions []*recordSet `json:"deletions,omitempty"`
}

func (s api) createChange(r *core.Request, z *zone) (any, error) {
	var sent change
	if err := r.Decode(&sent); err != nil {
		return nil, err
	}
	if all := slices.Concat(sent.Additions, sent.Deletions); len(all) == 0 || slices.Contains(all, nil) {
		return nil, invalid("entity.change", "")
	}
	if err := s.apply(z, sent.Deletions, sent.Additions); err != nil {
		return nil, err
	}
	sent.Kind, sent.ID, sent.Status, sent.StartTime = "dns#change", fmt.Sprint(s.NewID()), "done",
		rpc.Time(s.Clock.Now())
	s.history[r.Path()+"/"+sent.ID] = &sent
	return &sent, nil
}

// apply makes all of a change, or none of it. A deletion must match what is there.
func (s api) apply(z *zone, deletions, additions []*recordSet) error {
	next := map[string]*recordSet{}
	for _, rs := range s.recordsOf(z) {
		next[rs.path()] = rs
	}
	for _, rs := range deletions {
		switch err, live := rs.complete(z), next[rs.path()]; {
		case err != nil:
			return err
		case live == nil:
			return notFound("entity.change.deletions", rs.title())
		case live.TTL != rs.TTL ||
			!slices.Equal(slices.Sorted(slices.Values(live.Data)), slices.Sorted(slices.Values(rs.Data))):
			return core.ReasonError(http.StatusPreconditionFailed, "conditionNotMet",
				"Precondition not met for 'entity.change.deletions'")
		}
		delete(next, rs.path())
	}
	for _, rs := range additions {
		if err := rs.complete(z); err != nil {
			return err
		}
		if next[rs.path()] != nil {
			return alreadyExists("entity.rrset", rs.title())
		}
		next[rs.path()] = rs
	}
	if err := z.checkRecords(next); err != nil {
		return err
	}
	for _, rs := range deletions {
		s.Store.Remove(rs.path())
	}
	for _, rs := range additions {
		s.Store.Put(rs.path(), rs)
	}
	return nil
}

func (z *zone) checkRecords(byPath map[string]*recordSet) error {
	needed := 0
	for at, rs := range byPath {
		if z.needs(rs) {
			needed++
		}
		if rs.Type != "CNAME" && byPath[path.Dir(at)+"/CNAME"] != nil {
			return core.ReasonError(http.StatusBadRequest, "cnameResourceRecordSetConflict",
				"The resource record set is "+
					"invalid because the DNS name '%s' may have either one CNAME resource record set or resource "+
					"record "+
					"sets "+
					"of other types, but not both.", rs.Name)
		}
	}
	if needed != 2 {
		return core.ReasonError(http.StatusBadRequest, "invalidZoneApex", "The resource record set is invalid because "+
			"a zone must contain exactly one resource record set of type 'NS' and of type 'SOA' at the apex.")
	}
	return nil
}
