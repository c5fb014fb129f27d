package dns

import (
	"fmt"
	"net/netip"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var recordTypes = strings.Fields(
	"A AAAA ALIAS CAA CNAME DNSKEY DS HTTPS IPSECKEY MX NAPTR NS PTR SOA SPF SRV SSHFP SVCB TLSA TXT")

// complete checks a record set, and spells it as Cloud DNS gives it back.
func (rs *recordSet) complete(z *zone) error {
	const field = "entity.rrset."
	rs.Kind, rs.Name, rs.zone = recordKind, strings.ToLower(rs.Name), z.path
	switch {
	case !validDNSName.MatchString(rs.Name) || z.DNSName != "." && !strings.HasSuffix("."+rs.Name, "."+z.DNSName):
		return invalid(field+"name", rs.Name)
	case !slices.Contains(recordTypes, rs.Type):
		return invalid(field+"type", rs.Type)
	case rs.TTL < 0:
		return invalid(field+"ttl", strconv.Itoa(rs.TTL))
	case (len(rs.Data) > 0) == (rs.RoutingPolicy != nil), rs.Type == "CNAME" && len(rs.Data) > 1:
		return invalid(field+"rrdata", strings.Join(rs.Data, ","))
	}
	for i, sent := range rs.Data {
		data, valid := spell(rs.Type, sent)
		if !valid || slices.Contains(rs.Data[:i], data) {
			return invalid(fmt.Sprintf("%srrdata[%d]", field, i), sent)
		}
		rs.Data[i] = data
	}
	return nil
}

// namingData matches the record data that ends in a domain name, which must have a final dot.
var namingData = map[string]*regexp.Regexp{
	"CNAME": validDNSName, "NS": validDNSName, "PTR": validDNSName,
	"MX":  regexp.MustCompile(`^\d+ +\S*\.$`),
	"SRV": regexp.MustCompile(`^(\d+ +){3}\S*\.$`),
}

func spell(recordType, data string) (spelled string, valid bool) {
	switch recordType {
	case "A", "AAAA":
		ip, err := netip.ParseAddr(data)
		return ip.String(), err == nil && ip.Is4() == (recordType == "A")
	case "TXT", "SPF":
		return spellText(data)
	}
	form := namingData[recordType]
	return data, data != "" && (form == nil || form.MatchString(data))
}

var (
	textString = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|[^\s"]+`)
	escape     = regexp.MustCompile(`\\(\d{3}|.)`)
)

// spellText quotes each string of a text record. Without quotes, each word is a string of its own.
func spellText(data string) (spelled string, valid bool) {
	texts := textString.FindAllString(data, -1)
	for i, text := range texts {
		if !strings.HasPrefix(text, `"`) {
			texts[i] = `"` + text + `"`
		}
		if len(escape.ReplaceAllString(texts[i], "."))-len(`""`) > 255 {
			return "", false
		}
	}
	return strings.Join(texts, " "), len(texts) > 0 && strings.TrimSpace(textString.ReplaceAllString(data, "")) == ""
}
