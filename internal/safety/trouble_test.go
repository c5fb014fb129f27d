package safety

import (
	"fmt"
	"path"

	"salmon/internal/sandbox"
)

// takenName is what neighbours call their resources, and what a rename may run into.
const takenName = "taken"

// neighbour returns somebody else's request for a disk, or for an instance that uses what it can of the stack's.
func (s *story) neighbour(zone, kind string) (collection, body string) {
	now := look(s.box)
	labels := pick(s.dice, `{}`, `{"salmon-stack":"other"}`)
	subnet, account, disk := "regions/"+region+"/subnetworks/default", "default", ""
	for _, at := range now.paths() {
		switch collectionOf(at) {
		case "subnetworks":
			subnet = pick(s.dice, subnet, at)
		case "serviceAccounts":
			account = path.Base(at)
		case "disks":
			if len(now[at].Get("users").Array()) == 0 && at == pathIn(zone, "disk", path.Base(at)) {
				disk = fmt.Sprintf(`,{"source":%q}`, at)
			}
		}
	}
	if kind == "disk" {
		return inProject + "/zones/" + zone + "/disks",
			fmt.Sprintf(`{"name":%q,"sizeGb":"10","labels":%s}`, takenName, labels)
	}
	return inProject + "/zones/" + zone + "/instances", fmt.Sprintf(`{"name":%q,"labels":%s,
		"machineType":"zones/%s/machineTypes/e2-micro",
		"networkInterfaces":[{"subnetwork":%q}],"serviceAccounts":[{"email":%q}],
		"disks":[{"boot":true,"autoDelete":true,
			"initializeParams":{"sourceImage":"projects/debian-cloud/global/images/family/debian-12"}}%s]}`,
		pick(s.dice, takenName, takenName, "web"), labels, zone, subnet, account, disk)
}

// No fault keeps a machine from starting more than once, since nothing could be promised then.
// Passing errors are Compute's alone: for other APIs gcloud itself retries for half a minute.
func drawFault(d dice) sandbox.Fault {
	const (
		read  = "GET /compute/.*/"
		write = "(POST|PATCH|DELETE) /compute/v1/projects/[^/]+/(global|(zones|regions)/[^/]+)/[^o]" // no operations
	)
	lists := pick(d, "instances", "disks", "subnetworks", "machineTypes")
	return pick(d,
		sandbox.Fault{Match: read + lists + `(\?|$)`, Status: 403, Skip: d.IntN(3)},
		sandbox.Fault{Match: "GET .*/(serviceAccounts|clusters|nodes)", Status: 403, Skip: d.IntN(2)},
		sandbox.Fault{Match: "GET ", Error: "quota-project", Skip: d.IntN(6), Times: 1},
		sandbox.Fault{Match: read, Status: pick(d, 429, 500, 502, 503), Skip: d.IntN(8), Times: 2},
		sandbox.Fault{Match: read, Unreachable: []string{pick(d, homeZone, otherZone)}},
		sandbox.Fault{Match: write, Status: pick(d, 403, 503), After: d.oneIn(2), Skip: d.IntN(3), Times: 1},
		sandbox.Fault{Match: write, Error: "in-progress", Skip: d.IntN(3), Times: 1},
	)
}

// breakRestart fails an up between a machine's stop and the end of its start.
func breakRestart(d dice) command {
	const machine = "(POST|PATCH) .*/instances/[^/]+/"
	if d.oneIn(8) {
		return command{verb: up, interruptAt: 1 + d.IntN(2)}
	}
	return command{verb: up, fault: new(pick(d,
		sandbox.Fault{Match: machine + "(set|update)", Status: 403, Skip: d.IntN(2)},
		sandbox.Fault{Match: machine + "(set|update)", Operation: "quota"},
		sandbox.Fault{Match: machine + "start", Operation: "stockout", Times: 1},
		sandbox.Fault{Match: machine + "stop", Status: pick(d, 403, 503), After: true, Times: 1},
		sandbox.Fault{Match: `GET .*/instances\?`, Status: 403, Skip: 1 + d.IntN(2)},
	))}
}
