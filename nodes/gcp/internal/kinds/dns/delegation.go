package dns

import (
	"slices"
	"strings"

	"salmon/nodes/gcp/internal/kind"
)

// delegatedZones returns the paths of the declared public zones that have the name of a declared NS record.
// The record needs them, so that a down deletes it first.
func delegatedZones(record kind.Declared) (paths []string) {
	name, typ := nameAndType(record)
	if typ != "NS" || !record.Options().InRecipe() || record.Options().Undeclared {
		return nil
	}
	for _, z := range record.Stack().All("dns-zone") {
		if z.Value("dns-name").Text() == name && z.Value("visibility").Text() != "private" &&
			z.Path() != record.Parent().Path() {
			paths = append(paths, z.Path())
		}
	}
	return paths
}

// whyDelegated blocks a zone's delete while an NS record points to its name servers. Other customers share those, so
// anyone could then create a zone that answers for the name.
func whyDelegated(z kind.Observed, purpose kind.Purpose) string {
	name := z.Live("dns-name").Text()
	if z.Live("visibility").Text() == "private" {
		return ""
	}
	servers := kind.TextsAt(z.Get("nameServers"), "@this")
	isItsServer := func(host string) bool { return slices.Contains(servers, host) }
	for _, other := range slices.Concat(z.Existing("dns-zone"), z.Stack().All("dns-zone")) {
		if above := z.Of(other); !above.Exists() || !strings.HasSuffix(name, "."+above.Live("dns-name").Text()) {
			continue
		}
		ns := z.Of(z.Stack().Child(other, "dns-record", strings.TrimSuffix(name, ".")+"/NS"))
		if !ns.Exists() || purpose == kind.ForDown && slices.Contains(delegatedZones(ns), z.Path()) {
			continue
		}
		if slices.ContainsFunc(ns.Live("rrdatas").Items, isItsServer) {
			return "an NS record in the zone " + other.Name() + " delegates to it, and anyone could then take over " +
				strings.TrimSuffix(name, ".") + ": delete that record first, with " + howToDelete(ns)
		}
	}
	return ""
}
