package network

import (
	"fmt"
	"regexp"
	"strings"

	"salmon/engine"
	"salmon/nodes/gcp/gcloud"
	"salmon/nodes/gcp/internal/keys"
	"salmon/nodes/gcp/internal/kind"
)

var forwardingRuleKind = &kind.Kind{
	Name: "forwarding-rule", Doc: "A Private Service Connect endpoint: a way from a network to a published service.",
	Example: `- kind: forwarding-rule
  name: db
  network: shop
  address: db
  target-service-attachment: projects/producer/regions/europe-west1/serviceAttachments/db
`,
	Notes: []string{
		"Load balancers' rules are not supported. While the producer has not accepted the connection, it is settling."},
	Roles: []string{"roles/compute.networkAdmin", "roles/servicedirectory.editor"},
	API:   kind.ComputeAPI, Command: "compute forwarding-rules", Collection: "forwardingRules", Scope: kind.Regional,
	Mark: kind.InDescription, Merges: []string{"delete"},
	Loses: "its connection, which the producer may have to accept again",
	Fields: []kind.Field{
		{Key: "network", Path: "network", Type: kind.RefTo("network"), Change: kind.Fixed,
			Doc: "The network that it is on."},
		{Key: "address", Path: "IPAddress", Type: keys.ReservedAddress(), Change: kind.Fixed, Required: true,
			Same: keys.SameIP, Export: reservationOrIP,
			Doc: "The internal address at which the service is reached."},
		{Key: "target-service-attachment", Path: "target", Type: serviceAttachment, Change: kind.Fixed,
			Required: true,
			Doc:      "The service, in the same region."},
		{Key: "allow-psc-global-access", Path: "allowPscGlobalAccess", Type: kind.Boolean, Change: kind.Live,
			Absent: "false", Group: "access",
			Doc: "Lets other regions reach it."},
		// Its create takes no labels.
		func() kind.Field { f := kind.LabelsField; f.CreateFlags = kind.NoFlags; return f }(),
		kind.DescriptionField(kind.Fixed),
	},
	Outputs: []kind.Output{
		{Name: "ip", Path: "IPAddress", Doc: "The IP of the endpoint."},
		{Name: "psc-connection-id", Path: "pscConnectionId",
			Doc: "The id under which the producer sees the connection."},
	},
	AlsoReads: []string{"pscConnectionStatus"},
	Rejected: map[string]string{
		"load-balancing-scheme": onlyEndpoints, "ports": onlyEndpoints, "backend-service": onlyEndpoints,
		"ip-protocol": onlyEndpoints,
	},
	Reserved: []string{"load-balancing-scheme", "ports"},
	Locator:  kind.Compute{}, Behavior: forwardingRule{},
}

type forwardingRule struct{ kind.Default }

func (forwardingRule) Create(o kind.Observed) kind.Decision {
	if wanted := o.Value("labels").Pairs; len(wanted) > 0 {
		return kind.Do(o.CreateCall("create"), o.Call("update", "--update-labels="+kind.JoinPairs(wanted)))
	}
	return kind.Do(o.CreateCall("create"))
}

func (forwardingRule) MadeBy(o kind.Observed) kind.Maker { return keys.MadeByGKE(o, gkeEndpointName) }

func (forwardingRule) Status(o kind.Observed) kind.Status {
	return kind.Status{Status: engine.Status{State: o.Get("pscConnectionStatus").Str}}
}

const onlyEndpoints = "only Private Service Connect endpoints are supported, which have none: remove it"

var attachmentPattern = regexp.MustCompile(`^projects/[-.:a-z0-9]+/regions/([-a-z0-9]+)/serviceAttachments/[-a-z0-9]+$`)

var serviceAttachment = func() kind.Type {
	t := kind.Scalar("service attachment", func(text string) (string, error) {
		if text = gcloud.ResourcePath(text); !attachmentPattern.MatchString(text) {
			return "", fmt.Errorf(
				"%q is no service attachment: write projects/PROJECT/regions/REGION/serviceAttachments/NAME", text)
		}
		return text, nil
	})
	t.FromJSON = func(link string) (string, error) { return gcloud.ResourcePath(link), nil }
	return t
}()

func reservationOrIP(o kind.Observed, ip kind.Value) kind.Value {
	if reserved := keys.Reservation(o, ip); !reserved.Empty() {
		return reserved
	}
	return ip
}

func (forwardingRule) Validate(d kind.Declared) []kind.Flaw {
	const key = "target-service-attachment"
	if found := attachmentPattern.FindStringSubmatch(d.Text(key)); found != nil && found[1] != d.Place().Region {
		return []kind.Flaw{{Key: key, Message: fmt.Sprintf("%s: it is in %s, "+
			"and an endpoint must be in the same region: set region: %[2]s on this node and its address", key,
			found[1])}}
	}
	return nil
}

func (forwardingRule) State(o kind.Observed) kind.State {
	switch status := o.Get("pscConnectionStatus").Str; status {
	case "PENDING":
		return kind.State{Verdict: engine.Settling, Reason: "psc-pending", Deletable: true,
			Message: "its connection is PENDING: the producer has yet to accept it"}
	case "REJECTED", "CLOSED", "NEEDS_ATTENTION":
		return kind.State{Verdict: engine.Refused,
			Reason: engine.Reason("psc-" + strings.ReplaceAll(strings.ToLower(status), "_", "-")),
			Message: "its connection is " + status +
				": ask the service's producer, and if it is CLOSED take this node down and up again"}
	case "":
		return kind.Steady // no endpoint at all, which its target shows
	}
	return kind.StateBy(o, "pscConnectionStatus", []string{"ACCEPTED"}, nil)
}

func (forwardingRule) Preflight(o kind.Observed, _ kind.Upheaval) kind.Objection {
	c := keys.ClaimedIP(o, "address")
	if c.Reserved == nil && c.IP.IsValid() {
		return c.Objection(fmt.Sprintf("%s is not reserved in %s: reserve it with a node of the kind address", c.IP,
			o.Place().Region))
	}
	return c.HeldByOthers(o)
}
