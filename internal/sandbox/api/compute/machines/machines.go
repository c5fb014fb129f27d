// Package machines imitates Compute's instances, with their disks, images, templates and groups.
package machines

import "salmon/internal/sandbox/api/compute/networks"

type API struct{ *networks.API }

func New(vpc *networks.API) *API {
	s := &API{vpc}
	s.serveHardware()
	s.serveImages()
	s.serveDisks()
	s.serveInstances()
	s.serveInstanceGroups()
	s.serveManagedGroups()
	s.serveAutoscalers()
	s.serveInstanceTemplates()
	s.serveMachineImages()
	s.serveResourcePolicies()
	return s
}
