package lb

import (
	"strings"

	"salmon/nodes/gcp/gcloud"
	"salmon/nodes/gcp/internal/kind"
)

// migrateScheme is the Check of load-balancing-scheme. Only a global EXTERNAL and EXTERNAL_MANAGED can change into each
// other, and that takes stages that a person should watch.
func migrateScheme(o kind.Observed, c kind.Change) kind.Obstacle {
	if o.Place().Region != "" || kind.Set(c.Live.Text(), c.Declared.Text()).Text() != "EXTERNAL,EXTERNAL_MANAGED" {
		return kind.Obstacle{}
	}
	return kind.Obstacle{InPlace: o.Call("update", c.Field.PlainFlags(o, c.Declared)...).String() +
		", after the stages of Google's guide to migrating from the classic load balancer"}
}

// refAmong is a reference in a field that can also link to other kinds. It reads such a link as no value.
func refAmong(kindName, collection string) kind.Type {
	return kind.RefTo(kindName).ReadBy(inCollection(collection))
}

func inCollection(collection string) func(link string) (string, error) {
	return func(link string) (string, error) {
		if path := gcloud.ResourcePath(link); strings.HasSuffix(path, "/"+collection+"/"+kind.BaseName(path)) {
			return path, nil
		}
		return "", nil
	}
}

// onlyFor reports each of the named keys that is set, unless applies is true.
func onlyFor(d kind.Declared, applies bool, what string, names ...string) (errs []kind.FieldError) {
	for _, key := range names {
		if !applies && (d.Value(key).Waits() || !d.Value(key).Empty() && d.Value(key).Text() != "false") {
			errs = append(errs, kind.Invalid(key, key+" is only for "+what+": remove it")...)
		}
	}
	return errs
}
