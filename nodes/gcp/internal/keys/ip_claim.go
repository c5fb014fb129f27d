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

// An IPClaim is the IP that a key asks for, and the address that reserves it, if one does.
type IPClaim struct {
	key      string
	IP       netip.Addr
	Reserved kind.Observed
}

// ClaimedIP resolves a key of the type reservedAddress. The IP is invalid if there is none, or none yet.
func ClaimedIP(o kind.Observed, key string) IPClaim {
	c, text := IPClaim{key: key}, o.Text(key)
	if address := o.Stack().Of("address", text); address != nil {
		c.Reserved = o.Of(address)
		text = kind.Expected(c.Reserved, "address").Text()
	}
	c.IP, _ = netip.ParseAddr(text)
	if c.IP.IsValid() && c.Reserved == nil {
		c.Reserved = reservationOf(o, c.IP)
	}
	return c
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

func (c IPClaim) Objection(why string) kind.Objection {
	return kind.Objection{Reason: badAddress, Message: c.key + ": " + why}
}

func (c IPClaim) HeldByOthers(o kind.Observed) kind.Objection {
	if c.Reserved == nil {
		return kind.Objection{}
	}
	if others := kind.OtherUsers(o, c.Reserved); len(others) > 0 {
		return kind.Objection{Reason: "in-use",
			Message: fmt.Sprintf("%s: %s uses %s: name another", c.key, kind.SomeOf(others), c.Reserved.Path())}
	}
	return kind.Objection{}
}

// NotFreeIn objects to an internal IP that the subnet cannot give.
func (c IPClaim) NotFreeIn(o, subnet kind.Observed) kind.Objection {
	if subnet == nil {
		return kind.Objection{}
	}
	if c.Reserved != nil && c.Reserved.Path() != o.Path() && o.Text(c.key) == c.Reserved.Path() &&
		kind.Expected(c.Reserved, "subnet").Text() != subnet.Path() {
		return c.Objection(fmt.Sprintf("%s is no address in %s: reserve one there", c.Reserved.Path(), subnet.Path()))
	}
	block := kind.Expected(subnet, "range").Prefix()
	if !c.IP.IsValid() || !block.IsValid() {
		return kind.Objection{}
	}
	// GCP keeps the first two and the last two.
	if !block.Contains(c.IP.Prev().Prev()) || !block.Contains(c.IP.Next().Next()) {
		return c.Objection(fmt.Sprintf("%s is not among the usable IPs of %s, which has %s: write one such as %s",
			c.IP, subnet.Path(), block, block.Addr().Next().Next()))
	}
	if c.Reserved != nil && kind.Expected(c.Reserved, "subnet").Text() == subnet.Path() &&
		c.Reserved.Path() != o.Path() {
		if o.Kind().Name == "address" {
			return kind.Objection{Reason: "in-use",
				Message: fmt.Sprintf("%s: %s reserves %s: write another IP", c.key, c.Reserved.Path(), c.IP)}
		}
		if objection := c.HeldByOthers(o); objection.Message != "" {
			return objection
		}
	}
	// An address may reserve the IP that an instance has.
	if holder := HolderOf(o, "networkIP", c.IP, subnet.Path()); holder != "" && o.Kind().Name != "address" {
		return kind.Objection{
			Reason: "in-use", Message: fmt.Sprintf("%s: %s has %s: write another IP", c.key, holder, c.IP),
		}
	}
	return kind.Objection{}
}

// HolderOf returns another instance with the IP at a path of one of its interfaces, in the subnet if one is given.
func HolderOf(o kind.Observed, path string, ip netip.Addr, subnet string) string {
	items := o.List(kind.NewQuery("compute instances list", "selfLink", []string{"networkInterfaces"},
		"--project="+o.Project()))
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
