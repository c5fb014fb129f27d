package sandbox

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"
)

// A pool's nodes are VMs in Compute, in one managed group per zone.

// groups gives the managers of a pool's nodes, in the order of its locations.
func (p *gkePool) groups(st *store) []*instanceGroupManager {
	var paths []string
	for _, url := range p.InstanceGroupURLs {
		paths = append(paths, relative(url))
	}
	return findEach[instanceGroupManager](st, paths)
}

func (s *Server) addPool(cluster *gkeCluster, pool *gkePool) {
	pool.InstanceGroupURLs = nil
	s.store.put(pool.path(), pool)
	s.movePool(cluster, pool, pool.Locations)
}

func (s *Server) removePool(pool *gkePool) {
	for _, group := range pool.groups(&s.store) {
		s.removeManagedGroup(group.project(), group.location(), group.Name)
	}
	s.store.remove(pool.path())
}

// movePool has a pool run in these zones. The nodes of the zones that stay are left alone.
func (s *Server) movePool(cluster *gkeCluster, pool *gkePool, zones []string) {
	size, names := pool.InitialNodeCount, map[string]string{}
	for _, group := range pool.groups(&s.store) {
		size = group.TargetSize
		if slices.Contains(zones, group.location()) {
			names[group.location()] = group.Name
		} else {
			s.removeManagedGroup(group.project(), group.location(), group.Name)
		}
	}
	pool.Locations, pool.InstanceGroupURLs = slices.Clone(zones), nil
	for _, zone := range zones {
		if names[zone] == "" {
			names[zone] = s.newGroupName(cluster, pool)
			s.putNodes(cluster, pool, zone, names[zone], size)
		}
		pool.InstanceGroupURLs = append(pool.InstanceGroupURLs,
			computeURL("projects/"+cluster.project()+"/zones/"+zone+"/instanceGroupManagers/"+names[zone]))
	}
}

// newGroupName cuts long names short as GKE does, so it does not tell whose group it is.
func (s *Server) newGroupName(cluster *gkeCluster, pool *gkePool) string {
	const room = 32
	poolPart := pool.Name[:min(len(pool.Name), max(room/2, room-len(cluster.Name)))]
	clusterPart := cluster.Name[:min(len(cluster.Name), room-len(poolPart))]
	return "gke-" + clusterPart + "-" + poolPart + "-" + s.newHex(8) + "-grp"
}

func (s *Server) resizeGroup(cluster *gkeCluster, pool *gkePool, group *instanceGroupManager, size int) {
	s.putNodes(cluster, pool, group.location(), group.Name, size)
}

func (s *Server) recreateNodes(cluster *gkeCluster, pool *gkePool) {
	for _, group := range pool.groups(&s.store) {
		size := group.TargetSize
		s.resizeGroup(cluster, pool, group, 0)
		s.resizeGroup(cluster, pool, group, size)
	}
}

func (s *Server) putNodes(cluster *gkeCluster, pool *gkePool, zone, group string, size int) {
	subnet := find[subnetwork](&s.store, cluster.NetworkConfig.Subnetwork)
	if subnet == nil {
		// A cluster that was loaded without its subnet has nowhere to put VMs.
		s.putEmptyManager("projects/"+cluster.project()+"/zones/"+zone+"/instanceGroupManagers/"+group, size)
		return
	}
	_, err := s.putManagedGroup(managedGroup{
		Project: cluster.project(), Zone: zone, Name: group, BaseInstanceName: strings.TrimSuffix(group, "-grp"),
		Size: size, MachineType: pool.Config.MachineType,
		Subnet: subnet, ExternalIP: !*orDefault(pool.NetworkConfig.EnablePrivateNodes, false),
		Labels: nodeLabels(cluster, pool), Tags: nodeTags(cluster, pool),
		Metadata: mergedLabels(pool.Config.Metadata, map[string]string{
			"cluster-name": cluster.Name, "cluster-location": cluster.Location, "cluster-uid": cluster.ID,
		}),
	})
	if err != nil {
		pool.Status, pool.StatusMessage = "RUNNING_WITH_ERROR", "Not all instances running in IGM. Current errors: "+err.Error()
	}
}

// retagNodes brings the labels and network tags of running nodes up to date.
func (s *Server) retagNodes(cluster *gkeCluster, pool *gkePool) {
	for _, group := range pool.groups(&s.store) {
		for _, vm := range usersOfType[instance](&s.store, membershipKey(relative(group.InstanceGroup))) {
			vm.Labels, vm.Tags.Items = nodeLabels(cluster, pool), nodeTags(cluster, pool)
			for _, attached := range vm.Disks {
				if bootDisk := find[disk](&s.store, relative(attached.Source)); attached.Boot && bootDisk != nil {
					bootDisk.Labels = maps.Clone(vm.Labels)
				}
			}
		}
	}
}

func nodeLabels(cluster *gkeCluster, pool *gkePool) map[string]string {
	return mergedLabels(cluster.ResourceLabels, pool.Config.ResourceLabels, map[string]string{
		"goog-gke-node":             "",
		"goog-k8s-cluster-name":     cluster.Name,
		"goog-k8s-cluster-location": cluster.Location,
		"goog-k8s-node-pool-name":   pool.Name,
	})
}

func nodeTags(cluster *gkeCluster, pool *gkePool) []string {
	return append([]string{"gke-" + cluster.Name + "-" + cluster.shortID() + "-node"}, pool.Config.Tags...)
}

// assumeGroups gives a loaded pool the managers that it names, for only they know its size.
func (s *Server) assumeGroups(pool *gkePool) {
	for _, url := range pool.InstanceGroupURLs {
		if at := relative(url); !s.store.has(at) {
			s.putEmptyManager(at, pool.InitialNodeCount)
		}
	}
}

// putEmptyManager stores a manager that has a size but no VMs.
func (s *Server) putEmptyManager(at string, size int) {
	manager := cmp.Or(find[instanceGroupManager](&s.store, at), &instanceGroupManager{
		BaseInstanceName: strings.TrimSuffix(path.Base(at), "-grp"),
		InstanceGroup:    computeURL(strings.Replace(at, "/instanceGroupManagers/", "/instanceGroups/", 1)),
		Status:           managerStatus{IsStable: true},
	})
	manager.TargetSize = size
	s.stamp(&manager.header, "instanceGroupManager", at)
	s.store.put(at, manager)
	if group := relative(manager.InstanceGroup); !s.store.has(group) {
		empty := &instanceGroup{}
		s.stamp(&empty.header, "instanceGroup", group)
		s.store.put(group, empty)
	}
}
