package dns

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"salmon/engine"
	"salmon/internal/decl"
	"salmon/nodes"
	"salmon/nodes/gcp/internal/kind"
)

var recordKind = &kind.Kind{
	Name: "dns-record", Doc: "The records of one name and type in a zone. Its id is dns-record/ZONE/NAME/TYPE.",
	Example: `- kind: dns-record
  name: www.example.com
  dns-zone: site
  type: A
  rrdatas: [192.0.2.1]
`,
	Notes: []string{
		"It belongs to the stack that owns its zone. In any other zone it is created if it is absent, " +
			"and changed or deleted only with a standing may: [adopt].",
		"Writing an ALIAS record needs gcloud's beta component.",
		"One in the stack's zone that the recipe lacks is a stray.",
	},
	Roles: []string{"roles/dns.admin"},
	API:   api, Command: "dns record-sets", Collection: "rrsets", Scope: kind.OfParent,
	Parent:    "dns-zone",
	CheckName: checkRecordName, Nameless: true,
	Owner:  kind.Owner{Parent: true, Guest: true, OnlyIfNamed: kind.MayBeByHand},
	Delete: kind.Delete{Data: kind.NoData, HoldsParent: true},
	Fields: []kind.Field{
		{Key: "dns-zone", Type: kind.RefTo("dns-zone"), Change: kind.Fixed, Required: true,
			Doc: "The zone that it lives in: gcloud's --zone."},
		{Key: "name", Path: "name", Type: recordName, Required: true,
			Doc: "The whole name, such as www.example.com or *.example.com."},
		{Key: "type", Path: "type", Type: recordType, Required: true,
			Doc: "Its type. Another type is another record."},
		{Key: "rrdatas", Path: "rrdatas", Type: recordData, Change: kind.Live, Required: true, Read: readData,
			Relation:    kind.InFront,
			CreateFlags: dataFlag,
			Doc: "Its data, an item for each record. Text is quoted and split for you, " +
				"unless it starts with a quote."},
		{Key: "ttl", Path: "ttl", Type: ttl, Change: kind.Live, Absent: "0", Initial: "300",
			Doc: "How long resolvers may keep it, in seconds or as 5m."},
	},
	AlsoReads: []string{"routingPolicy"},
	Reserved:  []string{"location", "routing-policy-type"},
	Locator:   recordLocator{}, Behavior: record{},
}

var (
	recordType = kind.OneOf(strings.Fields(
		"A AAAA ALIAS CAA CNAME DNSKEY DS HTTPS IPSECKEY MX NAPTR NS PTR SPF SRV SSHFP SVCB TLSA TXT")...)

	ttl = func() kind.Type {
		t := kind.Number(0, math.MaxInt32)
		t.Name, t.Form = "duration", nodes.FormText
		t.Parse = func(_ kind.Declared, text string) (string, error) {
			d, err := decl.Duration(text)
			if err == nil && (d%time.Second != 0 || d.Seconds() > math.MaxInt32) {
				err = fmt.Errorf("%q will not do: write whole seconds, such as 300", text)
			}
			return strconv.Itoa(int(d.Seconds())), err
		}
		return t
	}()
)

type record struct{ kind.Default }

func (record) Validate(d kind.Declared) []kind.Flaw {
	name, typ := nameAndType(d)
	switch apex, count := d.Parent().Text("dns-name"), len(d.Value("rrdatas").Items); {
	case apex != "" && !isWithin(name, apex):
		return []kind.Flaw{{Key: "name", Message: fmt.Sprintf("name: it is not in the zone's domain: write %s%s",
			name, strings.TrimSuffix(apex, "."))}}
	case name == apex && typ == "CNAME":
		return []kind.Flaw{{Key: "type", Message: "type: a zone's own name cannot be a CNAME: use A or ALIAS"}}
	case comesWithZone(d, apex):
		return []kind.Flaw{{Key: "type", Message: "a zone's own NS record comes and goes with it: remove this node"}}
	case typ != "CNAME" && d.Stack().Declares(cnameOf(d).Path()) && !cnameOf(d).Absent():
		return []kind.Flaw{{Key: "type", Message: "type: the name has a CNAME too, which must stand alone: keep one"}}
	case count == 0 && !d.Waits("rrdatas"):
		return []kind.Flaw{{Key: "rrdatas", Message: "rrdatas: it is empty: add the record's data"}}
	case count > 1 && typ == "CNAME":
		return []kind.Flaw{{Key: "rrdatas", Message: "rrdatas: a CNAME has one target: keep one"}}
	}
	return nil
}

func cnameOf(r kind.Declared) kind.Declared {
	name, _ := nameAndType(r)
	return r.Stack().Child(r.Parent(), r.Kind().Name, strings.TrimSuffix(name, ".")+"/CNAME")
}

func (record) Links(d kind.Declared) kind.Links { return kind.Links{Needs: delegatedZones(d)} }

// Create refuses what Cloud DNS would: a CNAME stands alone at its name.
func (r record) Create(o kind.Observed) kind.Decision {
	name, typ := nameAndType(o)
	rivals := []kind.Declared{cnameOf(o)}
	if zone := o.Of(o.Parent()); typ == "CNAME" && zone.Exists() {
		rivals = recordsOf(zone)
	}
	for _, rival := range rivals {
		if its, itsType := nameAndType(rival); its == name && itsType != typ && o.Of(rival).Exists() {
			return kind.Decision{Refusal: kind.Objection{Reason: "name-taken", Message: fmt.Sprintf(
				"%s has a record of type %s, and a CNAME cannot share its name with another: "+
					"delete that first, with %s",
				strings.TrimSuffix(name, "."), itsType, howToDelete(rival))}}
		}
	}
	return r.Default.Create(o)
}

func howToDelete(record kind.Declared) string {
	call := record.Call("delete")
	if strings.HasPrefix(call.Name, "*") {
		call.Name = "'" + call.Name + "'"
	}
	return call.String()
}

func (record) State(o kind.Observed) kind.State {
	if o.Get("routingPolicy").Exists() {
		return kind.State{Verdict: engine.Refused, Reason: "routing-policy",
			Message: "it has a routing policy, which rrdatas would replace: manage it with gcloud, or delete it"}
	}
	return kind.Steady
}

// Update restates both keys, since gcloud sends the whole record set.
func (record) Update(o kind.Observed, all kind.Changes) kind.Decision {
	if len(all) == 0 {
		return kind.Decision{}
	}
	flags := append(dataFlag(o, kind.Expected(o, "rrdatas")), "--ttl="+kind.Expected(o, "ttl").Text())
	return kind.Mend(all, o.Call("update", flags...))
}

func (r record) Delete(o kind.Observed, purpose kind.Purpose) kind.Decision {
	if r.MadeBy(o).Name != "" {
		return kind.Decision{Stays: "it goes only with its zone"}
	}
	return r.Default.Delete(o, purpose)
}

func (record) MadeBy(o kind.Observed) kind.Maker {
	if comesWithZone(o, o.Of(o.Parent()).Live("dns-name").Text()) {
		return kind.Maker{Name: "Cloud DNS"}
	}
	return kind.Maker{}
}

func comesWithZone(record kind.Declared, apex string) bool {
	name, typ := nameAndType(record)
	return name == apex && (typ == "NS" || typ == "SOA")
}
