package dns

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"salmon/internal/decl"
	"salmon/nodes"
	"salmon/nodes/gcp/internal/kind"
)

// A reverse zone for part of a /24 has a slash in its name, as in 0/25.2.0.192.in-addr.arpa.
var domainPattern = regexp.MustCompile(
	`^([_a-z0-9][-_a-z0-9]{0,62}\.)+$|^(\d+\.)?\d+/\d+\.(\d+\.){1,3}in-addr\.arpa\.$`)

// root is the DNS root. A zone with this name forwards all of a network's queries.
const root = "."

func parseZoneName(text string) (string, error) {
	if text == root {
		return root, nil
	}
	return parseDomain(text)
}

// isWithin takes two names with their final dots.
func isWithin(name, apex string) bool { return apex == root || strings.HasSuffix("."+name, "."+apex) }

// parseDomain gives a name in lower case, with its final dot.
func parseDomain(text string) (string, error) {
	name := strings.TrimSuffix(strings.ToLower(text), ".") + "."
	if len(name) > 254 || !domainPattern.MatchString(name) {
		return "", fmt.Errorf("%q is not a valid DNS name: write one such as www.example.com, in ASCII", text)
	}
	return name, nil
}

// parseRecordName also accepts a wildcard, and drops the final dot.
func parseRecordName(text string) (string, error) {
	rest, wild := strings.CutPrefix(text, "*.")
	name, err := parseDomain(rest)
	if wild {
		name = "*." + name
	}
	return strings.TrimSuffix(name, "."), err
}

var (
	domain     = kind.Normalised("DNS name", parseZoneName)
	recordName = kind.Normalised("DNS name", parseRecordName)
	recordData = kind.Type{Name: "record data", Form: nodes.FormList, Parse: parseData}
)

// namesAt lists the record types whose data ends in a name, with how many numbers come before the name.
var namesAt = map[string]int{"CNAME": 0, "NS": 0, "PTR": 0, "ALIAS": 0, "MX": 1, "SRV": 3}

// parseData splits at commas only for types whose data cannot hold one, so an output can give several records.
func parseData(d kind.Declared, v nodes.Value) (kind.Value, error) {
	_, typ := nameAndType(d)
	var items []string
	add := func(text string) error {
		if isText(typ) && !strings.HasPrefix(text, `"`) {
			text = quote(text)
		}
		item, err := spell(typ, text)
		items = append(items, item)
		return cmp.Or(err, checkNotRelative(typ, text))
	}
	if _, endsInName := namesAt[typ]; endsInName || typ == "A" || typ == "AAAA" {
		err := decl.Each(v, add)
		return kind.Set(items...), err
	}
	written := v.Items
	if v.Shape != nodes.Listed {
		written = []nodes.Value{v}
	}
	for _, item := range written {
		text, err := decl.Text(item)
		if err = cmp.Or(err, add(text)); err != nil {
			return kind.Value{}, decl.At(item, err)
		}
	}
	return kind.Set(items...), nil
}

// checkNotRelative refuses a relative name, as zone files have. Cloud DNS would read it as a top-level domain.
func checkNotRelative(typ, data string) error {
	words := strings.Fields(data)
	if numbers, endsInName := namesAt[typ]; endsInName && len(words) > numbers &&
		!strings.Contains(words[numbers], ".") {
		return fmt.Errorf("%q would be a top-level domain, since the zone's name is not added: "+
			"write the whole name, as in %[1]s.example.com", words[numbers])
	}
	return nil
}

// readData normalizes the live data, and keeps what it cannot parse unchanged.
func readData(o kind.Observed) (kind.Value, error) {
	if !o.Get("rrdatas").Exists() {
		return kind.Value{}, nil
	}
	_, typ := nameAndType(o)
	items, err := kind.ReadEach(o.Get("rrdatas"), func(item gjson.Result) (string, error) {
		if spelled, err := spell(typ, item.Str); err == nil {
			return spelled, nil
		}
		return item.String(), nil
	})
	return kind.Set(items...), err
}

// spell returns the canonical form of a record's data.
func spell(typ, data string) (string, error) {
	words := strings.Fields(data)
	switch numbers, endsInName := namesAt[typ]; {
	case isText(typ):
		return spellText(data)
	case typ == "A" || typ == "AAAA":
		ip, err := kind.ParseIP(data)
		if err == nil && strings.Contains(ip, ":") != (typ == "AAAA") {
			err = fmt.Errorf("%s does not fit the type %s: use A for IPv4, and AAAA for IPv6", ip, typ)
		}
		return ip, err
	case len(words) == 0:
		return "", errors.New("an item is empty: remove it")
	case endsInName:
		return spellNaming(typ, words, numbers)
	case typ == "DS" || typ == "SSHFP" || typ == "TLSA": // numbers, and a digest in hex
		return strings.ToUpper(strings.Join(words, " ")), nil
	case typ == "CAA" && len(words) == 3 && !strings.HasPrefix(words[2], `"`):
		return words[0] + " " + words[1] + ` "` + words[2] + `"`, nil
	}
	return strings.TrimSpace(data), nil
}

func spellNaming(typ string, words []string, numbers int) (_ string, err error) {
	if len(words) != numbers+1 {
		example := map[string]string{"MX": "10 ", "SRV": "0 5 443 "}[typ] + "host.example.com"
		return "", fmt.Errorf("%q is not valid data for the type %s: write something like %s",
			strings.Join(words, " "), typ, example)
	}
	for i, word := range words[:numbers] {
		number, err := decl.Int(word, 0, math.MaxUint16)
		if words[i] = strconv.Itoa(number); err != nil {
			return "", err
		}
	}
	if words[numbers] != "." { // the root, which says that there is no such service
		words[numbers], err = parseDomain(words[numbers])
	}
	return strings.Join(words, " "), err
}

// dataFlag picks another separator for gcloud's list if the data holds commas.
func dataFlag(_ kind.Observed, v kind.Value) []string {
	all := strings.Join(v.Items, "")
	if !strings.ContainsAny(all, ",^") {
		return []string{"--rrdatas=" + v.Text()}
	}
	separator := "#0#"
	for i := 1; strings.Contains(all, separator[:len(separator)-1]); i++ {
		separator = "#" + strconv.Itoa(i) + "#"
	}
	return []string{"--rrdatas=^" + separator + "^" + strings.Join(v.Items, separator)}
}
