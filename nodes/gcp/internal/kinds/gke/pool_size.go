package gke

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"salmon/nodes/gcp/internal/kind"
)

const mostNodes = 65000

var nodeCount = kind.Number(0, mostNodes)

func isAutoscaled(pool kind.Observed) bool {
	return kind.Expected(pool, "enable-autoscaling").Text() == "true"
}

// readSize returns the sizes that the pool's zones have. Only its instance groups know them:
// initialNodeCount never changes.
func readSize(o kind.Observed) (kind.Value, error) {
	if isAutoscaled(o) {
		return kind.Value{}, nil
	}
	groups := kind.LinksIn(o, "instanceGroupUrls")
	var zones, sizes []string
	for _, path := range groups {
		_, rest, _ := strings.Cut(path, "/zones/")
		zone, _, _ := strings.Cut(rest, "/")
		zones = append(zones, zone)
	}
	if len(zones) == 0 || slices.Contains(zones, "") {
		return kind.Value{}, errors.New("it does not name its instance groups")
	}
	managers := o.List(kind.NewQuery("compute instance-groups managed list", "selfLink", []string{"targetSize"},
		"--project="+o.Project(), "--zones="+kind.Set(zones...).Text()))
	for _, path := range groups {
		_, inProject, _ := strings.Cut(path, "/zones/") // the link may have the project's number
		manager, listed := managers["projects/"+o.Project()+"/zones/"+inProject]
		if !listed {
			return kind.Value{}, fmt.Errorf("its instance group %s is not listed", path)
		}
		size, err := nodeCount.ReadValue(gjson.Get(manager, "targetSize"))
		if err != nil {
			return kind.Value{}, err
		}
		sizes = append(sizes, strconv.Itoa(size.Number()))
	}
	return kind.Set(sizes...), nil
}

func sameSize(o kind.Observed, sizes, declared kind.Value) bool {
	return isAutoscaled(o) || sizes.Text() == declared.Text()
}

// exportSize leaves out zones of different sizes, which no recipe can say.
func exportSize(_ kind.Observed, sizes kind.Value) kind.Value {
	if len(sizes.Items) > 1 {
		return kind.Value{}
	}
	return sizes
}

// firstSizeFlags starts at the minimum, which the autoscaler does not grow to by itself.
func firstSizeFlags(o kind.Observed, size kind.Value) []string {
	count := size.Number()
	if !o.Has("num-nodes") {
		count = max(count, o.Value("min-nodes").Number())
	}
	return []string{"--num-nodes=" + strconv.Itoa(count)}
}

func resizePool(o kind.Observed, c kind.Change) []kind.Call {
	call := clusterStep(o, "resize", "--num-nodes="+c.Declared.Text())
	call.Disruptive = slices.ContainsFunc(c.Live.Items, func(size string) bool {
		return kind.One(size).Number() > c.Declared.Number()
	})
	return []kind.Call{call}
}

// limitField is one of autoscaling's limits. GKE takes those per zone or the totals,
// so an update clears the other sort.
func limitField(key, path string, least int, doc string) kind.Field {
	other := "total-"
	if strings.HasPrefix(key, other) {
		other = ""
	}
	return kind.Field{
		Key: key, Path: "autoscaling." + path, Type: kind.Number(least, mostNodes), Change: kind.Live,
		Group: "autoscaling", Absent: "0", Doc: doc, Export: onlyIfAutoscaled, Reset: resetLimit(key),
		UpdateFlags: func(o kind.Observed, c kind.Change) []string {
			flags := c.Field.Flags(o, c.Declared)
			if o.Live(other+"max-nodes").Number() > 0 {
				flags = append(flags, "--"+other+"min-nodes=0", "--"+other+"max-nodes=0")
			}
			return flags
		},
	}
}

// resetLimit resets only a minimum beside its own maximum. Other limits go with their sort, or with autoscaling.
func resetLimit(key string) kind.Reset {
	return kind.ResetTo("0").If(func(o kind.Observed) bool { return o.Has(strings.Replace(key, "min-", "max-", 1)) })
}

func onlyIfAutoscaled(o kind.Observed, v kind.Value) kind.Value {
	if !isAutoscaled(o) {
		return kind.Value{}
	}
	return v
}

// autoscalingKeyOf returns the first declared key that implies autoscaling, or "".
func autoscalingKeyOf(d kind.Declared) string {
	for _, key := range []string{"min-nodes", "max-nodes", "total-min-nodes", "total-max-nodes", "location-policy",
		"enable-autoprovisioning"} {
		if d.Has(key) && d.Text(key) != "false" {
			return key
		}
	}
	return ""
}

func implyAutoscaling(d kind.Values) {
	if autoscalingKeyOf(d) != "" && !d.Has("enable-autoscaling") {
		d.Set("enable-autoscaling", kind.One("true"))
	}
}

func checkAutoscaling(d kind.Declared) []kind.Flaw {
	const enable = "enable-autoscaling"
	if key := autoscalingKeyOf(d); key != "" && d.Text(enable) == "false" {
		return []kind.Flaw{{Key: key, Message: key + " is for autoscaling, which is declared off: remove one of them"}}
	}
	least, most := "min-nodes", "max-nodes"
	if d.Has("total-"+least) || d.Has("total-"+most) {
		if d.Has(least) || d.Has(most) {
			return []kind.Flaw{{Key: "total-" + most,
				Message: "limits per zone and total limits exclude each other: keep one sort"}}
		}
		least, most = "total-"+least, "total-"+most
	}
	switch {
	case d.IsTrue(enable) && !d.Has(most):
		return []kind.Flaw{{Key: enable, Message: "autoscaling needs a maximum: add " + most}}
	case d.Text(most) != "" && d.Value(least).Number() > d.Value(most).Number():
		return []kind.Flaw{{Key: least, Message: least + " is above " + most + ": lower it"}}
	case d.IsTrue("enable-autoprovisioning") && d.Value(least).Number() > 0:
		return []kind.Flaw{{Key: least, Message: "an auto-provisioned pool has no minimum: remove " + least}}
	}
	return nil
}
