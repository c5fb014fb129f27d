package gcp

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"salmon/engine"
)

const mostNodes = 65000

var nodeCount = number(0, mostNodes)

func isAutoscaled(pool *situation) bool { return pool.expected("enable-autoscaling").text() == "true" }

// readSize returns the sizes that the pool's zones have. Only its instance groups know them: initialNodeCount never changes.
func readSize(s *situation) (value, error) {
	if isAutoscaled(s) {
		return value{}, nil
	}
	groups := s.linksIn("instanceGroupUrls")
	var zones, sizes []string
	for _, path := range groups {
		_, rest, _ := strings.Cut(path, "/zones/")
		zone, _, _ := strings.Cut(rest, "/")
		zones = append(zones, zone)
	}
	if len(zones) == 0 || slices.Contains(zones, "") {
		return value{}, errors.New("it does not name its instance groups")
	}
	managers := s.list(newQuery("compute instance-groups managed list", "selfLink", []string{"targetSize"},
		"--project="+s.project, "--zones="+set(zones...).text()))
	for _, path := range groups {
		_, inProject, _ := strings.Cut(path, "/zones/") // the link may have the project's number
		manager, listed := managers["projects/"+s.project+"/zones/"+inProject]
		if !listed {
			return value{}, fmt.Errorf("its instance group %s is not listed", path)
		}
		size, err := nodeCount.readValue(gjson.Get(manager, "targetSize"))
		if err != nil {
			return value{}, err
		}
		sizes = append(sizes, strconv.Itoa(size.number()))
	}
	return set(sizes...), nil
}

func sameSize(s *situation, sizes, declared value) bool {
	return isAutoscaled(s) || sizes.text() == declared.text()
}

// exportSize leaves out zones of different sizes, which no recipe can say.
func exportSize(_ *situation, sizes value) value {
	if len(sizes.items) > 1 {
		return value{}
	}
	return sizes
}

// firstSizeFlags starts at the minimum, which the autoscaler does not grow to by itself.
func firstSizeFlags(s *situation, size value) []string {
	count := size.number()
	if !s.has("num-nodes") {
		count = max(count, s.values["min-nodes"].number())
	}
	return []string{"--num-nodes=" + strconv.Itoa(count)}
}

func resizePool(s *situation, c change) []engine.Step {
	step := clusterStep(s, "resize", "--num-nodes="+c.declared.text())
	step.Disruptive = slices.ContainsFunc(c.live.items, func(size string) bool { return one(size).number() > c.declared.number() })
	return []engine.Step{step}
}

// limitField is one of autoscaling's limits. GKE takes those per zone or the totals, so an update clears the other sort.
func limitField(key, path string, least int, doc string) field {
	other := "total-"
	if strings.HasPrefix(key, other) {
		other = ""
	}
	return field{
		key: key, path: "autoscaling." + path, value: number(least, mostNodes), change: live, call: "autoscaling", absent: "0", doc: doc, export: onlyIfAutoscaled,
		updateFlags: func(s *situation, c change) []string {
			flags := c.field.flags(s.node, c.declared)
			if s.liveValue(other+"max-nodes").number() > 0 {
				flags = append(flags, "--"+other+"min-nodes=0", "--"+other+"max-nodes=0")
			}
			return flags
		},
	}
}

func onlyIfAutoscaled(s *situation, v value) value {
	if !isAutoscaled(s) {
		return value{}
	}
	return v
}

func checkAutoscaling(n *node) []flaw {
	const enable = "enable-autoscaling"
	for _, key := range []string{"min-nodes", "max-nodes", "total-min-nodes", "total-max-nodes", "location-policy", "enable-autoprovisioning"} {
		switch {
		case !n.has(key) || n.text(key) == "false":
		case n.text(enable) == "false":
			return []flaw{{key, key + " is for autoscaling, which is declared off: remove one of them"}}
		case !n.has(enable):
			n.values[enable] = one("true")
		}
	}
	least, most := "min-nodes", "max-nodes"
	if n.has("total-"+least) || n.has("total-"+most) {
		if n.has(least) || n.has(most) {
			return []flaw{{"total-" + most, "limits per zone and total limits exclude each other: keep one sort"}}
		}
		least, most = "total-"+least, "total-"+most
	}
	switch {
	case n.isTrue(enable) && !n.has(most):
		return []flaw{{enable, "autoscaling needs a maximum: add " + most}}
	case n.text(most) != "" && n.values[least].number() > n.values[most].number():
		return []flaw{{least, least + " is above " + most + ": lower it"}}
	case n.isTrue("enable-autoprovisioning") && n.values[least].number() > 0:
		return []flaw{{least, "an auto-provisioned pool has no minimum: remove " + least}}
	}
	return nil
}
