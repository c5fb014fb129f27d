package core

import (
	"strings"
)

// Relative cuts a URL or a path down to its part from "projects/" on.
func Relative(link string) string {
	if strings.HasPrefix(link, "projects/") {
		return link
	}
	if _, rest, ok := strings.Cut(link, "/projects/"); ok {
		return "projects/" + rest
	}
	return link
}

// SegmentAfter gives the name that follows a collection in a path, or "".
func SegmentAfter(link, collection string) string {
	segments := strings.Split(Relative(link), "/")
	for i := range len(segments) - 1 {
		if segments[i] == collection {
			return segments[i+1]
		}
	}
	return ""
}
