package keys

import (
	"errors"
	"fmt"
	"slices"

	"salmon/nodes"
	"salmon/nodes/gcp/internal/kind"
)

// Each zone costs a read of its own for some kinds.
const maxZones = 30

// ZonesField goes with ZoneOutput. The driver does the rest.
var ZonesField = kind.Field{
	Key: "zones", Type: kind.Type{Name: "zone", Form: nodes.FormList, Parse: parseZones},
	Doc: "In place of zone: it lives in whichever of these has it, " +
		"and is created in the first that has capacity and quota.",
}

var ZoneOutput = kind.Output{
	Name: "zone", Doc: "The zone that has it, for a node with zones.",
	Read: func(o kind.Observed) string {
		if !o.Has(ZonesField.Key) {
			return ""
		}
		return o.Place().Zone
	},
}

func parseZones(d kind.Declared, v nodes.Value) (kind.Value, error) {
	list := kind.ListOf(kind.Scalar("zone", kind.ParseZone))
	zones, err := list.Parse(d, v)
	switch {
	case err != nil:
		return kind.Value{}, err
	case len(zones.Items) == 0:
		return kind.Value{}, errors.New("it names none: add a zone, or leave the key out")
	case len(zones.Items) > maxZones:
		return kind.Value{}, fmt.Errorf("it names more than %d: keep the likeliest", maxZones)
	}
	for i, zone := range zones.Items {
		if slices.Contains(zones.Items[:i], zone) {
			return kind.Value{}, fmt.Errorf("%s is there twice: keep one", zone)
		}
	}
	return zones, nil
}
