package keys

import "strings"

// URLs spells paths of Compute as a list for a flag. Unlike a name, a URL leaves gcloud no scope to guess.
func URLs(paths ...string) string {
	urls := make([]string, len(paths))
	for i, path := range paths {
		urls[i] = "https://www.googleapis.com/compute/v1/" + path
	}
	return strings.Join(urls, ",")
}
