package gke

import (
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"salmon/internal/decl"
	"salmon/nodes/gcp/internal/kind"
)

// A clusterLocator lists clusters with their pools. The projection keeps masterAuth from ever being printed.
type clusterLocator struct{ kind.Listed }

func (l clusterLocator) Identify(d kind.Draft) kind.Ref {
	ref := l.Listed.Identify(d)
	if auto, _ := decl.Scalar(d.Written(), autopilot, &decl.Report{}, decl.Bool); auto &&
		d.Written()["zone"].String() == "" {
		ref.Place = ref.Within(kind.Regional)
	}
	_, hasZone := d.Written()["zone"]
	_, ok := decl.Scalar(d.Written(), "location", d.Report(), func(text string) (string, error) {
		location, err := parseClusterLocation(text)
		at := ref.At(location)
		if err == nil && (hasZone && at.Zone != ref.Zone || kind.SaysOnlyRegion(d) && at.Region != ref.Region) {
			err = fmt.Errorf("it is %s, and the node also says %s: keep location alone", location, ref.Location())
		}
		ref.Place = at
		return location, err
	})
	if !ok {
		delete(d.Written(), "location") // or its problem would be told again with those of the other keys
	}
	return ref
}

func (clusterLocator) Observe(r kind.Reader) (gjson.Result, error) {
	return gjson.Parse(r.List(r.Query())[r.Place().Location()+"/"+r.Name()]), nil
}

func (clusterLocator) NodeOf(d kind.Declared, key string) kind.Declared {
	location, name, _ := strings.Cut(key, "/")
	return d.Stack().At(d.Kind().Name, d.Place().At(location), name)
}

func parseClusterLocation(text string) (string, error) {
	return kind.ParseLocation(text, "zone or a region, such as europe-west1-b or europe-west1", kind.ZonePattern,
		kind.RegionPattern)
}
