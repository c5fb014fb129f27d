package compute

import (
	"slices"
	"strconv"

	"salmon/engine"
	"salmon/nodes/gcp/internal/keys"
	"salmon/nodes/gcp/internal/kind"
)

// These are the memos of a plan that leaves the instance off on the way to starting it, or with no external
// address on the way to another. A later plan of the same run must not take what it finds for how things should be.
const (
	startOwed   = "start-owed"
	addressOwed = "address-owed"
)

// owesStart reports whether this run, or one that failed or was killed, has yet to start the instance.
func owesStart(o kind.Observed) bool { return o.Memo() == startOwed || isMarkedForStart(o) }

// lastStart is the value of the mark, which so ends with the next start, whoever makes it.
func lastStart(o kind.Observed) string {
	return strconv.FormatInt(max(0, o.Get("lastStartTimestamp").Time().UnixMilli()), 10)
}

func isMarkedForStart(o kind.Observed) bool {
	mark, marked := o.Live("labels").Pairs[kind.StartLabel]
	return marked && mark == lastStart(o)
}

// withStartMark records that a start is owed, where the next run could not tell otherwise: the recipe leaves
// the power as it is found, or a new duration would seem to have expired. It takes the mark off afterwards.
func (c course) withStartMark(o kind.Observed, calls []kind.Call) []kind.Call {
	labels := func(verb, text string) kind.Call {
		call := o.Call(verb, "--labels="+text)
		call.Bookkeeping = true
		return call
	}
	limit, _ := declaredLimit(o)
	needed := c.starts() &&
		(c.stops() && keys.PowerOf(o) == keys.PowerAny || c.changes.Has(limitKeys...) && limit.duration > 0)
	if needed && !isMarkedForStart(o) {
		calls = slices.Insert(calls, 0, labels("add-labels", kind.StartLabel+"="+lastStart(o)))
	}
	_, marked := o.Live("labels").Pairs[kind.StartLabel]
	if needed || marked && o.Claim().Ours && o.Lifecycle() != engine.Observe {
		calls = append(calls, labels("remove-labels", kind.StartLabel))
	}
	return calls
}

// lacksOwedAddress reports whether this run has taken the external address away, and not yet given another.
func lacksOwedAddress(o kind.Observed) bool {
	return o.Memo() == addressOwed && !o.Get(firstInterface+"accessConfigs.0").Exists()
}

// restoreExternalIP gives back the address that a change takes away. An ephemeral one comes back with another IP.
func restoreExternalIP(o kind.Observed, all kind.Changes) []kind.Call {
	held := o.Get(firstInterface + "accessConfigs.0")
	if !all.Has("address") || !held.Exists() || o.Text("address") == kind.None {
		return nil
	}
	flags := slices.Concat(kind.OptionalFlag("--access-config-name", held.Get("name").Str),
		kind.OptionalFlag("--network-tier", held.Get("networkTier").Str), ptrFlags(held))
	if ip := held.Get("natIP").Str; ip != "" && !keys.Reservation(o, kind.One(ip)).Empty() {
		flags = append(flags, "--address="+ip)
	}
	return []kind.Call{o.Call("add-access-config", interfaceFlags(o, flags...)...)}
}
