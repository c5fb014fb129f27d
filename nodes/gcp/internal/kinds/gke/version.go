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

// A gkeVersion holds major, minor, patch and GKE build, as far as they were written. It is empty for latest and -.
type gkeVersion []int

func versionOf(v kind.Value) (version gkeVersion) {
	for i, digits := range gkeVersionPattern.FindStringSubmatch(v.Text()) {
		if i > 0 && digits != "" {
			version = append(version, kind.One(digits).Number())
		}
	}
	return version
}

func (v gkeVersion) atLeast(minimum gkeVersion) bool { return slices.Compare(v, minimum) >= 0 }

// within reports whether v starts with alias, as 1.33.5 does with 1.33.
func (v gkeVersion) within(alias gkeVersion) bool {
	return len(v) >= len(alias) && slices.Equal(v[:len(alias)], alias)
}

// minVersion is the type of a declared minimum version.
var minVersion = func() kind.Type {
	t := kind.Scalar("version", func(text string) (string, error) {
		version := strings.TrimPrefix(strings.ToLower(text), "v")
		if version != "latest" && version != "-" &&
			(version == "" || gkeVersionPattern.FindString(version) != version) {
			return "", fmt.Errorf(
				"%q is not a valid GKE version: write one such as 1.33, 1.33.5 or 1.33.5-gke.1100000, or latest", text)
		}
		return version, nil
	})
	return t.ReadBy(func(text string) (string, error) {
		if !gkeVersionPattern.MatchString(text) {
			return "", fmt.Errorf("%q is not a valid version", text)
		}
		return text, nil
	})
}()

// versionAt reads a version. A missing one is an error, so that it is not mistaken for an old one.
func versionAt(path string) func(kind.Observed) (kind.Value, error) {
	return func(o kind.Observed) (kind.Value, error) {
		v, err := minVersion.ReadValue(o.Get(path))
		if v.Empty() {
			err = cmp.Or(err, errors.New("it is not there"))
		}
		return v, err
	}
}

func meetsMinimum(_ kind.Observed, live, minimum kind.Value) bool {
	return versionOf(live).atLeast(versionOf(minimum))
}

// wouldDowngrade refuses a replacement at a version older than the live one, which GKE may no longer offer.
func wouldDowngrade(o kind.Observed, key string) kind.Refusal {
	minimum := versionOf(o.Value(key))
	if len(minimum) == 0 {
		return kind.Refusal{}
	}
	if live := o.Live(key); slices.Compare(minimum, versionOf(live)[:min(len(minimum), len(versionOf(live)))]) < 0 {
		return kind.Refusal{Reason: "downgrade",
			Message: fmt.Sprintf("it is at %s, and would come back at %s: raise %s to %s first", live.Text(),
				o.Value(key).Text(), key, exportMinor(o, live).Text())}
	}
	return kind.Refusal{}
}

// exportMinor leaves out the patch, which GKE stops offering within weeks.
func exportMinor(_ kind.Observed, v kind.Value) kind.Value {
	if version := versionOf(v); len(version) > 1 {
		return kind.One(fmt.Sprintf("%d.%d", version[0], version[1]))
	}
	return kind.Value{}
}

// upgradePath returns each version to upgrade to in turn, since a control plane moves one minor version at a time.
func upgradePath(live, minimum kind.Value) (path []string) {
	if from, to := versionOf(live), versionOf(minimum); len(from) > 1 && len(to) > 1 && from[0] == to[0] {
		for minor := from[1] + 1; minor < to[1]; minor++ {
			path = append(path, fmt.Sprintf("%d.%d", to[0], minor))
		}
	}
	return append(path, minimum.Text())
}
