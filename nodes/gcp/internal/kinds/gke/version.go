package gke

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"salmon/nodes/gcp/internal/kind"
)

var gkeVersionPattern = regexp.MustCompile(`^(\d{1,3})\.(\d{1,3})(?:\.(\d{1,4})(?:-gke\.(\d{1,9}))?)?`)

// A gkeVersion is as many of major, minor, patch and GKE's build as were written. Latest and - have none.
type gkeVersion []int

func versionOf(v kind.Value) (version gkeVersion) {
	for i, digits := range gkeVersionPattern.FindStringSubmatch(v.Text()) {
		if i > 0 && digits != "" {
			version = append(version, kind.One(digits).Number())
		}
	}
	return version
}

func (v gkeVersion) atLeast(floor gkeVersion) bool { return slices.Compare(v, floor) >= 0 }

// within reports whether v is one of the versions that a shorter one stands for.
func (v gkeVersion) within(alias gkeVersion) bool {
	return len(v) >= len(alias) && slices.Equal(v[:len(alias)], alias)
}

// versionFloor is the type of a version that is declared as the least that will do.
var versionFloor = func() kind.Type {
	t := kind.Scalar("version", func(text string) (string, error) {
		version := strings.TrimPrefix(strings.ToLower(text), "v")
		if version != "latest" && version != "-" &&
			(version == "" || gkeVersionPattern.FindString(version) != version) {
			return "", fmt.Errorf(
				"%q is no GKE version: write one such as 1.33, 1.33.5 or 1.33.5-gke.1100000, or latest", text)
		}
		return version, nil
	})
	t.FromJSON = func(text string) (string, error) {
		if !gkeVersionPattern.MatchString(text) {
			return "", fmt.Errorf("%q is no version", text)
		}
		return text, nil
	}
	return t
}()

// versionAt reads a version. One that is absent must not pass for an old one.
func versionAt(path string) func(kind.Observed) (kind.Value, error) {
	return func(o kind.Observed) (kind.Value, error) {
		v, err := versionFloor.ReadValue(o.Get(path))
		if v.Empty() {
			err = cmp.Or(err, errors.New("it is not there"))
		}
		return v, err
	}
}

func meetsFloor(_ kind.Observed, live, floor kind.Value) bool {
	return versionOf(live).atLeast(versionOf(floor))
}

// comesBackOlder objects to a replacement that would be created at a floor which GKE has long passed,
// and may no longer offer.
func comesBackOlder(o kind.Observed, key string) kind.Objection {
	floor := versionOf(o.Value(key))
	if len(floor) == 0 {
		return kind.Objection{}
	}
	if live := o.Live(key); slices.Compare(floor, versionOf(live)[:min(len(floor), len(versionOf(live)))]) < 0 {
		return kind.Objection{Reason: "downgrade",
			Message: fmt.Sprintf("it is at %s, and would come back at %s: raise %s to %s first", live.Text(),
				o.Text(key), key, exportMinor(o, live).Text())}
	}
	return kind.Objection{}
}

// exportMinor leaves out the patch, which GKE stops offering within weeks.
func exportMinor(_ kind.Observed, v kind.Value) kind.Value {
	if version := versionOf(v); len(version) > 1 {
		return kind.One(fmt.Sprintf("%d.%d", version[0], version[1]))
	}
	return kind.Value{}
}

// upgradePath returns the versions by which a control plane gets to a floor, since it moves one minor at a time.
func upgradePath(live, floor kind.Value) (path []string) {
	if from, to := versionOf(live), versionOf(floor); len(from) > 1 && len(to) > 1 && from[0] == to[0] {
		for minor := from[1] + 1; minor < to[1]; minor++ {
			path = append(path, fmt.Sprintf("%d.%d", to[0], minor))
		}
	}
	return append(path, floor.Text())
}
