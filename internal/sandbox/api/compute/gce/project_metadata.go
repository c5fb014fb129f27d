package gce

import (
	"fmt"
	"net/http"
	"regexp"
	"slices"

	"salmon/internal/sandbox/core"
)

type Metadata struct {
	Kind        string     `json:"kind"`
	Fingerprint string     `json:"fingerprint"`
	Items       []KeyValue `json:"items,omitempty"`
}

var validMetadataKey = regexp.MustCompile(`^[a-zA-Z0-9_-]{1,128}$`)

func (m Metadata) Check() error {
	const largestValue, largestTotal = 256 << 10, 512 << 10
	tooLarge := func(field string, limit, size int) error {
		return core.ReasonError(http.StatusRequestEntityTooLarge, "fieldSizeTooLarge",
			"Value for field '%s' is too large: maximum size %d character(s); actual size %d.", field, limit, size)
	}
	total, seen := 0, map[string]bool{}
	for i, item := range m.Items {
		field := fmt.Sprintf("resource.metadata.items[%d]", i)
		switch {
		case !validMetadataKey.MatchString(item.Key):
			return Invalid(field+".key", item.Key, "Must be a match of regex '[a-zA-Z0-9-_]{1,128}'")
		case seen[item.Key]:
			return Invalid("resource.metadata", "", "Metadata has duplicate keys: %s", item.Key)
		case len(item.Value) > largestValue:
			return tooLarge(field+".value", largestValue, len(item.Value))
		}
		seen[item.Key] = true
		total += len(item.Key) + len(item.Value)
	}
	if total > largestTotal {
		return tooLarge("resource.metadata", largestTotal, total)
	}
	return nil
}

// projectMetadata gives the metadata that all of a project's instances see.
func (s *Base) projectMetadata(p *core.Project) Metadata {
	items := s.commonMetadata[p.ID]
	return Metadata{Kind: "compute#metadata", Fingerprint: core.HexDigest(items, 12), Items: slices.Clone(items)}
}

func (s *Base) serveProjectMetadata() {
	const verb = "setCommonInstanceMetadata"
	s.Route("POST "+ProjectPath+"/"+verb, func(r *core.Request) (any, error) {
		var sent Metadata
		p := s.Project(r.Vars["project"])
		err := core.FirstError(r.Decode(&sent), sent.Check())
		if sent.Fingerprint != "" && sent.Fingerprint != s.projectMetadata(p).Fingerprint {
			err = StaleFingerprint("Supplied fingerprint does not match current metadata fingerprint.")
		}
		planned := Change{Begin: func() { s.commonMetadata[p.ID] = sent.Items }}
		return s.operate(r, verb, &s.describeProject(p).Header, planned, err)
	})
}
