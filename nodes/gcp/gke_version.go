package gcp

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

var gkeVersionPattern = regexp.MustCompile(`^(\d{1,3})\.(\d{1,3})(?:\.(\d{1,4})(?:-gke\.(\d{1,9}))?)?`)

// A gkeVersion is as many of major, minor, patch and GKE's build as were written. Latest and - have none.
type gkeVersion []int

func versionOf(v value) (version gkeVersion) {
	for i, digits := range gkeVersionPattern.FindStringSubmatch(v.text()) {
		if i > 0 && digits != "" {
			version = append(version, one(digits).number())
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
var versionFloor = func() valueType {
	t := scalar("version", func(text string) (string, error) {
		version := strings.TrimPrefix(strings.ToLower(text), "v")
		if version != "latest" && version != "-" && (version == "" || gkeVersionPattern.FindString(version) != version) {
			return "", fmt.Errorf("%q is no GKE version: write one such as 1.33, 1.33.5 or 1.33.5-gke.1100000, or latest", text)
		}
		return version, nil
	})
	t.fromJSON = func(text string) (string, error) {
		if !gkeVersionPattern.MatchString(text) {
			return "", fmt.Errorf("%q is no version", text)
		}
		return text, nil
	}
	return t
}()

// versionAt reads a version. One that is absent must not pass for an old one.
func versionAt(path string) func(*situation) (value, error) {
	return func(s *situation) (value, error) {
		v, err := versionFloor.readValue(s.live.Get(path))
		if v.empty() {
			err = cmp.Or(err, errors.New("it is not there"))
		}
		return v, err
	}
}

func meetsFloor(_ *situation, live, floor value) bool {
	return versionOf(live).atLeast(versionOf(floor))
}

// comesBackOlder objects to a replacement that would be created at a floor which GKE has long passed, and may no longer offer.
func comesBackOlder(s *situation, key string) objection {
	floor := versionOf(s.values[key])
	if len(floor) == 0 {
		return objection{}
	}
	if live := s.liveValue(key); slices.Compare(floor, versionOf(live)[:min(len(floor), len(versionOf(live)))]) < 0 {
		return objection{"downgrade", fmt.Sprintf("it is at %s, and would come back at %s: raise %s to %s first", live.text(), s.text(key), key, exportMinor(s, live).text())}
	}
	return objection{}
}

// exportMinor leaves out the patch, which GKE stops offering within weeks.
func exportMinor(_ *situation, v value) value {
	if version := versionOf(v); len(version) > 1 {
		return one(fmt.Sprintf("%d.%d", version[0], version[1]))
	}
	return value{}
}

// upgradePath returns the versions by which a control plane gets to a floor, since it moves one minor at a time.
func upgradePath(live, floor value) (path []string) {
	if from, to := versionOf(live), versionOf(floor); len(from) > 1 && len(to) > 1 && from[0] == to[0] {
		for minor := from[1] + 1; minor < to[1]; minor++ {
			path = append(path, fmt.Sprintf("%d.%d", to[0], minor))
		}
	}
	return append(path, floor.text())
}
