package run

import (
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"salmon/nodes/gcp/internal/kind"
)

// ownAnnotation is the path of a setting of the service itself, and not of its revisions.
func ownAnnotation(name string) string { return "metadata.annotations." + gjson.Escape(api+"/"+name) }

// overruledScaling refuses service-level scaling that overrides the keys, which set the revision's scaling.
func overruledScaling(o kind.Observed) kind.Refusal {
	refuse := func(why, flag string) kind.Refusal {
		return kind.Refusal{Reason: "scaling-overruled",
			Message: why + ": to undo that, run " + kind.OnTrack("beta", o.Call("update", flag)).String()}
	}
	if strings.EqualFold(o.Get(ownAnnotation("scalingMode")).Str, "manual") {
		switch count := o.Get(ownAnnotation("manualInstanceCount")).Int(); {
		case count == 0:
			return refuse("it is scaled by hand to no instances, so it serves nothing", "--scaling=auto")
		case o.Has("min-instances") || o.Has("max-instances"):
			return refuse(fmt.Sprintf("it is scaled by hand to %d, whatever min-instances and max-instances say",
				count), "--scaling=auto")
		}
		return kind.Refusal{}
	}
	minimum, maximum := int(o.Get(ownAnnotation("minScale")).Int()), int(o.Get(ownAnnotation("maxScale")).Int())
	for _, key := range []string{"max-instances", "min-instances"} {
		if wanted := o.Value(key).Number(); maximum > 0 && maximum < wanted {
			return refuse(fmt.Sprintf("%s is %d, but the service has a limit of its own, of %d", key, wanted, maximum),
				fmt.Sprintf("--max=%d", wanted))
		}
	}
	if wanted := o.Value("min-instances"); !wanted.Empty() && minimum > wanted.Number() {
		return refuse(fmt.Sprintf("min-instances is %s, but the service has a minimum of its own, of %d",
			wanted.Text(), minimum), "--min=default")
	}
	return kind.Refusal{}
}
