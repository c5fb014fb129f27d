package property

import (
	"fmt"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"salmon/engine"
	"salmon/nodes/gcp/gcloud"
	"salmon/nodes/gcp/internal/kindtest"
)

// The judge's own lists of what GCP is slow to know of, and slow to list.
var (
	slowToSpread = []string{"project", "service", "service-account", "custom-role", "workload-identity-pool"}
	slowToList   = []string{"project", "service-account", "custom-role"}
)

// refusals are how gcloud prints what an API does not know yet. The last is in words that salmon has never seen.
var refusals = []string{
	"INVALID_ARGUMENT: Service account a@b.iam.gserviceaccount.com does not exist.",
	"PERMISSION_DENIED: Permission 'iam.serviceAccounts.getIamPolicy' denied on resource (or it may not exist).",
	"NOT_FOUND: Requested entity was not found.",
	"HTTPError 400: Invalid request: Provided CLOUD_IAM_SERVICE_ACCOUNT: a@b, does not exist.",
	"FAILED_PRECONDITION: The principal is a stranger here.",
}

// A lag refuses the writes that rely on something new, and keeps that out of its list. The nil one does nothing.
type lag struct {
	*cloud
	// spread and listed are the times that it takes.
	spread, listed time.Duration
	wording        string
	created        map[engine.ID]time.Time
	refused, hid   int
}

func (l *lag) note(e event) {
	if l != nil && e.effect == creates {
		l.created[e.id] = time.Now()
	}
}

func (l *lag) isNew(id engine.ID, span time.Duration, kinds ...string) bool {
	return l.has(id) && slices.Contains(kinds, kindtest.KindOf(id)) && time.Since(l.created[id]) < span
}

func (l *lag) refusal(w write) error {
	// A teammate is taken to have waited.
	if l == nil || w.stack == "" || w.declared.Version == nil || l.effectOf(w) != creates {
		return nil
	}
	for _, used := range append([]engine.ID{w.declared.Holder}, w.declared.Uses...) {
		if l.isNew(used, l.spread, slowToSpread...) || l.awaitsGrant(w, used) {
			l.refused++
			return gcloud.Interpret(engine.Query{}, "", "ERROR: (gcloud) "+l.wording, 1).Err
		}
	}
	return nil
}

// awaitsGrant is for what uses a resource as an account that has just been given a role on it.
func (l *lag) awaitsGrant(w write, used engine.ID) bool {
	return !isGrant(w.id) && slices.ContainsFunc(l.inOrder(), func(grant resource) bool {
		return grant.Holder == used && l.isNew(grant.ID, l.spread, "iam-binding") &&
			slices.ContainsFunc(w.declared.Uses, grant.isGrantTo)
	})
}

func (l *lag) stale(q engine.Query, listing engine.Listing) engine.Listing {
	if l == nil || q.Index == "" {
		return listing
	}
	for _, r := range l.inOrder() {
		if r.manager == "" || !l.isNew(r.ID, l.listed, slowToList...) {
			continue
		}
		for name := range kindtest.PlainQueries(q) {
			before := len(listing.Items)
			maps.DeleteFunc(listing.Items, func(key, _ string) bool { return r.Makes[name][key] != nil })
			l.hid += before - len(listing.Items)
		}
	}
	return listing
}

// lagOf draws times of up to four minutes. A list may be slower than the other APIs, or quicker.
func lagOf(s *story) *lag {
	upTo := func(most time.Duration) time.Duration { return time.Duration(s.Int64N(int64(most))) }
	return &lag{
		cloud: s.cloud, spread: upTo(4 * time.Minute), listed: upTo(pick(s.dice, time.Second, 4*time.Minute)),
		wording: pick(s.dice, refusals...), created: map[engine.ID]time.Time{},
	}
}

// tellUnderALag goes on with the usual scenes, in which whatever is made again is new again.
func (s *story) tellUnderALag() {
	s.lag = lagOf(s)
	s.told = append(s.told, remark(fmt.Sprintf("What is new takes %s to spread, and %s to be listed.",
		s.lag.spread, s.lag.listed)))
	first := s.playOnce(command{verb: pick(s.dice, up, upByPlan)})
	for _, result := range first.results {
		if !result.Good() {
			s.broken = append(s.broken, fmt.Sprintf("the first up left %s: %s", result.ID, result.Plan.Message))
		}
	}
	s.broken = append(s.broken, repeated(first, s.playOnce(command{verb: up}))...)
	pick(s.dice, scenes...)(s)
}

func TestOneUpIsEnoughUnderALag(t *testing.T) {
	if *useGcloud {
		t.Skip("-real is set")
	}
	all := slices.DeleteFunc(loadRecordings(t), func(r *recording) bool {
		return !slices.ContainsFunc(r.ids, func(id engine.ID) bool {
			return slices.Contains(slowToSpread, kindtest.KindOf(id))
		})
	})
	var usual []uint64
	for seed := range uint64(usualStories / 6) {
		usual = append(usual, seed+1)
	}
	var refused, hid int
	for seed := range seeds(usual, 1) {
		s := inMemory(t, recordingFor(all, seed), seed, (*story).tellUnderALag)
		conclude(t, s, seed)
		refused, hid = refused+s.lag.refused, hid+s.lag.hid
	}
	t.Logf("%d writes were refused, and %d items were kept out of lists", refused, hid)
	if *firstSeed == 0 {
		assert.NotZero(t, refused)
		assert.NotZero(t, hid)
	}
}
