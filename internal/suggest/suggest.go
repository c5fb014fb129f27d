// Package suggest finds the word that somebody meant to type.
package suggest

import (
	"fmt"
	"slices"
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
		// Of two that are equally near, take the one with the same first letter: people seldom mistype that.
		nearer := distance < bestDistance ||
			distance == bestDistance && best != "" && !sameStart(typed, best) && sameStart(typed, word)
		if nearer && distance < len(word) && !areOpposed(typed, strings.ToLower(word)) {
			best, bestDistance = word, distance
		}
	}
	if best == "" {
		return otherwise
	}
	return fmt.Sprintf("did you mean %q?", best)
}

func sameStart(a, b string) bool { return a != "" && b != "" && strings.EqualFold(a[:1], b[:1]) }

var opposites = [][2]string{
	{"enable", "disable"}, {"min", "max"}, {"start", "stop"}, {"import", "export"}, {"internal", "external"},
	{"healthy", "unhealthy"}, {"all", "custom"}, {"ingress", "egress"}, {"accept", "reject"}, {"include", "exclude"},
}

// areOpposed reports whether one name says the reverse of the other, so that taking the hint would do harm.
func areOpposed(a, b string) bool {
	isBreak := func(r rune) bool { return r == '-' || r == '_' }
	first, second := strings.FieldsFunc(a, isBreak), strings.FieldsFunc(b, isBreak)
	onlyIn := func(words, others []string, word string) bool {
		return slices.Contains(words, word) && !slices.Contains(others, word)
	}
	return onlyIn(first, second, "no") || onlyIn(second, first, "no") ||
		slices.ContainsFunc(opposites, func(pair [2]string) bool {
			return onlyIn(first, second, pair[0]) && onlyIn(second, first, pair[1]) ||
				onlyIn(first, second, pair[1]) && onlyIn(second, first, pair[0])
		})
}
