package dns

import (
	"cmp"
	"regexp"

	"salmon/nodes/gcp/internal/keys"
	"salmon/nodes/gcp/internal/kind"
)

var zoneKind = &kind.Kind{
	Name: "dns-zone", Doc: "A Cloud DNS zone: public, or private to some networks.",
	Example: `- kind: dns-zone
  name: site
  dns-name: example.com
`,
	Notes: []string{
		"Records that the recipe does not declare are strays, and keep the zone from being deleted. " +
			"Name those that other stacks or tools keep under ignore, as dns-record.GLOB.",
		"So does an NS record that delegates to it, from another zone of its project or of the recipe.",
	},
	Roles: []string{"roles/dns.admin"},
	API:   api, Command: "dns managed-zones", Collection: "managedZones", Scope: kind.Global,
	Owner:  kind.Owner{Mark: kind.InLabels},
	Delete: kind.Delete{Loses: "its name servers, since a new zone may get others", Data: kind.NoData},
	Fields: []kind.Field{
		{Key: "dns-name", Path: "dnsName", Type: domain, Change: kind.Fixed, Required: true,
			Doc: "The domain that it answers for."},
		{Key: "visibility", Path: "visibility", Type: kind.OneOf("public", "private"), Change: kind.Fixed,
			Absent: "public", Implied: true,
			Doc: "Who can ask it: anyone, unless it is private."},
		{Key: "networks", Path: "privateVisibilityConfig.networks.#.networkUrl", Change: kind.Live,
			Type: kind.SetOf(kind.RefTo("network")), CreateFlags: kind.NoFlags,
			UpdateFlags: kind.AtUpdate(networksFlag), WhyNot: servesClusters, Reset: kind.ResetTo(),
			Doc: "The networks that see a private zone."},
		{Key: "dnssec-state", Path: "dnssecConfig.state", Type: kind.OneOf("off", "on", "transfer"),
			Change: kind.Live, Absent: "off",
			Doc: "Whether a public zone is signed. Remove its DS record at the registrar before you turn that off."},
		{Key: "log-dns-queries", Path: "cloudLoggingConfig.enableLogging", Type: kind.Boolean, Change: kind.Live,
			Absent: "false",
			Doc:    "Logs the queries of a public zone."},
		{Key: "description", Path: "description", Type: kind.FreeText, Change: kind.Live,
			Initial: "Managed by salmon", WhyNot: cannotBeCleared,
			Doc: "Free text."},
		kind.LabelsField,
	},
	Outputs: []kind.Output{
		{Name: "name-servers", Path: "nameServers", Doc: "Its name servers, for the registrar or an NS record."},
	},
	Reserved: []string{"location"},
	Unsaid: []string{
		"forwardingConfig.targetNameServers.#.ipv4Address", "peeringConfig.targetNetwork.networkUrl",
		"privateVisibilityConfig.gkeClusters.#.gkeClusterName", "reverseLookupConfig",
		"serviceDirectoryConfig.namespace.namespaceUrl", "dnssecConfig.nonExistence=nsec3",
	},
	Locator: kind.Listed{Complete: true}, Behavior: zone{},
}

type zone struct{ kind.Default }

func (zone) Validate(d kind.Declared) []kind.Flaw {
	switch private := d.Text("visibility") == "private"; {
	case d.Waits("visibility"):
	case !private && !d.Value("networks").Empty():
		return []kind.Flaw{{Key: "networks", Message: "networks are for a private zone: add visibility: private"}}
	case private && d.IsTrue("log-dns-queries"):
		return []kind.Flaw{{Key: "log-dns-queries", Message: "log-dns-queries is for a public zone: remove it"}}
	case private && cmp.Or(d.Text("dnssec-state"), "off") != "off":
		return []kind.Flaw{{Key: "dnssec-state", Message: "a private zone cannot be signed: remove dnssec-state"}}
	}
	return nil
}

// Create names the networks of a private zone even if they are none, or gcloud refuses.
func (zone) Create(o kind.Observed) kind.Decision {
	if o.Text("visibility") == "private" {
		return kind.Do(o.CreateCall("create", networksFlag(o, o.Value("networks"))...))
	}
	return kind.Do(o.CreateCall("create"))
}

func (z zone) Delete(o kind.Observed, purpose kind.Purpose) kind.Decision {
	var held []string
	for _, r := range recordsOf(o) {
		if !comesWithZone(r, o.Live("dns-name").Text()) && (purpose == kind.ForReplace || !r.InRecipe()) {
			held = append(held, r.Name())
		}
	}
	objection := kind.Objection{Reason: "has-children",
		Message: "it holds " + kind.SomeOf(held) + ", and only an empty zone can be deleted: " +
			"take the records down, or delete them with gcloud dns record-sets delete"}
	if len(held) == 0 {
		objection = kind.Objection{Reason: "in-use", Message: whyDelegated(o, purpose)}
	}
	switch {
	case objection.Message == "":
		return z.Default.Delete(o, purpose)
	case purpose == kind.ForPrune:
		return kind.Decision{Stays: objection.Message}
	}
	return kind.Decision{Refusal: objection}
}

var gkeZoneName = regexp.MustCompile(`^gke-.*-dns(-vpc)?$`)

func (zone) MadeBy(o kind.Observed) kind.Maker { return keys.MadeByGKE(o, gkeZoneName) }

func networksFlag(_ kind.Observed, v kind.Value) []string {
	return []string{"--networks=" + keys.URLs(v.Items...)}
}

// servesClusters guards against gcloud, which writes a zone's networks and clusters together.
func servesClusters(o kind.Observed, _ kind.Change) string {
	if o.Get("privateVisibilityConfig.gkeClusters.0").Exists() {
		return "GKE clusters see the zone too, and would lose it: " +
			"use gcloud dns managed-zones update with --networks and --gkeclusters"
	}
	return ""
}

func cannotBeCleared(_ kind.Observed, c kind.Change) string {
	if c.Declared.Empty() {
		return "gcloud cannot clear a zone's description: write another, or leave the key out"
	}
	return ""
}
