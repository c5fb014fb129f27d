package keys

import (
	"fmt"
	"maps"
	"net/netip"
	"slices"

	"github.com/tidwall/gjson"

	"salmon/engine"
	"salmon/nodes/gcp/gcloud"
	"salmon/nodes/gcp/internal/kind"
)

const badAddress engine.Reason = "bad-address"

// A WantedIP is the IP that a key asks for, and the address that reserves it, if one does.
type WantedIP struct {
	key      string
	IP       netip.Addr
	Reserved kind.Observed
}

// WantedIPOf resolves a key of the type ReservedAddress. The IP is invalid if there is none, or none yet.
func WantedIPOf(o kind.Observed, key string) WantedIP {
	w, text := WantedIP{key: key}, o.Value(key).Text()
	if address := o.Stack().Of("address", text); address != nil {
		w.Reserved = o.Of(address)
		text = kind.Expected(w.Reserved, "address").Text()
	}
	w.IP, _ = netip.ParseAddr(text)
	if w.IP.IsValid() && w.Reserved == nil {
		w.Reserved = reservationOf(o, w.IP)
	}
	return w
}

func reservationOf(o kind.Observed, ip netip.Addr) kind.Observed {
	if declared := o.Stack().Provider(IPName(o.Place(), ip.String())); declared != nil {
		return o.Of(declared)
	}
	if address := o.Stack().Of("address", Reservation(o, kind.One(ip.String())).Text()); address != nil {
		return o.Of(address)
	}
	return nil
}

func (w WantedIP) Refusal(why string) kind.Refusal {
	return kind.Refusal{Reason: badAddress, Message: w.key + ": " + why}
}

func (w WantedIP) HeldByOthers(o kind.Observed) kind.Refusal {
	if w.Reserved == nil {
		return kind.Refusal{}
	}
	if others := kind.OtherUsers(o, w.Reserved); len(others) > 0 {
		return kind.Refusal{Reason: "in-use",
			Message: fmt.Sprintf("%s: %s uses %s: name another", w.key, kind.SomeOf(others), w.Reserved.Path())}
	}
	return kind.Refusal{}
}

// NotFreeIn refuses an internal IP that the subnet cannot give.
func (w WantedIP) NotFreeIn(o, subnet kind.Observed) kind.Refusal {
	if subnet == nil {
		return kind.Refusal{}
	}
	if w.Reserved != nil && w.Reserved.Path() != o.Path() && o.Value(w.key).Text() == w.Reserved.Path() &&
		kind.Expected(w.Reserved, "subnet").Text() != subnet.Path() {
		return w.Refusal(fmt.Sprintf("%s is not an address in %s: reserve one there", w.Reserved.Path(), subnet.Path()))
	}
	block := kind.Expected(subnet, "range").Prefix()
	if !w.IP.IsValid() || !block.IsValid() {
		return kind.Refusal{}
	}
	// GCP keeps the first two and the last two.
	if !block.Contains(w.IP.Prev().Prev()) || !block.Contains(w.IP.Next().Next()) {
		return w.Refusal(fmt.Sprintf("%s is not among the usable IPs of %s, which has %s: write one such as %s",
			w.IP, subnet.Path(), block, block.Addr().Next().Next()))
	}
	if w.Reserved != nil && kind.Expected(w.Reserved, "subnet").Text() == subnet.Path() &&
		w.Reserved.Path() != o.Path() {
		if o.Kind().Name == "address" {
			return kind.Refusal{Reason: "in-use",
				Message: fmt.Sprintf("%s: %s reserves %s: write another IP", w.key, w.Reserved.Path(), w.IP)}
		}
		if refusal := w.HeldByOthers(o); refusal.Message != "" {
			return refusal
		}
	}
	// An address may reserve the IP that an instance has.
	if holder := HolderOf(o, "networkIP", w.IP, subnet.Path()); holder != "" && o.Kind().Name != "address" {
		return kind.Refusal{
			Reason: "in-use", Message: fmt.Sprintf("%s: %s has %s: write another IP", w.key, holder, w.IP),
		}
	}
	return kind.Refusal{}
}

// HolderOf returns another instance with the IP at a path of one of its interfaces, in the subnet if one is given.
func HolderOf(o kind.Observed, path string, ip netip.Addr, subnet string) string {
	items := o.List(kind.NewQuery("compute instances list", "selfLink", []string{"networkInterfaces"},
		"--project="+o.Place().Project))
	for _, instance := range slices.Sorted(maps.Keys(items)) {
		for _, nic := range gjson.Get(items[instance], "networkInterfaces").Array() {
			inSubnet := subnet == "" || gcloud.ResourcePath(nic.Get("subnetwork").Str) == subnet
			if instance != o.Path() && inSubnet && nic.Get(path).Str == ip.String() {
				return instance
			}
		}
	}
	return ""
}
