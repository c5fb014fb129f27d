// Package suggest finds the word that somebody meant to type.
package suggest

import (
	"fmt"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Or returns `did you mean "x"?` for the known word nearest to typed, or otherwise if none is near.
func Or(typed string, known []string, otherwise string) string {
	const longestTypo = 200
	if len(typed) > longestTypo {
		return otherwise
	}
	typed = strings.ToLower(typed)
	best, bestDistance := "", max(2, len(typed)/4)+1
	for _, word := range known {
		distance := levenshtein.ComputeDistance(typed, strings.ToLower(word))
		// Of two that are as near, the one that starts alike: people seldom slip on the first letter.
		nearer := distance < bestDistance || distance == bestDistance && best != "" && !sameStart(typed, best) && sameStart(typed, word)
		if nearer && distance < len(word) {
			best, bestDistance = word, distance
		}
	}
	if best == "" {
		return otherwise
	}
	return fmt.Sprintf("did you mean %q?", best)
}

func sameStart(a, b string) bool { return a != "" && b != "" && strings.EqualFold(a[:1], b[:1]) }
