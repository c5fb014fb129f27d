package lb

import (
	"fmt"
	"regexp"
	"strings"

	"salmon/engine"
	"salmon/nodes/gcp/gcloud"
	"salmon/nodes/gcp/internal/kind"
)

const attachmentKey = "target-service-attachment"

var attachmentPattern = regexp.MustCompile(`^projects/[-.:a-z0-9]+/regions/([-a-z0-9]+)/serviceAttachments/[-a-z0-9]+$`)

// attachmentRef is mostly a producer's, whose project cannot be read. So only a declared one goes by a bare name.
var attachmentRef = func() kind.Type {
	t := refAmong("service-attachment", "serviceAttachments")
	t.Name, t.Show = "service attachment", nil
	t.Lacks = func(kind.Observed, string, string) kind.Objection { return kind.Objection{} }
	t.Parse = func(d kind.Declared, text string) (string, error) {
		if path := gcloud.ResourcePath(text); attachmentPattern.MatchString(path) {
			return path, nil
		}
		if target, err := d.Resolve("service-attachment", text); err == nil && target.InRecipe() {
			return target.Path(), nil
		}
		return "", fmt.Errorf(
			"%q is no service attachment: write projects/PROJECT/regions/REGION/serviceAttachments/NAME", text)
	}
	return t
}()

func checkEndpoint(d kind.Declared) []kind.Flaw {
	if found := attachmentPattern.FindStringSubmatch(d.Text(attachmentKey)); found != nil &&
		found[1] != d.Place().Region {
		return []kind.Flaw{{Key: attachmentKey, Message: fmt.Sprintf("%s: it is in %s, "+
			"and an endpoint must be in the same region: set region: %[2]s on this node and its address",
			attachmentKey, found[1])}}
	}
	if !d.Has("address") {
		return []kind.Flaw{{Key: attachmentKey, Message: "it has no address, which an endpoint needs: add that key"}}
	}
	return onlyFor(d, false, "a load balancer, and this is an endpoint",
		"load-balancing-scheme", "ports", "ip-protocol", "subnet", "allow-global-access")
}

func unlessEndpoint(o kind.Observed, v kind.Value) kind.Value {
	if !o.Live(attachmentKey).Empty() {
		return kind.Value{}
	}
	return v
}

func (forwardingRule) Status(o kind.Observed) kind.Status {
	return kind.Status{Status: engine.Status{State: o.Get("pscConnectionStatus").Str}}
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
		return kind.Steady // a load balancer's
	}
	return kind.StateBy(o, "pscConnectionStatus", []string{"ACCEPTED"}, nil)
}
