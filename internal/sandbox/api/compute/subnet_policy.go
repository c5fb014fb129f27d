package compute

import (
	"path"

	"salmon/internal/sandbox/core"
)

func (s *API) serveSubnetPolicies() {
	on := func(method, verb string, answer func(*core.Request, string) (any, error)) {
		s.routeIn(method, regional, "/subnetworks/{name}/"+verb, func(r *core.Request) (any, error) {
			at := path.Dir(r.Path())
			if !s.Store.Has(at) {
				return nil, notFound(at)
			}
			return answer(r, at)
		})
	}
	on("GET", "getIamPolicy", s.iam.AnswerGetPolicy)
	on("POST", "setIamPolicy", s.iam.AnswerSetPolicy)
}
