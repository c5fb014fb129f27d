package dns

import (
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"salmon/engine"
	"salmon/internal/decl"
	"salmon/nodes"
	"salmon/nodes/gcp/internal/kind"
)

// A recordLocator names a record NAME/TYPE, with the name in lower case and without its final dot.
type recordLocator struct{ kind.Listed }

// nameAndType gives the name as Cloud DNS spells it.
func nameAndType(record kind.Declared) (name, typ string) {
	name, typ = record.Name(), ""
	if at := strings.LastIndex(name, "/"); at >= 0 {
		name, typ = name[:at], name[at+1:]
	}
	return name + ".", typ
}

func checkRecordName(name string) error {
	_, err := parseRecordName(name)
	return err
}

func (recordLocator) Identify(d kind.Draft) kind.Identity {
	id := d.Identity()
	typ, typed := decl.Scalar(d.Written(), "type", d.Report(), func(text string) (string, error) {
		return recordType.ParseText(d, strings.TrimSpace(text))
	})
	if _, declared := d.Written()["type"]; !declared {
		d.Report().Addf(nodes.Pos{}, "it has no type: add one, such as type: A")
	}
	if name, err := parseRecordName(id.Name); typed && err == nil {
		id.Name = name + "/" + typ
	}
	return id
}

func zoneFlags(record kind.Declared) []string {
	return []string{"--zone=" + record.Parent().Name(), "--project=" + record.Place().Project}
}

func (recordLocator) List(d kind.Declared, w kind.Where) engine.Query {
	return kind.NewQuery(d.Kind().Command.Group+" list", "name type", w.Fields, zoneFlags(d)...)
}

func (recordLocator) Observe(r kind.Reader) (gjson.Result, error) {
	if !r.Of(r.Parent()).Exists() {
		return gjson.Result{}, nil
	}
	name, typ := nameAndType(r)
	items, wanted := r.List(r.Query()), name+"/"+typ
	if item, found := items[wanted]; found {
		return gjson.Parse(item), nil
	}
	for key, item := range items {
		if strings.EqualFold(key, wanted) {
			return gjson.Parse(item), nil
		}
	}
	return gjson.Result{}, nil
}

func (recordLocator) NodeOf(d kind.Declared, key string) kind.Declared {
	name, typ, _ := strings.Cut(key, "./")
	return d.Stack().Child(d.Parent(), d.Kind().Name, strings.ToLower(name)+"/"+typ)
}

func (recordLocator) Call(d kind.Declared, verb string) kind.Call {
	name, typ := nameAndType(d)
	call := kind.NewCall(d.Kind().Command.Group, verb, name, append([]string{"--type=" + typ}, zoneFlags(d)...)...)
	if typ == "ALIAS" && verb != "delete" {
		call.Track = "beta" // the GA track crashes on ALIAS data
	}
	return call
}

// recordsOf returns a node for every record in a zone.
func recordsOf(zone kind.Observed) (records []kind.Declared) {
	blank := zone.Stack().Child(zone, "dns-record", "")
	for _, key := range slices.Sorted(maps.Keys(zone.List(blank.Query()))) {
		records = append(records, recordLocator{}.NodeOf(blank, key))
	}
	return records
}
