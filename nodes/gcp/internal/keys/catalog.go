package keys

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"salmon/engine"
	"salmon/nodes/gcp/internal/kind"
)

// A catalog is one of Compute's lists of what a zone offers.
type catalog struct{ what, command string }

var (
	MachineTypes     = catalog{"machine type", "compute machine-types"}
	DiskTypes        = catalog{"disk type", "compute disk-types"}
	acceleratorTypes = catalog{"accelerator type", "compute accelerator-types"}
)

func (c catalog) query(project, zone string) engine.Query {
	if c == acceleratorTypes { // its list has no --zones
		return kind.NewQuery(c.command+" list", "name", []string{"maximumCardsPerInstance"}, "--project="+project,
			"--filter=zone~/"+zone+"$ OR zone="+zone)
	}
	return kind.NewQuery(c.command+" list", "name", []string{"accelerators"}, "--project="+project, "--zones="+zone)
}

// Lacks refuses a name that one of the zones does not offer.
func (c catalog) Lacks(o kind.Observed, key, name string, zones []string) kind.Refusal {
	if name == "" {
		return kind.Refusal{}
	}
	for _, zone := range zones {
		if _, found := c.lookUp(o, zone, name); !found {
			offered, _ := kind.ListIfValid(o, c.query(o.Place().Project, zone))
			return kind.NotOffered(key, fmt.Sprintf("%s has no %s %s", zone, c.what, name), name,
				slices.Collect(maps.Keys(offered)),
				fmt.Sprintf("gcloud %s list shows those that it has", c.command))
		}
	}
	return kind.Refusal{}
}

func (c catalog) lookUp(o kind.Observed, zone, name string) (_ gjson.Result, found bool) {
	// No list has the custom machine types.
	if c == MachineTypes && strings.Contains(name, "custom-") {
		described, valid := kind.ListIfValid(o,
			kind.NewQuery(c.command+" describe", "", []string{"name"}, name, "--project="+o.Place().Project,
				"--zone="+zone))
		return gjson.Parse(described[""]), valid
	}
	offered, _ := kind.ListIfValid(o, c.query(o.Place().Project, zone))
	return gjson.Parse(offered[name]), offered[name] != ""
}
