package gcp

import (
	"fmt"
	"regexp"
	"strings"

	"salmon/engine"
	"salmon/nodes/gcp/gcloud"
)

var forwardingRule = kind{
	name: "forwarding-rule", doc: "A Private Service Connect endpoint: a way from a network to a published service.",
	example: "- kind: forwarding-rule\n  name: db\n  network: shop\n  address: db\n" +
		"  target-service-attachment: projects/producer/regions/europe-west1/serviceAttachments/db\n",
	notes: []string{"Load balancers' rules are not supported. While the producer has not accepted the connection, it is settling."},
	roles: []string{"roles/compute.networkAdmin", "roles/servicedirectory.editor"},
	api:   computeAPI, command: "compute forwarding-rules", collection: "forwardingRules", scope: regional,
	mark: inDescription, merges: []string{"delete"}, loses: "its connection, which the producer may have to accept again",
	fields: []field{
		{key: "network", path: "network", value: refTo("network"), change: fixed, doc: "The network that it is on."},
		{key: "address", path: "IPAddress", value: reservedAddress(), change: fixed, required: true, same: sameIP, export: reservationOrIP,
			doc: "The internal address at which the service is reached."},
		{key: "target-service-attachment", path: "target", value: serviceAttachment, change: fixed, required: true, doc: "The service, in the same region."},
		{key: "allow-psc-global-access", path: "allowPscGlobalAccess", value: boolean, change: live, absent: "false", call: "access",
			doc: "Lets other regions reach it."},
		// Its create takes no labels.
		func() field { f := labelsField; f.createFlags = noFlags; return f }(),
		descriptionField(fixed),
	},
	outputs: []output{
		{name: "ip", path: "IPAddress", doc: "The IP of the endpoint."},
		{name: "psc-connection-id", path: "pscConnectionId", doc: "The id under which the producer sees the connection."},
	},
	alsoReads: []string{"pscConnectionStatus"},
	rejected: map[string]string{
		"load-balancing-scheme": onlyEndpoints, "ports": onlyEndpoints, "backend-service": onlyEndpoints, "ip-protocol": onlyEndpoints,
	},
	reserved: []string{"load-balancing-scheme", "ports"},
	validate: attachmentIsBeside,
	state:    connectionState,
	create: func(s *situation) []engine.Step {
		if wanted := s.values["labels"].pairs; len(wanted) > 0 {
			return []engine.Step{s.createStep(), s.step("update", "--update-labels="+joinPairs(wanted))}
		}
		return []engine.Step{s.createStep()}
	},
	madeByOthers: madeByGKE(gkeEndpointName),
	preflight:    endpointCannotBeMade,
}

const onlyEndpoints = "only Private Service Connect endpoints are supported, which have none: remove it"

var attachmentPattern = regexp.MustCompile(`^projects/[-.:a-z0-9]+/regions/([-a-z0-9]+)/serviceAttachments/[-a-z0-9]+$`)

var serviceAttachment = func() valueType {
	t := scalar("service attachment", func(text string) (string, error) {
		if text = gcloud.ResourcePath(text); !attachmentPattern.MatchString(text) {
			return "", fmt.Errorf("%q is no service attachment: write projects/PROJECT/regions/REGION/serviceAttachments/NAME", text)
		}
		return text, nil
	})
	t.fromJSON = func(link string) (string, error) { return gcloud.ResourcePath(link), nil }
	return t
}()

func reservationOrIP(s *situation, ip value) value {
	if reserved := reservation(s, ip); !reserved.empty() {
		return reserved
	}
	return ip
}

func attachmentIsBeside(n *node) []flaw {
	const key = "target-service-attachment"
	if found := attachmentPattern.FindStringSubmatch(n.text(key)); found != nil && found[1] != n.region {
		return []flaw{{key, fmt.Sprintf("%s: it is in %s, and an endpoint must be in the same region: set region: %[2]s on this node and its address", key, found[1])}}
	}
	return nil
}

func connectionState(s *situation) state {
	switch status := s.live.Get("pscConnectionStatus").Str; status {
	case "PENDING":
		return state{verdict: engine.Settling, reason: "psc-pending", deletable: true, message: "its connection is PENDING: the producer has yet to accept it"}
	case "REJECTED", "CLOSED", "NEEDS_ATTENTION":
		return state{verdict: engine.Refused, reason: engine.Reason("psc-" + strings.ReplaceAll(strings.ToLower(status), "_", "-")),
			message: "its connection is " + status + ": ask the service's producer, and if it is CLOSED take this node down and up again"}
	case "":
		return steady // no endpoint at all, which its target shows
	}
	return s.stateBy("pscConnectionStatus", []string{"ACCEPTED"}, nil)
}
