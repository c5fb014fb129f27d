package routing

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/tidwall/gjson"

	"salmon/engine"
	"salmon/internal/decl"
	"salmon/nodes/gcp/internal/keys"
	"salmon/nodes/gcp/internal/kind"
)

var privateAccessKind = &kind.Kind{
	Name: "private-services-access",
	Doc:  "A network's connection to Google's services with private IPs, such as Cloud SQL. It needs no name.",
	Example: `- kind: private-services-access
  network: shop
  ranges: [shop-services]
`,
	Notes: []string{
		"It belongs to the stack that owns its network. Ranges are only added: others may be in use.",
		"GCP refuses to delete it for days after the last Cloud SQL instance has gone. " +
			"salmon then leaves it and its peering alone: run down again later.",
	},
	Roles: []string{"roles/servicenetworking.networksAdmin", "roles/compute.networkAdmin"},
	API:   usualService, Command: "services vpc-peerings", Collection: "connections", Scope: kind.OfParent,
	Parent: "network", OutlivesAPI: true,
	Nameless: true, CheckName: checkService,
	Owner:  kind.Owner{Parent: true, GoesWith: kind.Declared.Parent, OnlyIfNamed: kind.MayBeByHand},
	Delete: kind.Delete{Data: kind.NoData, HoldsParent: true},
	Fields: []kind.Field{
		{Key: "network", Type: kind.RefTo("network"), Change: kind.Fixed, Required: true,
			Doc: "The network that it connects."},
		{Key: "service", Path: "service", Type: service, Absent: usualService,
			Doc: "The producer, if not " + usualService + "."},
		{Key: "ranges", Path: "reservedPeeringRanges", Type: kind.SetOf(kind.RefTo("address")),
			Change: kind.Live, Required: true, Read: readRanges, Same: kind.Includes,
			UpdateFlags: func(o kind.Observed, c kind.Change) []string {
				return c.Field.Flags(o, kind.Set(slices.Concat(c.Live.Items, c.Declared.Items)...))
			},
			Doc: "Global addresses with the purpose VPC_PEERING, from which the services take their IPs."},
	},
	Locator: connectionLocator{}, Behavior: privateAccess{},
}

const usualService = "servicenetworking.googleapis.com"

var (
	checkService = kind.CheckBy("service", `[a-z][-a-z0-9]*(\.[-a-z0-9]+)*`, "write one such as "+usualService)
	service      = kind.Normalised("service", func(text string) (string, error) {
		return kind.BaseName(text), checkService(kind.BaseName(text))
	})
)

func readRanges(o kind.Observed) (kind.Value, error) {
	var paths []string
	for _, name := range o.Get("reservedPeeringRanges").Array() {
		paths = append(paths, o.Stack().At("address", o.Place(), name.Str).Path())
	}
	return kind.Set(paths...), nil
}

// A connectionLocator names a connection after its service.
type connectionLocator struct{ kind.Listed }

func (connectionLocator) Identify(d kind.Draft) kind.Ref {
	ref := d.Ref()
	name, _ := decl.Scalar(d.Written(), "service", d.Report(), service.FromJSON)
	ref.Name = cmp.Or(name, usualService)
	return ref
}

func (connectionLocator) List(d kind.Declared, w kind.Where) engine.Query {
	return kind.NewQuery(d.Kind().Command+" list", "service", w.Fields,
		"--network="+d.Parent().Name(), "--project="+d.Project())
}

// mayBeConnected spares a network with no peering of Google's a read, and an API that may be off.
func mayBeConnected(r kind.Reader) bool {
	return slices.ContainsFunc(r.Of(r.Parent()).Get("peerings").Array(), func(peering gjson.Result) bool {
		return isGooglesPeering(peering.Get("name").Str, peering.Get("network").Str) ||
			r.Name() != "" && r.Name() != usualService
	})
}

func (connectionLocator) Observe(r kind.Reader) (gjson.Result, error) {
	if !mayBeConnected(r) {
		return gjson.Result{}, nil
	}
	return gjson.Parse(r.List(r.Query())["services/"+r.Name()]), nil
}

func (connectionLocator) Survey(r kind.Reader, _ []string) []kind.Declared {
	if !mayBeConnected(r) {
		return nil
	}
	return kind.NodesIn(r, r.Query())
}

func (connectionLocator) Call(d kind.Declared, verb string) kind.Call {
	call := kind.NewCall(d.Kind().Command, verb, d.Name(), "--network="+d.Parent().Name(), "--project="+d.Project())
	call.NameFlag = "--service"
	return call
}

type privateAccess struct{ kind.Default }

func (privateAccess) Validate(d kind.Declared) []kind.Flaw {
	flaw := func(why string) []kind.Flaw { return []kind.Flaw{{Key: "ranges", Message: "ranges: " + why}} }
	if d.Value("ranges").Empty() && !d.Waits("ranges") {
		return flaw("it is empty: add an address")
	}
	for _, path := range d.Value("ranges").Items {
		address := d.Stack().Of("address", path)
		switch network := address.Text("network"); {
		case address.Place() != d.Place():
			return flaw(path + " is not a global address of the network's project: name one that is")
		case network != "" && (network != d.Parent().Path() || address.Text("purpose") != "VPC_PEERING"):
			return flaw(fmt.Sprintf("give %s this network, and the purpose VPC_PEERING", address.ID()))
		}
	}
	return nil
}

func (privateAccess) Links(d kind.Declared) kind.Links {
	links := kind.Links{Lock: peeringsLock}
	if d.Name() == usualService {
		links.Provides = []string{keys.PrivateAccessName(d.Parent().Path())}
	}
	return links
}

func (privateAccess) Create(o kind.Observed) kind.Decision { return kind.Do(o.CreateCall("connect")) }
