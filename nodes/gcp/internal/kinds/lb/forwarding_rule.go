package lb

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"salmon/nodes/gcp/internal/keys"
	"salmon/nodes/gcp/internal/kind"
)

var forwardingRuleKind = &kind.Kind{
	Name: "forwarding-rule",
	Doc:  "The IP and ports of a load balancer, or a Private Service Connect endpoint to a published service.",
	Example: `- kind: forwarding-rule
  name: web
  global: true
  load-balancing-scheme: EXTERNAL_MANAGED
  target-https-proxy: web
  address: web
  ports: 443
`,
	Notes: []string{
		"A regional rule with a managed scheme needs a subnet whose purpose is REGIONAL_MANAGED_PROXY in its network.",
		"An endpoint takes target-service-attachment, network and address, and no scheme or ports. " +
			"While the producer has not accepted the connection, it is settling.",
	},
	Roles: []string{"roles/compute.networkAdmin", "roles/servicedirectory.editor"},
	API:   kind.ComputeAPI, Command: "compute forwarding-rules", Collection: "forwardingRules",
	Scope:  kind.RegionalOrGlobal,
	Merges: []string{"delete"},
	Owner:  kind.Owner{Mark: kind.InDescription},
	Delete: kind.Delete{
		Loses:   "an IP that is not reserved, and an endpoint's connection, which the producer may have to accept again",
		Data:    kind.NoData,
		Guarded: true,
	},
	Fields: kind.AddedTo(endpointKeys, []kind.Field{
		keys.GlobalField,
		{Key: "load-balancing-scheme", Path: "loadBalancingScheme", Type: scheme, Change: kind.Fixed,
			InPlace: migrateScheme,
			Reset:   kind.ResetElsewhere,
			Doc:     "The sort of load balancer, as on its backend services. Only a target-pool needs none."},
		targetField("target-http-proxy", "targetHttpProxies", "The HTTP proxy that it leads to."),
		targetField("target-https-proxy", "targetHttpsProxies", "The HTTPS proxy that it leads to."),
		targetField("target-pool", "targetPools", "The target pool that it leads to."),
		byURL(kind.Field{Key: "backend-service", Path: "backendService", Type: kind.RefTo("backend-service"),
			Relation: kind.InFront,
			Change:   kind.Fixed, InPlace: repointRule, Reset: kind.ResetElsewhere,
			Doc: "The service of a passthrough load balancer."}),
		{Key: "network", Path: "network", Type: kind.RefTo("network"), Change: kind.Fixed, Reset: kind.NotReset,
			Doc: "The network of an internal or a regional managed rule, or of an endpoint."},
		{Key: "subnet", Path: "subnetwork", Type: kind.RefTo("subnet"), Change: kind.Fixed,
			CreateFlags: subnetFlags, Export: unlessEndpoint, Reset: kind.NotReset,
			Doc: "The subnet of an internal load balancer's IP."},
		{Key: "address", Path: "IPAddress", Type: ruleAddress, Change: kind.Fixed, Same: keys.SameIP,
			Export: exportAddress,
			Reset:  kind.ResetTo().If(hasReservedIP),
			Doc:    "Its address, which an endpoint must have. Without one it gets an IP that goes with it."},
		{Key: attachmentKey, Path: "target", Type: attachmentRef, Change: kind.Fixed, Loose: true,
			Reset: kind.ResetElsewhere,
			Doc:   "The service that an endpoint leads to, in the same region."},
		{Key: "ports", Path: "portRange", Type: ports, Change: kind.Fixed, Read: readPorts,
			CreateFlags: portsFlag, Aliases: []kind.Alias{{Name: "port-range"}},
			Reset: kind.ResetTo(allPorts).If(leadsToPool),
			Doc:   "One port for a proxy. For passthrough: up to five, ALL or, if external, one range."},
		{Key: "ip-protocol", Path: "IPProtocol", Change: kind.Fixed, Absent: "TCP",
			Type: kind.OneOf("TCP", "UDP", "L3_DEFAULT", "ESP", "AH", "SCTP", "ICMP"),
			Doc:  "What a passthrough rule forwards."},
		{Key: "network-tier", Path: "networkTier", Type: keys.NetworkTier, Change: kind.Fixed, Absent: "PREMIUM",
			Doc: "The tier of an external rule, as of its address."},
		{Key: "allow-global-access", Path: "allowGlobalAccess", Type: kind.Boolean, Change: kind.Live,
			Absent: "false", Group: "access", WhyFixed: unlessPassthrough,
			Doc: "Lets other regions reach an internal load balancer. Only an INTERNAL one changes in place."},
		{Key: "allow-psc-global-access", Path: "allowPscGlobalAccess", Type: kind.Boolean, Change: kind.Live,
			Absent: "false", Group: "access",
			Doc: "Lets other regions reach an endpoint."},
		kind.LabelsField.SetAfterCreate(),
		kind.DescriptionField(kind.Fixed),
	}),
	Outputs: append([]kind.Output{
		{Name: "ip", Follows: []string{"address"}, Doc: "Its IP.",
			Read: func(o kind.Observed) string { return withoutMask(o.Get("IPAddress").Str) }},
		{Name: "psc-connection-id", Path: "pscConnectionId",
			Doc: "The id under which the producer sees an endpoint's connection."},
	}, selfLink...),
	Rejected: map[string]string{
		"target-tcp-proxy": noSuchTarget, "target-ssl-proxy": noSuchTarget, "target-grpc-proxy": noSuchTarget,
		"target-instance": noSuchTarget, "target-vpn-gateway": noSuchTarget, "target-google-apis-bundle": noSuchTarget,
	},
	AlsoReads: []string{"pscConnectionStatus", "ports", "allPorts"},
	Unsaid: []string{"ipVersion=IPV4", "isMirroringCollector", "noAutomateDnsZone", "serviceLabel",
		"sourceIpRanges"},
	Locator: kind.Compute{}, Behavior: forwardingRule{},
}

const noSuchTarget = "a rule with such a target cannot be declared: create it with a command node"

var (
	proxyKeys  = []string{"target-http-proxy", "target-https-proxy"}
	targetKeys = append([]string{"backend-service", "target-pool", attachmentKey}, proxyKeys...)
)

// targetField is a key named after the kind that it refers to. GCP repoints a rule only to another of that kind.
func targetField(key, collection, doc string) kind.Field {
	return byURL(kind.Field{
		Key: key, Path: "target", Type: refAmong(key, collection), Change: kind.Live, Reset: kind.ResetElsewhere,
		Doc:      doc,
		Relation: kind.InFront,
		WhyFixed: func(_ kind.Observed, c kind.Change) string {
			if c.Live.Empty() {
				return "a rule can only be pointed to a target of the kind that it has"
			}
			return ""
		},
		Mend: func(o kind.Observed, c kind.Change) []kind.Call {
			flags := c.Field.CreateFlags(o, c.Declared)
			return []kind.Call{o.Call("set-target", flags...)}
		},
	})
}

// repointRule is for an external rule. GCP keeps an internal one to the service that it was made with.
func repointRule(o kind.Observed, c kind.Change) string {
	if o.Live("load-balancing-scheme").Text() != "EXTERNAL" || o.Place().Region == "" ||
		c.Live.Empty() && o.Live("target-pool").Empty() {
		return ""
	}
	return o.Call("set-target", c.Field.CreateFlags(o, c.Declared)...).String()
}

func subnetFlags(o kind.Observed, v kind.Value) []string {
	return append(o.Kind().Field("subnet").Flags(o, v), keys.ImpliedNetworkFlags(o)...)
}

func unlessPassthrough(o kind.Observed, _ kind.Change) string {
	if o.Live("load-balancing-scheme").Text() != "INTERNAL" {
		return "global access changes in place only with the scheme INTERNAL"
	}
	return ""
}

var ruleAddress = func() kind.Type {
	t := keys.ReservedAddress()
	t.FromJSON = func(ip string) (string, error) { return kind.ParseIP(withoutMask(ip)) }
	return t
}()

// withoutMask is for a regional IPv6 rule, whose address ends in /96.
func withoutMask(ip string) string {
	ip, _, _ = strings.Cut(ip, "/")
	return ip
}

// exportAddress leaves out an external IP that is not reserved, which could not be asked for again.
func exportAddress(o kind.Observed, ip kind.Value) kind.Value {
	reserved := keys.Reservation(o, ip)
	if reserved.Empty() && !strings.HasPrefix(o.Live("load-balancing-scheme").Text(), "EXTERNAL") {
		return ip
	}
	return reserved
}

func hasReservedIP(o kind.Observed) bool { return !keys.Reservation(o, o.Live("address")).Empty() }

func leadsToPool(o kind.Observed) bool { return o.Has("target-pool") }

type forwardingRule struct{ part }

func (forwardingRule) Validate(d kind.Declared) []kind.Flaw {
	switch flaws := kind.Exclusive(d, targetKeys...); {
	case len(flaws) > 0:
		return flaws
	case d.Has(attachmentKey):
		return checkEndpoint(d)
	case !slices.ContainsFunc(targetKeys, d.Has):
		return []kind.Flaw{{Key: "name", Message: "it has no target: add one of " + strings.Join(targetKeys, ", ")}}
	case !d.Has("load-balancing-scheme") && !d.Has("target-pool"):
		return []kind.Flaw{{Key: "name", Message: "it has no load-balancing-scheme: add that of its backend services"}}
	case d.Waits("load-balancing-scheme"):
		return nil
	}
	scheme := schemeOf(d)
	internal, regional := strings.HasPrefix(scheme, "INTERNAL"), d.Place().Region != ""
	flaws := slices.Concat(checkScheme(d), checkPorts(d),
		onlyFor(d, false, "an endpoint", "allow-psc-global-access"),
		onlyFor(d, internal, "an internal load balancer", "allow-global-access", "subnet"),
		onlyFor(d, internal || regional && scheme == "EXTERNAL_MANAGED", "an internal or a regional managed rule",
			"network"))
	if regional {
		flaws = append(flaws, keys.CheckSubnet(d)...)
	}
	if scheme != "EXTERNAL" || d.Text("network-tier") != "STANDARD" { // the classic one has global proxies even then
		flaws = append(flaws, sameScope(d, targetKeys...)...)
	}
	if scheme != "INTERNAL_MANAGED" { // one across regions has a regional address
		flaws = append(flaws, sameScope(d, "address")...)
	}
	return flaws
}

func schemeOf(rule kind.Declared) string {
	return cmp.Or(rule.Text("load-balancing-scheme"), "EXTERNAL")
}

func checkScheme(d kind.Declared) []kind.Flaw {
	const key = "load-balancing-scheme"
	flaw := func(message string) []kind.Flaw { return []kind.Flaw{{Key: key, Message: key + ": " + message}} }
	switch scheme, proxied := schemeOf(d), slices.ContainsFunc(proxyKeys, d.Has); {
	case !proxied && d.Place().Region == "":
		return []kind.Flaw{{Key: "global", Message: "only a rule that leads to a proxy can be global: remove global"}}
	case d.Has("target-pool") && scheme != "EXTERNAL":
		return flaw("a target pool is EXTERNAL: write that")
	case proxied && scheme == "INTERNAL":
		return flaw("INTERNAL passes packets to a backend-service: for a proxy, write INTERNAL_MANAGED")
	case !proxied && strings.HasSuffix(scheme, "MANAGED"):
		return flaw(scheme + " leads to a proxy: for a backend-service, write INTERNAL or EXTERNAL")
	}
	for _, service := range servicesBehind(d) {
		other := service.Text(key)
		// The move from the classic load balancer takes the services first.
		migrating := other == "EXTERNAL_MANAGED" && schemeOf(d) == "EXTERNAL" && d.Place().Region == ""
		if other != "" && other != schemeOf(d) && !migrating {
			return flaw(fmt.Sprintf("%s has %s: give both the same", service.ID(), other))
		}
	}
	return nil
}

// servicesBehind follows the recipe from a rule, a proxy or a URL map to its backend services.
func servicesBehind(d kind.Declared) (services []kind.Declared) {
	if d.Kind().Name == "backend-service" {
		return []kind.Declared{d}
	}
	for _, f := range d.Kind().Fields {
		for _, item := range d.Value(f.Key).Items {
			for _, path := range f.Type.Names(d, item) {
				if next := d.Stack().Provider(path); next != nil && slices.Contains(wayToServices, next.Kind().Name) {
					services = append(services, servicesBehind(next)...)
				}
			}
		}
	}
	return services
}

var wayToServices = append([]string{"url-map", "backend-service"}, proxyKeys...)

func (forwardingRule) Links(d kind.Declared) kind.Links {
	if d.Place().Region == "" || !strings.HasSuffix(schemeOf(d), "_MANAGED") {
		return kind.Links{}
	}
	network := d.Text("network")
	if subnet := keys.Subnetwork(d); subnet != nil {
		network = cmp.Or(network, subnet.Text("network"))
	}
	network = cmp.Or(network, d.Stack().At("network", d.Place().Within(kind.Global), "default").Path())
	return kind.Links{Needs: []string{keys.ProxySubnetName(network, d.Place().Region)}}
}

func (forwardingRule) Create(o kind.Observed) kind.Decision {
	if wanted := o.Value("labels").Pairs; len(wanted) > 0 {
		return kind.Do(o.CreateCall("create"), o.Call("update", "--update-labels="+kind.JoinPairs(wanted)))
	}
	return kind.Do(o.CreateCall("create"))
}

func (r forwardingRule) MadeBy(o kind.Observed) kind.Maker {
	return cmp.Or(keys.MadeByGKE(o, keys.GKEEndpointName), r.part.MadeBy(o))
}

func (forwardingRule) Preflight(o kind.Observed, _ kind.Upheaval) kind.Objection {
	c, internal := keys.ClaimedIP(o, "address"), strings.HasPrefix(schemeOf(o), "INTERNAL")
	switch {
	case c.Reserved == nil && c.IP.IsValid() && !internal:
		return c.Objection(fmt.Sprintf("%s is not reserved in %s: reserve it with a node of the kind address", c.IP,
			o.Place().LocationOrGlobal()))
	case o.Has(attachmentKey):
		return c.HeldByOthers(o)
	case c.Reserved != nil && kind.Expected(c.Reserved, "subnet").Empty() == internal:
		return c.Objection(c.Reserved.Path() + " does not fit the scheme " + schemeOf(o) + ": name another")
	case c.Reserved != nil && cmp.Or(kind.Expected(c.Reserved, "network-tier").Text(), "PREMIUM") !=
		cmp.Or(o.Text("network-tier"), "PREMIUM"):
		return c.Objection(c.Reserved.Path() + " is of another network-tier: give both the same")
	}
	return disagreesWithService(o)
}

// disagreesWithService is checkScheme for a service that the recipe does not declare.
func disagreesWithService(o kind.Observed) kind.Objection {
	if service := kind.RefersTo(o, "backend-service"); service != nil {
		if other := kind.Expected(o.Of(service), "load-balancing-scheme").Text(); other != "" && other != schemeOf(o) {
			return kind.Objection{Reason: "incompatible",
				Message: fmt.Sprintf("load-balancing-scheme: %s has %s: declare that", service.Path(), other)}
		}
	}
	return kind.Objection{}
}

// endpointKeys are those that the kind had while it was only for Private Service Connect.
var endpointKeys = []string{"network", "address", attachmentKey, "allow-psc-global-access", "labels", "description"}
