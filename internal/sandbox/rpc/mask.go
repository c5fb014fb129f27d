package rpc

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"salmon/internal/sandbox/core"
)

// Masked gives a copy of current in which each field of an update mask is as it was sent, or gone if it was not.
func Masked[T any](current *T, sent gjson.Result, mask string) (next *T, err error) {
	if mask == "" {
		return nil, InvalidArgument("The update_mask must be set, and must contain a non-empty paths list.")
	}
	next = current
	for field := range strings.SplitSeq(core.CamelCase(mask), ",") {
		values := []string{"null"} // A merge patch would merge a map, so the field is cleared first.
		if value := sent.Get(field); value.Exists() {
			values = append(values, value.Raw)
		} else if !gjson.GetBytes(core.Encode(next), field).Exists() {
			continue // Clearing it would bring its parents into being.
		}
		for _, patch := range values {
			for _, name := range slices.Backward(strings.Split(field, ".")) {
				patch = fmt.Sprintf("{%q:%s}", name, patch)
			}
			if next, err = core.Patched(next, []byte(patch)); err != nil {
				return nil, err
			}
		}
	}
	return next, nil
}
