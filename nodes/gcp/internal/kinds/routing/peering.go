package routing

import (
	"regexp"
	"strings"

	"salmon/engine"
	"salmon/nodes/gcp/internal/kind"
)

var peeringKind = &kind.Kind{
	Name: "peering", Doc: "One side of a peering between two networks.",
	Example: `- kind: peering
  name: to-hub
  network: shop
  peer-network: hub
  import-custom-routes: true
`,
	Notes: []string{"It belongs to the stack that owns its network. It is ok while INACTIVE, " +
		"which it is until the other network has a peering back."},
	Roles: roles,
	API:   kind.ComputeAPI, Command: "compute networks peerings", Collection: "peerings", Scope: kind.OfParent,
	Parent: "network",
	Owner:  kind.Owner{Parent: true, GoesWith: kind.Declared.Parent, OnlyIfNamed: kind.MayBeByHand},
	Delete: kind.Delete{Data: kind.NoData, HoldsParent: true},
	Fields: []kind.Field{
		{Key: "network", Type: kind.RefTo("network"), Change: kind.Fixed, Required: true,
			Doc: "The network whose side it is."},
		{Key: "peer-project", Type: kind.ProjectID, Doc: "The other network's project, if it is another."},
		{Key: "peer-network", Path: "network", Type: peerNetwork, Change: kind.Fixed, Required: true,
			Loose: true,
			CreateFlags: func(_ kind.Observed, v kind.Value) []string {
				return []string{"--peer-network=" + kind.BaseName(v.Text()), "--peer-project=" +
					kind.ProjectIn(v.Text())}
			},
			Doc: "The other network."},
		{Key: "export-custom-routes", Path: "exportCustomRoutes", Type: kind.Boolean, Change: kind.Live,
			Absent: "false",
			Doc:    "Offers static and dynamic routes to the other network."},
		{Key: "import-custom-routes", Path: "importCustomRoutes", Type: kind.Boolean, Change: kind.Live,
			Absent: "false",
			Doc:    "Takes those that it offers."},
		{Key: "stack-type", Path: "stackType", Type: kind.OneOf("IPV4_ONLY", "IPV4_IPV6"), Change: kind.Live,
			Absent: "IPV4_ONLY",
			Doc:    "Whether IPv6 passes too."},
	},
	Outputs: []kind.Output{{Name: "state", Path: "state", Doc: "ACTIVE or INACTIVE."}},
	Unsaid:  []string{"importSubnetRoutesWithPublicIp"},
	Locator: kind.Nested{At: "peerings", ParentFlag: "--network"}, Behavior: peering{},
}

var peerNetwork = func() kind.Type {
	t, network := kind.RefTo("network"), kind.RefTo("network")
	t.Parse = func(d kind.Declared, text string) (string, error) {
		if project := d.Text("peer-project"); project != "" && !strings.Contains(text, "/") {
			text = "projects/" + project + "/global/networks/" + text
		}
		return network.Parse(d, text)
	}
	// The other side may come later, or be closed to the caller.
	t.Lacks = func(kind.Observed, string, string) kind.Objection { return kind.Objection{} }
	return t
}()

// peeringsLock is one for all, since GCP takes one such write at a time over both networks, and they form chains.
const peeringsLock = "the peerings of networks"

type peering struct{ kind.Default }

func (peering) Validate(d kind.Declared) []kind.Flaw {
	switch peer := d.Text("peer-network"); {
	case d.Waits("peer-project"):
		return []kind.Flaw{{Key: "peer-project", Message: "peer-project: it cannot take an output: use a variable"}}
	case peer == d.Parent().Path():
		return []kind.Flaw{{Key: "peer-network", Message: "peer-network: it is the network itself: name another"}}
	case peer != "" && d.Has("peer-project") && kind.ProjectIn(peer) != d.Text("peer-project"):
		return []kind.Flaw{{Key: "peer-project",
			Message: "peer-project: peer-network has another: remove peer-project"}}
	}
	return nil
}

func (peering) Links(kind.Declared) kind.Links { return kind.Links{Lock: peeringsLock} }

func (peering) State(o kind.Observed) kind.State {
	if o.Get("state").Str == "INACTIVE" {
		return kind.State{Verdict: engine.OK, Message: "it is INACTIVE until the other network has a peering back"}
	}
	return kind.Steady
}

func (peering) Status(o kind.Observed) kind.Status {
	return kind.Status{Status: engine.Status{State: o.Get("state").Str}}
}

func (peering) MadeBy(o kind.Observed) kind.Maker {
	if isGooglesPeering(o.Name(), o.Get("network").Str) {
		return kind.Maker{Name: "a service of Google's", Answers: true}
	}
	return kind.Maker{}
}

var googlesPeering = regexp.MustCompile(`-googleapis-com$|^(gke-.*-peer|(redis|filestore)-peer-\d+)$`)

// isGooglesPeering also knows the tenant projects in which Google's services run.
func isGooglesPeering(name, peer string) bool {
	return googlesPeering.MatchString(name) || strings.HasSuffix(kind.ProjectIn(peer), "-tp")
}
