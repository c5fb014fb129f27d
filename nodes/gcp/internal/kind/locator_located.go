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
var LocationField = Field{Key: "location", Type: locationType, Doc: "Its region; else the recipe's.",
	Export: func(o Observed, _ Value) Value { return One(o.Place().LocationOrGlobal()) }}

func (Located) Identify(d Draft) Identity {
	id := d.Identity()
	if location, ok := decl.Scalar(d.Written(), "location", d.Report(), locationType.ReadText); ok {
		id.Place = Place{Project: id.Project, Region: strings.TrimSuffix(location, "global")}
	} else {
		delete(d.Written(), "location") // or its error would be reported again with the other keys
	}
	return id
}

// ByLocation is for an API that lists one location at a time.
type ByLocation struct {
	Located
	// Locations is the command that lists them.
	Locations string
}

// LocationsCommand returns gcloud's words that list the locations.
func (l ByLocation) LocationsCommand() string { return l.Locations + " list" }

func (l ByLocation) List(d Declared, w Where) engine.Query {
	w.Everywhere = false
	return l.Listed.List(d, w)
}

// Discover costs a call for each location. One that is closed to the project holds nothing.
func (l ByLocation) Discover(r Reader, _ []string) (found []Declared) {
	locations := r.List(NewQuery(l.LocationsCommand(), "locationId", nil, "--project="+r.Place().Project))
	for _, location := range slices.Sorted(maps.Keys(locations)) {
		place := Place{Project: r.Place().Project, Region: strings.TrimSuffix(location, "global")}
		at := r.Stack().At(r.Kind().Name, place, "")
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

// RegionApart is the identity of a resource that is created in a region, but whose name is unique in its project.
func RegionApart(d Draft) Identity {
	id := d.Identity()
	id.Place, id.Path = id.Within(Regional), d.Kind().Path.Of(id.Place, id.Name)
	return id
}
