package gke

import (
	"fmt"
	"strings"
	"sync"

	"salmon/internal/sandbox/core"
)

// With these methods a test acts as GKE would. They name a cluster as
// projects/P/locations/L/clusters/NAME, and a pool as that plus /nodePools/NAME.

// AutoUpgradeMaster moves a cluster's master to the next version on offer.
func (s *API) AutoUpgradeMaster(cluster string) error {
	defer s.Lock()()
	found, err := s.clusterAt(cluster)
	if err != nil {
		return err
	}
	return found.autoUpgrade()
}

func (c *Cluster) autoUpgrade() error {
	next := nextVersion(c.CurrentMasterVersion)
	if next == "" {
		return fmt.Errorf("%s has the newest version", c.path())
	}
	c.CurrentMasterVersion = next
	return nil
}

// AutoUpgradePool moves a pool to its master's version. If the two are equal,
// the master moves first. It does not count towards PoolRolls.
func (s *API) AutoUpgradePool(pool string) error {
	defer s.Lock()()
	cluster, found, err := s.poolAt(pool)
	if err != nil {
		return err
	}
	if found.Version == cluster.CurrentMasterVersion {
		if err := cluster.autoUpgrade(); err != nil {
			return err
		}
	}
	found.Version = cluster.CurrentMasterVersion
	s.recreateNodes(cluster, found)
	return nil
}

// AutoscalePool gives a pool's zones these sizes, in the order of its
// locations. The last size also applies to any further zones.
func (s *API) AutoscalePool(pool string, size int, more ...int) error {
	defer s.Lock()()
	cluster, found, err := s.poolAt(pool)
	if err != nil {
		return err
	}
	sizes := append([]int{size}, more...)
	for _, size := range sizes {
		if err := checkNodeCount(size); err != nil {
			return err
		}
	}
	for i, group := range found.groups(s.Store) {
		s.resizeGroup(cluster, found, group, sizes[min(i, len(more))])
	}
	return nil
}

// PoolRolls counts the times that a client has had a pool's nodes re-created.
func (s *API) PoolRolls(pool string) (int, error) {
	defer s.Lock()()
	_, found, err := s.poolAt(pool)
	if err != nil {
		return 0, err
	}
	return found.rolls, nil
}

// OccupyCluster starts an operation of GKE's own, which lasts until release.
// Until then the cluster has that status. With RUNNING, only
// a refusal or the list of operations tells that it is busy.
func (s *API) OccupyCluster(cluster, status string) (release func(), err error) {
	defer s.Lock()()
	found, err := s.clusterAt(cluster)
	if err != nil {
		return nil, err
	}
	if running := s.queueOf(cluster).running; running != nil {
		return nil, fmt.Errorf("%s is already running %s", cluster, running.OperationType)
	}
	operation := s.startOperation(found, change{operationType: "REPAIR_CLUSTER", status: status}, nil)
	operation.byGKE = true
	return sync.OnceFunc(func() {
		defer s.Lock()()
		operation.proceed()
	}), nil
}

// HoldClusterOperation keeps the next operation on a cluster or one of its
// pools running until release. For a cluster that is not there, that is its creation.
func (s *API) HoldClusterOperation(cluster string) (release func()) {
	defer s.Lock()()
	queue, hold := s.queueOf(cluster), &hold{}
	queue.nextHold = hold
	return sync.OnceFunc(func() {
		defer s.Lock()()
		if hold.operation != nil {
			hold.operation.proceed()
		} else if queue.nextHold == hold {
			queue.nextHold = nil
		}
	})
}

// A ClusterFailure is how an operation ends in error. A cluster or pool that
// was being created is left in ERROR; any other change is not made.
type ClusterFailure struct {
	// Message defaults to that of a stockout.
	Message string
	// Quiet leaves out the deprecated statusMessage, the only field that gcloud
	// looks at, so that it reports success and exits 0.
	Quiet bool
}

// FailClusterOperation ends the next operation on a cluster or one of its pools in error.
func (s *API) FailClusterOperation(cluster string, failure ClusterFailure) {
	defer s.Lock()()
	s.queueOf(cluster).nextFail = &failure
}

// ClusterBusy reports whether an operation is running on a cluster or one of its pools.
func (s *API) ClusterBusy(cluster string) bool {
	defer s.Lock()()
	return s.queueOf(cluster).running != nil
}

// BusyRefusals counts the operations that were refused because another was running.
type BusyRefusals struct {
	// BehindClient is above zero if clients attempted two operations at once.
	BehindClient int
	// BehindGKE counts those that met an operation of OccupyCluster.
	BehindGKE int
}

// ClusterRefusals tells how often a cluster has been found busy.
func (s *API) ClusterRefusals(cluster string) BusyRefusals {
	defer s.Lock()()
	return s.queueOf(cluster).refused
}

// MissClusterZones adds the fault with which lists of clusters name these zones
// as missing, and leave out the clusters of those zones and their regions.
func (s *API) MissClusterZones(zones ...string) error {
	return s.AddFault(core.Fault{Match: `^GET /container/.*/clusters(\?|$)`, Unreachable: zones})
}

func (s *API) clusterAt(at string) (*Cluster, error) {
	cluster := core.Find[Cluster](s.Store, pathOf(at))
	if cluster == nil {
		return nil, fmt.Errorf("the sandbox has no cluster %s", at)
	}
	return cluster, nil
}

func (s *API) poolAt(at string) (*Cluster, *Pool, error) {
	parent, name, _ := strings.Cut(at, "/nodePools/")
	cluster, err := s.clusterAt(parent)
	if err != nil {
		return nil, nil, err
	}
	pool, err := s.poolNamed(cluster, name)
	return cluster, pool, err
}
