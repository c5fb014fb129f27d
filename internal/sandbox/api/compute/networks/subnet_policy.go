package networks

import (
	"path"

	"salmon/internal/sandbox/api/compute/gce"
	"salmon/internal/sandbox/core"
)

func (s *API) serveSubnetPolicies() {
	on := func(method, verb string, answer func(*core.Request, string) (any, error)) {
		s.RouteIn(method, gce.Regional, "/subnetworks/{name}/"+verb, func(r *core.Request) (any, error) {
			at := path.Dir(r.Path())
			if !s.Store.Has(at) {
				return nil, gce.NotFound(at)
			}
			return answer(r, at)
		})
	}
	on("GET", "getIamPolicy", s.IAM.AnswerGetPolicy)
	on("POST", "setIamPolicy", s.IAM.AnswerSetPolicy)
}
