package network

import (
	"salmon/nodes/gcp/internal/keys"
	"salmon/nodes/gcp/internal/kind"
)

var routerKind = &kind.Kind{
	Name: "router", Doc: "A Cloud Router, in which NATs live.",
	Example: `- kind: router
  name: shop
  network: shop
`,
	Roles: []string{"roles/compute.networkAdmin"},
	API:   kind.ComputeAPI, Command: "compute routers", Collection: "routers", Scope: kind.Regional,
	Owner:  kind.Owner{Mark: kind.InDescription},
	Delete: kind.Delete{Loses: "its NATs", Data: kind.NoData, Guarded: true},
	Fields: []kind.Field{
		{Key: "network", Path: "network", Type: kind.RefTo("network"), Change: kind.Fixed, Required: true,
			Relation: kind.On,
			Doc:      "The network that it is on."},
		kind.DescriptionField(kind.AtCreate),
	},
	AlsoReads: []string{"nats"},
	Unsaid: []string{
		"bgp.asn", "bgpPeers.#.name", "interfaces.#.name", "encryptedInterconnectRouter",
	},
	Locator: kind.Compute{}, Behavior: router{},
}

type router struct{ kind.Default }

func (router) Validate(d kind.Declared) []kind.Flaw { return kind.SameProject(d, "network") }

func (router) Links(d kind.Declared) kind.Links {
	// A leftover's NATs have no nodes to say this for them.
	return kind.Links{Lock: routerLock(d), Serves: func(other kind.Declared) bool {
		return d.Leftover() && other.Place().Region == d.Place().Region && keys.MayBeOn(other, d.Text("network"))
	}}
}

// routerLock is its NATs' too: gcloud writes the router's whole list of them.
func routerLock(router kind.Declared) string { return "the router " + router.Path() }
