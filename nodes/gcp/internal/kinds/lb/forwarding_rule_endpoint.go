package lb

import (
	"fmt"
	"regexp"

	"salmon/nodes/gcp/gcloud"
	"salmon/nodes/gcp/internal/kind"
)

const attachmentKey = "target-service-attachment"

var attachmentPattern = regexp.MustCompile(`^projects/[-.:a-z0-9]+/regions/([-a-z0-9]+)/serviceAttachments/[-a-z0-9]+$`)

// attachmentRef accepts a bare name only for a declared attachment. Most are in a producer's unreadable project.
var attachmentRef = func() kind.Type {
	t := refAmong("service-attachment", "serviceAttachments")
	t.Name, t.Show = "service attachment", nil
	t.Missing = kind.Unchecked
	return t.ParsedBy(func(d kind.Declared, text string) (string, error) {
		if path := gcloud.ResourcePath(text); attachmentPattern.MatchString(path) {
			return path, nil
		}
		if target, err := d.Stack().Resolve(d, "service-attachment", text); err == nil && target.Options().InRecipe() {
			return target.Path(), nil
		}
		return "", fmt.Errorf(
			"%q is not a valid service attachment: write projects/PROJECT/regions/REGION/serviceAttachments/NAME", text)
	})
}()

func checkEndpoint(d kind.Declared) []kind.FieldError {
	if found := attachmentPattern.FindStringSubmatch(d.Value(attachmentKey).Text()); found != nil &&
		found[1] != d.Place().Region {
		return kind.Invalid(attachmentKey, fmt.Sprintf("%s: it is in %s, "+
			"and an endpoint must be in the same region: set region: %[2]s on this node and its address",
			attachmentKey, found[1]))
	}
	if !d.Has("address") {
		return kind.Invalid(attachmentKey, "it has no address, which an endpoint needs: add that key")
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
