package gke

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"salmon/internal/sandbox/core"
	"salmon/internal/sandbox/rpc"
)

// versions are those on offer, newest first.
var versions = []string{
	"1.35.1-gke.1100000",
	"1.34.3-gke.1200000", "1.34.1-gke.1100000",
	"1.33.10-gke.1200000", "1.33.5-gke.1100000",
	"1.32.11-gke.1200000", "1.32.9-gke.1100000",
	"1.31.14-gke.1200000", "1.31.9-gke.1100000",
	"1.30.14-gke.1200000", "1.30.9-gke.1100000",
}

const defaultVersion = "1.33.5-gke.1100000"

type Channel struct {
	Channel        string   `json:"channel"`
	DefaultVersion string   `json:"defaultVersion"`
	ValidVersions  []string `json:"validVersions"`
}

var channels = []Channel{
	{"RAPID", "1.34.1-gke.1100000", versions},
	{"REGULAR", defaultVersion, versions},
	{"STABLE", "1.32.9-gke.1100000", versions},
	{"EXTENDED", defaultVersion, versions},
}

var imageTypes = []string{"COS_CONTAINERD", "UBUNTU_CONTAINERD", "WINDOWS_LTSC_CONTAINERD"}

func serverConfig(r *core.Request) (any, error) {
	return struct {
			DefaultClusterVersion string    `json:"defaultClusterVersion"`
			ValidMasterVersions   []string  `json:"validMasterVersions"`
			ValidNodeVersions     []string  `json:"validNodeVersions"`
			DefaultImageType      string    `json:"defaultImageType"`
			ValidImageTypes       []string  `json:"validImageTypes"`
			Channels              []Channel `json:"channels"`
		}{defaultVersion, versions, versions, imageTypes[0], imageTypes, channels},
		checkLocation(r.Vars["location"])
}

func (c *Cluster) channel() string {
	if c.ReleaseChannel == nil {
		return ""
	}
	return c.ReleaseChannel.Channel
}

// masterVersion resolves a version or an alias that is asked of the master.
func (c *Cluster) masterVersion(asked string) (string, error) {
	if asked == "" || asked == "-" {
		if i := slices.IndexFunc(channels, func(ch Channel) bool { return ch.Channel == c.channel() }); i >= 0 {
			return channels[i].DefaultVersion, nil
		}
		return defaultVersion, nil
	}
	if version := newestMatch(asked, c.CurrentMasterVersion); version != "" {
		return version, nil
	}
	return "", rpc.InvalidArgument("Master version %q is unsupported.", asked)
}

func (c *Cluster) checkMasterUpgrade(version string) error {
	switch {
	case compareVersions(version, c.CurrentMasterVersion) < 0:
		return rpc.InvalidArgument(
			"Master cannot be upgraded to %q: specified version is not newer than the current version.", version)
	case minorOf(version) > minorOf(c.CurrentMasterVersion)+1:
		return rpc.InvalidArgument(
			"Master cannot be upgraded to %q: cannot upgrade the master more than a minor version at a time.", version)
	}
	return nil
}

// nodeVersion resolves a version or an alias that is asked of a pool. An alias
// picks the newest version on offer, even if that is ahead of the master.
func (c *Cluster) nodeVersion(asked, current string) (string, error) {
	master := c.CurrentMasterVersion
	if asked == "" || asked == "-" {
		return master, nil
	}
	switch version := newestMatch(asked, master, current); {
	case version == "":
		return "", rpc.InvalidArgument("Node version %q is unsupported.", asked)
	case minorOf(version) > minorOf(master):
		return "", rpc.InvalidArgument("Node version %q must not have a greater minor version than master version %q.",
			version, master)
	case compareVersions(version, master) > 0:
		return "", rpc.InvalidArgument("desired node version %q cannot be greater than current master version %q.",
			version, master)
	case minorOf(version) < minorOf(master)-2:
		return "", rpc.InvalidArgument(
			"Node version %q must not be more than two minor versions behind master version %q.", version, master)
	default:
		return version, nil
	}
}

// newestMatch resolves a version or an alias, or returns "". A version in use is valid even if no longer offered.
func newestMatch(asked string, inUse ...string) string {
	if slices.Contains(inUse, asked) {
		return asked
	}
	for _, version := range versions {
		if asked == "latest" || asked == version || strings.HasPrefix(version, asked+".") ||
			strings.HasPrefix(version, asked+"-") {
			return version
		}
	}
	return ""
}

// nextVersion gives the oldest version on offer that is newer than current, or "".
func nextVersion(current string) string {
	for _, version := range slices.Backward(versions) {
		if compareVersions(version, current) > 0 {
			return version
		}
	}
	return ""
}

func versionNumbers(version string) []int {
	n := make([]int, 4)
	_, _ = fmt.Sscanf(version, "%d.%d.%d-gke.%d", &n[0], &n[1], &n[2], &n[3]) // What is missing counts as zero.
	return n
}

func minorOf(version string) int { return versionNumbers(version)[1] }

func compareVersions(a, b string) int {
	return slices.Compare(versionNumbers(a), versionNumbers(b))
}

// imageTypeOf gives an image type as GKE spells it.
func imageTypeOf(asked string) (string, error) {
	imageType := strings.ToUpper(cmp.Or(asked, imageTypes[0]))
	if !slices.Contains(imageTypes, imageType) {
		return "", rpc.InvalidArgument("Image type %q is not supported.", asked)
	}
	return imageType, nil
}
