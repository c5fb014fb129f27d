package run

import (
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"salmon/nodes/gcp/internal/kind"
)

// ownAnnotation is the path of a setting of the service itself, and not of its revisions.
func ownAnnotation(name string) string { return "metadata.annotations." + gjson.Escape(api+"/"+name) }

// overruledScaling objects to a setting of the service that overrules the keys, which are those of its revision.
func overruledScaling(o kind.Observed) kind.Objection {
	object := func(why, flag string) kind.Objection {
		return kind.Objection{Reason: "scaling-overruled",
			Message: why + ": to undo that, run " + kind.OnTrack("beta", o.Call("update", flag)).String()}
	}
	if strings.EqualFold(o.Get(ownAnnotation("scalingMode")).Str, "manual") {
		switch count := o.Get(ownAnnotation("manualInstanceCount")).Int(); {
		case count == 0:
			return object("it is scaled by hand to no instances, so it serves nothing", "--scaling=auto")
		case o.Has("min-instances") || o.Has("max-instances"):
			return object(fmt.Sprintf("it is scaled by hand to %d, whatever min-instances and max-instances say", count),
				"--scaling=auto")
		}
		return kind.Objection{}
	}
	least, most := int(o.Get(ownAnnotation("minScale")).Int()), int(o.Get(ownAnnotation("maxScale")).Int())
	for _, key := range []string{"max-instances", "min-instances"} {
		if wanted := o.Value(key).Number(); most > 0 && most < wanted {
			return object(fmt.Sprintf("%s is %d, but the service has a limit of its own, of %d", key, wanted, most),
				fmt.Sprintf("--max=%d", wanted))
		}
	}
	if wanted := o.Value("min-instances"); !wanted.Empty() && least > wanted.Number() {
		return object(fmt.Sprintf("min-instances is %s, but the service has a minimum of its own, of %d",
			wanted.Text(), least), "--min=default")
	}
	return kind.Objection{}
}
