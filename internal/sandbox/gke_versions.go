package sandbox

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// gkeVersions are those on offer, newest first.
var gkeVersions = []string{
	"1.35.1-gke.1100000",
	"1.34.3-gke.1200000", "1.34.1-gke.1100000",
	"1.33.10-gke.1200000", "1.33.5-gke.1100000",
	"1.32.11-gke.1200000", "1.32.9-gke.1100000",
	"1.31.14-gke.1200000", "1.31.9-gke.1100000",
	"1.30.14-gke.1200000", "1.30.9-gke.1100000",
}

const gkeDefaultVersion = "1.33.5-gke.1100000"

type gkeChannel struct {
	Channel        string   `json:"channel"`
	DefaultVersion string   `json:"defaultVersion"`
	ValidVersions  []string `json:"validVersions"`
}

var gkeChannels = []gkeChannel{
	{"RAPID", "1.34.1-gke.1100000", gkeVersions},
	{"REGULAR", gkeDefaultVersion, gkeVersions},
	{"STABLE", "1.32.9-gke.1100000", gkeVersions},
	{"EXTENDED", gkeDefaultVersion, gkeVersions},
}

var gkeImageTypes = []string{"COS_CONTAINERD", "UBUNTU_CONTAINERD", "WINDOWS_LTSC_CONTAINERD"}

func gkeServerConfig(r *request) (any, error) {
	return struct {
			DefaultClusterVersion string       `json:"defaultClusterVersion"`
			ValidMasterVersions   []string     `json:"validMasterVersions"`
			ValidNodeVersions     []string     `json:"validNodeVersions"`
			DefaultImageType      string       `json:"defaultImageType"`
			ValidImageTypes       []string     `json:"validImageTypes"`
			Channels              []gkeChannel `json:"channels"`
		}{gkeDefaultVersion, gkeVersions, gkeVersions, gkeImageTypes[0], gkeImageTypes, gkeChannels},
		checkGKELocation(r.vars["location"])
}

func (c *gkeCluster) channel() string {
	if c.ReleaseChannel == nil {
		return ""
	}
	return c.ReleaseChannel.Channel
}

// masterVersion resolves a version or an alias that is asked of the master.
func (c *gkeCluster) masterVersion(asked string) (string, error) {
	if asked == "" || asked == "-" {
		if i := slices.IndexFunc(gkeChannels, func(ch gkeChannel) bool { return ch.Channel == c.channel() }); i >= 0 {
			return gkeChannels[i].DefaultVersion, nil
		}
		return gkeDefaultVersion, nil
	}
	if version := newestMatch(asked, c.CurrentMasterVersion); version != "" {
		return version, nil
	}
	return "", invalidArgument("Master version %q is unsupported.", asked)
}

func (c *gkeCluster) checkMasterUpgrade(version string) error {
	switch {
	case compareGKEVersions(version, c.CurrentMasterVersion) < 0:
		return invalidArgument("Master cannot be upgraded to %q: specified version is not newer than the current version.", version)
	case gkeMinor(version) > gkeMinor(c.CurrentMasterVersion)+1:
		return invalidArgument("Master cannot be upgraded to %q: cannot upgrade the master more than a minor version at a time.", version)
	}
	return nil
}

// nodeVersion resolves a version or an alias that is asked of a pool. An alias
// picks the newest version on offer, even if that is ahead of the master.
func (c *gkeCluster) nodeVersion(asked, current string) (string, error) {
	master := c.CurrentMasterVersion
	if asked == "" || asked == "-" {
		return master, nil
	}
	switch version := newestMatch(asked, master, current); {
	case version == "":
		return "", invalidArgument("Node version %q is unsupported.", asked)
	case gkeMinor(version) > gkeMinor(master):
		return "", invalidArgument("Node version %q must not have a greater minor version than master version %q.", version, master)
	case compareGKEVersions(version, master) > 0:
		return "", invalidArgument("desired node version %q cannot be greater than current master version %q.", version, master)
	case gkeMinor(version) < gkeMinor(master)-2:
		return "", invalidArgument("Node version %q must not be more than two minor versions behind master version %q.", version, master)
	default:
		return version, nil
	}
}

// newestMatch gives the version that asked stands for, or "". One in use is good even if it is no longer on offer.
func newestMatch(asked string, inUse ...string) string {
	if slices.Contains(inUse, asked) {
		return asked
	}
	for _, version := range gkeVersions {
		if asked == "latest" || asked == version || strings.HasPrefix(version, asked+".") || strings.HasPrefix(version, asked+"-") {
			return version
		}
	}
	return ""
}

// nextGKEVersion gives the oldest version on offer that is newer than current, or "".
func nextGKEVersion(current string) string {
	for _, version := range slices.Backward(gkeVersions) {
		if compareGKEVersions(version, current) > 0 {
			return version
		}
	}
	return ""
}

func gkeVersionNumbers(version string) []int {
	n := make([]int, 4)
	_, _ = fmt.Sscanf(version, "%d.%d.%d-gke.%d", &n[0], &n[1], &n[2], &n[3]) // What is missing counts as zero.
	return n
}

func gkeMinor(version string) int { return gkeVersionNumbers(version)[1] }

func compareGKEVersions(a, b string) int {
	return slices.Compare(gkeVersionNumbers(a), gkeVersionNumbers(b))
}

// gkeImageType gives an image type as GKE spells it.
func gkeImageType(asked string) (string, error) {
	imageType := strings.ToUpper(cmp.Or(asked, gkeImageTypes[0]))
	if !slices.Contains(gkeImageTypes, imageType) {
		return "", invalidArgument("Image type %q is not supported.", asked)
	}
	return imageType, nil
}
