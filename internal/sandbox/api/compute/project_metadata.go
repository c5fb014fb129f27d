package compute

import (
	"slices"

	"salmon/internal/sandbox/core"
)

// projectMetadata gives the metadata that all of a project's instances see.
func (s *API) projectMetadata(p *core.Project) metadata {
	items := s.commonMetadata[p.ID]
	return metadata{Kind: "compute#metadata", Fingerprint: core.HexDigest(items, 12), Items: slices.Clone(items)}
}

func (s *API) serveProjectMetadata() {
	const verb = "setCommonInstanceMetadata"
	s.Route("POST "+computeProjectPath+"/"+verb, func(r *core.Request) (any, error) {
		var sent metadata
		p := s.Project(r.Vars["project"])
		err := core.FirstError(r.Decode(&sent), sent.check())
		if sent.Fingerprint != "" && sent.Fingerprint != s.projectMetadata(p).Fingerprint {
			err = staleFingerprint("Supplied fingerprint does not match current metadata fingerprint.")
		}
		planned := change{begin: func() { s.commonMetadata[p.ID] = sent.Items }}
		return s.operate(r, verb, &s.describeProject(p).Header, planned, err)
	})
}
