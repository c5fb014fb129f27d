package keys

import (
	"regexp"

	"salmon/nodes/gcp/internal/kind"
)

// GKE answers for what it makes: its cluster uses the same network, subnet and account.
var GKE = kind.Maker{Name: "GKE", Answers: true}

// MadeByGKE knows GKE's resources by name, where nothing else tells them apart.
func MadeByGKE(o kind.Observed, names *regexp.Regexp) kind.Maker {
	if names.MatchString(o.Name()) && o.Claim().Owner == "" {
		return GKE
	}
	return kind.Maker{}
}
