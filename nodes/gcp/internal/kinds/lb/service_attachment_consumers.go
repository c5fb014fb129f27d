package lb

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"salmon/nodes/gcp/gcloud"
	"salmon/nodes/gcp/internal/kind"
)

// listsChanged is the memo of a run that has changed who may connect.
const listsChanged = "lists-changed"

var admissionKeys = []string{
	"connection-preference", "consumer-accept-list", "consumer-reject-list", "reconcile-connections",
}

// Update changes the lists even if excluded endpoints stay connected, since that keeps new ones out.
func (a attachment) Update(o kind.Observed, all kind.Changes) kind.Decision {
	decision := a.Default.Update(o, all)
	if all.Has(admissionKeys...) {
		decision.Memo = listsChanged
	}
	excluded := excludedConsumers(o)
	if len(excluded) == 0 {
		return decision
	}
	reconciles := kind.Expected(o, "reconcile-connections").IsTrue()
	refusal := kind.Refusal{Reason: "still-connected", Message: "its lists exclude " + kind.SomeOf(excluded) +
		", but GCP keeps a connection that it has accepted: to end that, " +
		"declare reconcile-connections: true, and add the consumer to consumer-reject-list"}
	switch {
	case len(all) == 0:
		decision.Refusal, decision.Passing = refusal, reconciles && o.Run().Memo == listsChanged
	case !reconciles:
		decision.Note = refusal
	}
	return decision
}

// excludedConsumers returns the projects of the connected endpoints that the updated lists exclude.
func excludedConsumers(o kind.Observed) []string {
	waits := func(key string) bool { return o.Value(key).Waits() }
	if !slices.ContainsFunc(admissionKeys, o.Has) || slices.ContainsFunc(admissionKeys, waits) {
		return nil
	}
	manual := kind.Expected(o, "connection-preference").Text() == "ACCEPT_MANUAL"
	var projects []string
	for _, endpoint := range o.Get("connectedEndpoints").Array() {
		if status := endpoint.Get("status").Str; !strings.HasPrefix(status, "ACCEPTED") && status != "NEEDS_ATTENTION" {
			continue
		}
		rejected, _ := isListed(o, "consumer-reject-list", endpoint)
		if _, maybe := isListed(o, "consumer-accept-list", endpoint); rejected || manual && !maybe {
			projects = append(projects, projectOf(endpoint))
		}
	}
	return kind.Set(projects...).Items
}

// isListed answers only maybe when one side is the number of a project that cannot be read.
func isListed(o kind.Observed, key string, endpoint gjson.Result) (surely, maybe bool) {
	network := gcloud.ResourcePath(endpoint.Get("consumerNetwork").Str)
	for _, item := range kind.Expected(o, key).Items {
		listed, _, _ := strings.Cut(item, "=")
		own := projectOf(endpoint)
		if strings.Contains(listed, "/") {
			if kind.BaseName(listed) != kind.BaseName(network) {
				continue
			}
			listed, own = kind.ProjectIn(gcloud.ResourcePath(listed)), kind.ProjectIn(network)
		}
		same, known := kind.CompareProjects(o, listed, own)
		surely, maybe = surely || same && known, maybe || same || !known
	}
	return surely, maybe
}

func projectOf(endpoint gjson.Result) string {
	return kind.ProjectIn(gcloud.ResourcePath(endpoint.Get("endpoint").Str))
}
