package kind

import (
	"fmt"
	"regexp"
	"strings"
)

func BaseName(path string) string { return path[strings.LastIndex(path, "/")+1:] }

var (
	namePattern    = regexp.MustCompile(`^[a-z]([-a-z0-9]*[a-z0-9])?$`)
	ProjectPattern = regexp.MustCompile(`^([a-z][-a-z0-9.]{0,60}:)?[a-z]([-a-z0-9]{0,28}[a-z0-9])?$`)
	RegionPattern  = regexp.MustCompile(`^[a-z]{1,20}(-[a-z]{1,20}){1,2}[0-9]{1,3}$`)
	ZonePattern    = regexp.MustCompile(`^[a-z]{1,20}(-[a-z]{1,20}){1,2}[0-9]{1,3}-[a-z][a-z0-9]{0,5}$`)
)

// NameUpTo checks a name. gcloud would take one with slashes as a path, and act on another project.
func NameUpTo(longest int) func(string) error {
	return func(name string) error {
		if len(name) > longest || !namePattern.MatchString(name) {
			return fmt.Errorf("%q is not a valid name: use at most %d lower-case letters, digits and hyphens, "+
				"starting with a letter and not ending with a hyphen", name, longest)
		}
		return nil
	}
}

var CheckResourceName = NameUpTo(63)

func ParseProject(text string) (string, error) {
	if text = strings.TrimSpace(text); !ProjectPattern.MatchString(text) {
		return "", fmt.Errorf(
			"%q is not a valid project id: write the id, such as my-project-123, not the name or the number", text)
	}
	return text, nil
}

func ParseRegion(text string) (string, error) {
	return ParseLocation(text, "region, such as europe-west1", RegionPattern)
}

func ParseZone(text string) (string, error) {
	return ParseLocation(text, "zone, such as europe-west1-b", ZonePattern)
}

func ParseLocation(text, what string, patterns ...*regexp.Regexp) (string, error) {
	location := strings.ToLower(strings.TrimSpace(text))
	if strings.Contains(location, "zones/") || strings.Contains(location, "regions/") {
		location = BaseName(location)
	}
	for _, pattern := range patterns {
		if pattern.MatchString(location) {
			return location, nil
		}
	}
	return "", fmt.Errorf("%q is not valid: write a %s", text, what)
}

func CheckProject(name string) error {
	_, err := ParseProject(name)
	return err
}

// ProjectIn returns the project of a path or URL, or "".
func ProjectIn(link string) string {
	_, rest, _ := strings.Cut("/"+link, "/projects/")
	project, _, _ := strings.Cut(rest, "/")
	return project
}
