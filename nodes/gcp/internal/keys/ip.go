package keys

import (
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"salmon/nodes/gcp/gcloud"
	"salmon/nodes/gcp/internal/kind"
)

// IPName is how an IP is known among a stack's nodes.
func IPName(p kind.Place, ip string) string { return p.Project + " " + p.Region + " " + ip }

// NameOfIPOrLink returns the name by which a reference is known.
func NameOfIPOrLink(p kind.Place, text string) string {
	if _, err := kind.ParseIP(text); err == nil {
		return IPName(p, text)
	}
	return gcloud.ResourcePath(text)
}

// ReservedAddress is the type of an IP, or of the address that reserves it, or of one of the words.
func ReservedAddress(words ...string) kind.Type {
	ref := kind.RefTo("address")
	t := ref.ReadBy(kind.ParseIP)
	t.Name, t.ReadsTarget = strings.Join(append([]string{"address or IP"}, words...), ", or "), true
	t.Targets = func(d kind.Declared, item string) []string { return []string{NameOfIPOrLink(d.Place(), item)} }
	return t.ParsedBy(func(d kind.Declared, text string) (string, error) {
		if word := strings.ToLower(text); slices.Contains(words, word) {
			return word, nil
		}
		if strings.Trim(text, "0123456789.") == "" || strings.Contains(text, ":") && !strings.Contains(text, "/") {
			return kind.ParseIP(text)
		}
		return ref.ParseText(d, text)
	})
}

// SameIP compares a live IP with a ReservedAddress, since GCP gives back only the IP.
func SameIP(o kind.Observed, live, declared kind.Value) bool {
	if reserved := o.Stack().Of("address", declared.Text()); reserved != nil {
		return !live.Empty() && normalisedIP(o.Of(reserved).Get("address").Str) == live.Text()
	}
	return live.Text() == declared.Text()
}

// normalisedIP normalises an IP. Compute writes out the zeros of an IPv6 address.
func normalisedIP(ip string) string {
	ip, _ = kind.ParseIP(ip) // an invalid IP becomes ""
	return ip
}

// Reservation returns the address that reserves an IP beside the node, or no value.
func Reservation(o kind.Observed, ip kind.Value) kind.Value {
	items := o.List(kind.Everywhere(o.Stack(), "address", o.Place().Project))
	for _, path := range slices.Sorted(maps.Keys(items)) {
		if at := o.Stack().Of("address", path); at != nil && at.Place().Region == o.Place().Region &&
			normalisedIP(gjson.Get(items[path], "address").Str) == ip.Text() {
			return kind.One(path)
		}
	}
	return kind.Value{}
}
