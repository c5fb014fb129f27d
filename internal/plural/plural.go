// Package plural counts things in English.
package plural

import "strconv"

// Nodes gives "1 node" or "2 nodes".
func Nodes(n int) string {
	if n == 1 {
		return "1 node"
	}
	return strconv.Itoa(n) + " nodes"
}
