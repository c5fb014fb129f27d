package gke

import (
	"slices"
	"strings"

	"salmon/internal/sandbox/api/compute/gce"
	"salmon/internal/sandbox/api/compute/machines"
	"salmon/internal/sandbox/api/compute/networks"
	"salmon/internal/sandbox/core"
)

// A pool's nodes are VMs in Compute, in one managed group per zone.

// groups gives the managers of a pool's nodes, in the order of its locations.
func (p *Pool) groups(st *core.Store) []*machines.InstanceGroupManager {
	var paths []string
	for _, url := range p.InstanceGroupURLs {
		paths = append(paths, core.Relative(url))
	}
	return core.FindEach[machines.InstanceGroupManager](st, paths)
}

func (s *API) addPool(cluster *Cluster, pool *Pool) {
	pool.InstanceGroupURLs = nil
	s.Store.Put(pool.path(), pool)
	s.movePool(cluster, pool, pool.Locations)
}

func (s *API) removePool(pool *Pool) {
	for _, group := range pool.groups(s.Store) {
		s.compute.RemoveManagedGroup(group.Project(), group.Location(), group.Name)
	}
	s.Store.Remove(pool.path())
}

// movePool moves a pool to these zones. The nodes of the zones that stay are left alone.
func (s *API) movePool(cluster *Cluster, pool *Pool, zones []string) {
	size, names := pool.InitialNodeCount, map[string]string{}
	for _, group := range pool.groups(s.Store) {
		size = group.TargetSize
		if slices.Contains(zones, group.Location()) {
			names[group.Location()] = group.Name
		} else {
			s.compute.RemoveManagedGroup(group.Project(), group.Location(), group.Name)
		}
	}
	pool.Locations, pool.InstanceGroupURLs = slices.Clone(zones), nil
	for _, zone := range zones {
		if names[zone] == "" {
			names[zone] = s.newGroupName(cluster, pool)
			s.putNodes(cluster, pool, zone, names[zone], size)
		}
		pool.InstanceGroupURLs = append(pool.InstanceGroupURLs,
			gce.URL("projects/"+cluster.project()+"/zones/"+zone+"/instanceGroupManagers/"+names[zone]))
	}
}

// newGroupName shortens long names as GKE does, so a group's name does not identify its pool.
func (s *API) newGroupName(cluster *Cluster, pool *Pool) string {
	const room = 32
	poolPart := pool.Name[:min(len(pool.Name), max(room/2, room-len(cluster.Name)))]
	clusterPart := cluster.Name[:min(len(cluster.Name), room-len(poolPart))]
	return "gke-" + clusterPart + "-" + poolPart + "-" + s.NewHex(8) + "-grp"
}

func (s *API) resizeGroup(cluster *Cluster, pool *Pool, group *machines.InstanceGroupManager, size int) {
	s.putNodes(cluster, pool, group.Location(), group.Name, size)
}

func (s *API) recreateNodes(cluster *Cluster, pool *Pool) {
	for _, group := range pool.groups(s.Store) {
		size := group.TargetSize
		s.resizeGroup(cluster, pool, group, 0)
		s.resizeGroup(cluster, pool, group, size)
	}
}

func (s *API) putNodes(cluster *Cluster, pool *Pool, zone, group string, size int) {
	subnet := core.Find[networks.Subnetwork](s.Store, cluster.NetworkConfig.Subnetwork)
	if subnet == nil {
		// A cluster that was loaded without its subnet has nowhere to put VMs.
		s.compute.PutEmptyManager("projects/"+cluster.project()+"/zones/"+zone+"/instanceGroupManagers/"+group, size)
		return
	}
	_, err := s.compute.PutManagedGroup(machines.ManagedGroup{
		Project: cluster.project(), Zone: zone, Name: group, BaseInstanceName: strings.TrimSuffix(group, "-grp"),
		Size: size, MachineType: pool.Config.MachineType,
		Subnet: subnet, ExternalIP: !*core.OrDefault(pool.NetworkConfig.EnablePrivateNodes, false),
		Labels: nodeLabels(cluster, pool), Tags: nodeTags(cluster, pool),
		Metadata: core.Merged(pool.Config.Metadata, map[string]string{
			"cluster-name": cluster.Name, "cluster-location": cluster.Location, "cluster-uid": cluster.ID,
		}),
	})
	if err != nil {
		pool.Status, pool.StatusMessage = "RUNNING_WITH_ERROR",
			"Not all instances running in IGM. Current errors: "+err.Error()
	}
}

// retagNodes brings the labels and network tags of running nodes up to date.
func (s *API) retagNodes(cluster *Cluster, pool *Pool) {
	for _, group := range pool.groups(s.Store) {
		s.compute.RetagManagedGroup(group, nodeLabels(cluster, pool), nodeTags(cluster, pool))
	}
}

func nodeLabels(cluster *Cluster, pool *Pool) map[string]string {
	return core.Merged(cluster.ResourceLabels, pool.Config.ResourceLabels, map[string]string{
		"goog-gke-node":             "",
		"goog-k8s-cluster-name":     cluster.Name,
		"goog-k8s-cluster-location": cluster.Location,
		"goog-k8s-node-pool-name":   pool.Name,
	})
}

func nodeTags(cluster *Cluster, pool *Pool) []string {
	return append([]string{"gke-" + cluster.Name + "-" + cluster.shortID() + "-node"}, pool.Config.Tags...)
}

// assumeGroups creates the managed groups that a loaded pool names, because they hold its size.
func (s *API) assumeGroups(pool *Pool) {
	for _, url := range pool.InstanceGroupURLs {
		if at := core.Relative(url); !s.Store.Has(at) {
			s.compute.PutEmptyManager(at, pool.InitialNodeCount)
		}
	}
}
