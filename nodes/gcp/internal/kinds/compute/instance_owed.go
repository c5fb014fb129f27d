package compute

import (
	"slices"
	"strconv"

	"salmon/engine"
	"salmon/nodes/gcp/internal/keys"
	"salmon/nodes/gcp/internal/kind"
)

// A plan sets these memos when it stops an instance in order to start it again, or removes an external address in order
// to add another. They tell later plans of the run that the change is only half done.
const (
	startOwed   = "start-owed"
	addressOwed = "address-owed"
)

// owesStart reports whether this run, or one that failed or was killed, has yet to start the instance.
func owesStart(o kind.Observed) bool { return o.Run().Memo == startOwed || isMarkedForStart(o) }

// lastStart is the value of the start label. Any later start changes it, so the label then no longer applies.
func lastStart(o kind.Observed) string {
	return strconv.FormatInt(max(0, o.Get("lastStartTimestamp").Time().UnixMilli()), 10)
}

func isMarkedForStart(o kind.Observed) bool {
	mark, marked := o.Live("labels").Pairs[kind.StartLabel]
	return marked && mark == lastStart(o)
}

// withStartMark adds a label before the calls and removes it after them, so that the next run knows to start the
// instance if this one dies. It is needed with power: any, and when a new duration would look expired.
func (c changePlan) withStartMark(o kind.Observed, calls []kind.Call) []kind.Call {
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
	if needed || marked && o.Ownership().Ours && o.Options().Lifecycle != engine.Observe {
		calls = append(calls, labels("remove-labels", kind.StartLabel))
	}
	return calls
}

// lacksOwedAddress reports whether this run has taken the external address away, and not yet given another.
func lacksOwedAddress(o kind.Observed) bool {
	return o.Run().Memo == addressOwed && !o.Get(firstInterface+"accessConfigs.0").Exists()
}

// restoreExternalIP undoes the removal of the external address. An ephemeral one comes back with another IP.
func restoreExternalIP(o kind.Observed, all kind.Changes) []kind.Call {
	held := o.Get(firstInterface + "accessConfigs.0")
	if !all.Has("address") || !held.Exists() || o.Value("address").Text() == kind.None {
		return nil
	}
	flags := slices.Concat(kind.OptionalFlag("--access-config-name", held.Get("name").Str),
		kind.OptionalFlag("--network-tier", held.Get("networkTier").Str), ptrFlags(held))
	if ip := held.Get("natIP").Str; ip != "" && !keys.Reservation(o, kind.One(ip)).Empty() {
		flags = append(flags, "--address="+ip)
	}
	return []kind.Call{o.Call("add-access-config", interfaceFlags(o, flags...)...)}
}
