package storage

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"salmon/nodes/gcp/internal/kind"
)

// A mark is in the labels or, on a bucket that has only just been created, in a lifecycle rule. That rule is stored on
// users' buckets, so its form must not change.
type mark struct{ kind.InLabel }

func (m mark) Read(o kind.Observed) kind.Ownership {
	if ownership := m.InLabel.Read(o); ownership.Owner != "" {
		return ownership
	}
	return ownershipInRules(o)
}

const (
	harmlessAction = "AbortIncompleteMultipartUpload"
	ownerPrefix    = kind.StackLabel + "="
	keptPrefix     = kind.KeepLabel + "=true"
)

// markingRule affects no object: it only aborts unfinished uploads, under a prefix that nobody uses.
func markingRule(ownership kind.Ownership) string {
	prefixes := strconv.Quote(ownerPrefix + ownership.Owner)
	if ownership.Kept {
		prefixes += "," + strconv.Quote(keptPrefix)
	}
	return fmt.Sprintf(`{"action":{"type":%q},"condition":{"age":365,"matchesPrefix":[%s]}}`, harmlessAction, prefixes)
}

func ownershipIn(rule gjson.Result) (ownership kind.Ownership) {
	if rule.Get("action.type").Str != harmlessAction {
		return ownership
	}
	for _, prefix := range kind.TextsAt(rule, "condition.matchesPrefix") {
		if owner, marks := strings.CutPrefix(prefix, ownerPrefix); marks {
			ownership.Owner = owner
		}
		ownership.Kept = ownership.Kept || prefix == keptPrefix
	}
	return ownership
}

func ownershipInRules(o kind.Observed) kind.Ownership {
	for _, rule := range o.Get("lifecycle.rule").Array() {
		if ownership := ownershipIn(rule); ownership.Owner != "" {
			return ownership
		}
	}
	return kind.Ownership{}
}

// readOwnRules reads the lifecycle rules, without the one that is salmon's mark.
func readOwnRules(o kind.Observed) (kind.Value, error) {
	var own []string
	for _, rule := range o.Get("lifecycle.rule").Array() {
		if ownershipIn(rule).Owner == "" {
			own = append(own, rule.Raw)
		}
	}
	return lifecycleRules.ReadValue(gjson.Parse("[" + strings.Join(own, ",") + "]"))
}
