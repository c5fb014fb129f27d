package kind

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"salmon/engine"
	"salmon/internal/decl"
)

// Located locates resources that have a [LocationField]: they are in a region, in a multi-region, or global.
type Located struct{ Listed }

// A multi-region has a name such as europe or nam4.
var locationType = Normalised("location", func(text string) (string, error) {
	text = strings.ToLower(text)
	return text, checkLocation(text)
})

var checkLocation = CheckBy("location", `[a-z]{2,20}\d{0,2}|[a-z]{1,20}(-[a-z]{1,20}){1,2}\d{1,3}`,
	"write a region such as europe-west1, or a multi-region such as europe")

// LocationField is the key that says where the resource is, in place of region.
func LocationField(doc string) Field {
	return Field{Key: "location", Type: locationType, Doc: doc,
		Export: func(o Observed, _ Value) Value { return One(o.Place().LocationOrGlobal()) }}
}

func (Located) Identify(d Draft) Ref {
	ref := d.Ref()
	if location, ok := decl.Scalar(d.Written(), "location", d.Report(), locationType.FromJSON); ok {
		ref.Place = Place{Project: ref.Project, Region: strings.TrimSuffix(location, "global")}
	} else {
		delete(d.Written(), "location") // or its problem would be told again with those of the other keys
	}
	return ref
}

// ByLocation is for an API that lists one location at a time. A kind that has it sets OnlyByLocation.
type ByLocation struct {
	Located
	// Locations is the command that lists them.
	Locations string
}

func (l ByLocation) List(d Declared, w Where) engine.Query {
	w.Everywhere = false
	return l.Listed.List(d, w)
}

// Survey costs a call for each location. One that is closed to the project holds nothing.
func (l ByLocation) Survey(r Reader, _ []string) (found []Declared) {
	locations := r.List(NewQuery(l.Locations+" list", "locationId", nil, "--project="+r.Project()))
	for _, location := range slices.Sorted(maps.Keys(locations)) {
		at := r.Stack().At(r.Kind().Name, Place{Project: r.Project(), Region: strings.TrimSuffix(location, "global")},
			"")
		if err := r.Peek(at.Query()).Err; err != nil && closedLocation.MatchString(err.Error()) {
			continue
		}
		for _, key := range slices.Sorted(maps.Keys(r.List(at.Query()))) {
			found = append(found, r.Stack().At(r.Kind().Name, at.Place(), BaseName(key)))
		}
	}
	return found
}

var closedLocation = regexp.MustCompile(`LOCATION_POLICY_VIOLATED|Permission denied on 'locations/`)

// RegionApart is the identity of a resource whose name is its project's alone, though it is made in a region.
func RegionApart(d Draft) Ref {
	ref := d.Ref()
	ref.Place, ref.Path = ref.Within(Regional), d.Kind().PathOf(ref.Place, ref.Name)
	return ref
}
