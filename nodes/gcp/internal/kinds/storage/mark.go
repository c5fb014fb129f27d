package storage

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"salmon/nodes/gcp/internal/kind"
)

// A mark is in the labels or, on a bucket that has only just been created, in a lifecycle rule.
// That rule is on users' buckets, and can never change.
type mark struct{ kind.InLabel }

func (m mark) Read(o kind.Observed) kind.Claim {
	if claim := m.InLabel.Read(o); claim.Owner != "" {
		return claim
	}
	return claimInRules(o)
}

const (
	harmlessAction = "AbortIncompleteMultipartUpload"
	ownerPrefix    = kind.StackLabel + "="
	keptPrefix     = kind.KeepLabel + "=true"
)

// markingRule touches no object: it ends unfinished uploads, under names that nobody uses.
func markingRule(claim kind.Claim) string {
	prefixes := strconv.Quote(ownerPrefix + claim.Owner)
	if claim.Kept {
		prefixes += "," + strconv.Quote(keptPrefix)
	}
	return fmt.Sprintf(`{"action":{"type":%q},"condition":{"age":365,"matchesPrefix":[%s]}}`, harmlessAction, prefixes)
}

func claimIn(rule gjson.Result) (claim kind.Claim) {
	if rule.Get("action.type").Str != harmlessAction {
		return claim
	}
	for _, prefix := range kind.TextsAt(rule, "condition.matchesPrefix") {
		if owner, marks := strings.CutPrefix(prefix, ownerPrefix); marks {
			claim.Owner = owner
		}
		claim.Kept = claim.Kept || prefix == keptPrefix
	}
	return claim
}

func claimInRules(o kind.Observed) kind.Claim {
	for _, rule := range o.Get("lifecycle.rule").Array() {
		if claim := claimIn(rule); claim.Owner != "" {
			return claim
		}
	}
	return kind.Claim{}
}

// readOwnRules reads the lifecycle rules that are no mark.
func readOwnRules(o kind.Observed) (kind.Value, error) {
	var own []string
	for _, rule := range o.Get("lifecycle.rule").Array() {
		if claimIn(rule).Owner == "" {
			own = append(own, rule.Raw)
		}
	}
	return lifecycleRules.ReadValue(gjson.Parse("[" + strings.Join(own, ",") + "]"))
}
