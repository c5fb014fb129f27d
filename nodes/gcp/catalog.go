package gcp

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"salmon/engine"
	"salmon/internal/suggest"
)

const notFound engine.Reason = "not-found"

// A catalog is one of Compute's lists of what a zone offers.
type catalog struct{ what, command string }

var (
	machineTypes     = catalog{"machine type", "compute machine-types"}
	diskTypes        = catalog{"disk type", "compute disk-types"}
	acceleratorTypes = catalog{"accelerator type", "compute accelerator-types"}
)

func (c catalog) query(project, zone string) engine.Query {
	if c == acceleratorTypes { // its list has no --zones
		return newQuery(c.command+" list", "name", []string{"maximumCardsPerInstance"}, "--project="+project, "--filter=zone~/"+zone+"$ OR zone="+zone)
	}
	return newQuery(c.command+" list", "name", []string{"accelerators"}, "--project="+project, "--zones="+zone)
}

// lacks objects to a name that one of the zones does not offer.
func (c catalog) lacks(s *situation, key, name string, zones []string) objection {
	if name == "" {
		return objection{}
	}
	for _, zone := range zones {
		if _, found := c.lookUp(s, zone, name); !found {
			offered, _ := s.listIfValid(c.query(s.project, zone))
			return notOffered(key, fmt.Sprintf("%s has no %s %s", zone, c.what, name), name, slices.Collect(maps.Keys(offered)),
				fmt.Sprintf("gcloud %s list shows those that it has", c.command))
		}
	}
	return objection{}
}

func (c catalog) lookUp(s *situation, zone, name string) (_ gjson.Result, found bool) {
	// No list has the custom machine types.
	if c == machineTypes && strings.Contains(name, "custom-") {
		described, valid := s.listIfValid(newQuery(c.command+" describe", "", []string{"name"}, name, "--project="+s.project, "--zone="+zone))
		return gjson.Parse(described[""]), valid
	}
	offered, _ := s.listIfValid(c.query(s.project, zone))
	return gjson.Parse(offered[name]), offered[name] != ""
}

// notOffered names the nearest right value, or else gives the advice.
func notOffered(key, what, typed string, offered []string, advice string) objection {
	slices.Sort(offered)
	return objection{notFound, fmt.Sprintf("%s: %s: %s", key, what, suggest.Or(typed, offered, advice))}
}

// declaredImage reads the image that a new disk would start from. It does not exist if none is declared.
func declaredImage(s *situation) (gjson.Result, objection) {
	key := "image"
	if s.has("image-family") {
		key = "image-family"
	}
	written := s.text(key)
	if written == "" {
		return gjson.Result{}, objection{}
	}
	project, name := cmp.Or(projectIn(written), s.text("image-project"), s.project), baseName(written)
	verb, what, path := "describe", "image", "name"
	if key == "image-family" || strings.Contains("/"+written, "/family/") {
		verb, what, path = "describe-from-family", "image family", "family"
	}
	described, valid := s.listIfValid(newQuery("compute images "+verb, "", []string{"name", "architecture", "diskSizeGb"}, name, "--project="+project))
	if valid {
		return gjson.Parse(described[""]), objection{}
	}
	var offered []string
	for _, image := range s.listIfPossible(newQuery("compute images list", "name", []string{"family"}, "--project="+project, "--no-standard-images")) {
		offered = append(offered, gjson.Get(image, path).Str)
	}
	return gjson.Result{}, notOffered(key, fmt.Sprintf("the project %s has no %s %s", project, what, name), name, offered,
		"check the name and image-project, with gcloud compute images list")
}

// projectIn returns the project of a path or URL, or "".
func projectIn(link string) string {
	_, rest, _ := strings.Cut("/"+link, "/projects/")
	project, _, _ := strings.Cut(rest, "/")
	return project
}

// holdsSource objects to a new disk that is smaller than what it starts from.
func holdsSource(s *situation, key string, source gjson.Result) objection {
	if size, least := s.values[key].number(), int(source.Get("diskSizeGb").Int()); size > 0 && size < least {
		return objection{incompatible, fmt.Sprintf("%s: %s needs %dGB: declare at least that", key, source.Get("name").Str, least)}
	}
	return objection{}
}

// diskCannotBeMade is the preflight of a disk.
func diskCannotBeMade(s *situation, _ upheaval) objection {
	image, lacksImage := declaredImage(s)
	o := cmp.Or(diskTypes.lacks(s, "type", s.text("type"), []string{s.zone}), lacksImage, holdsSource(s, "size", image))
	written := s.text("source-snapshot")
	if written == "" {
		return o
	}
	project := cmp.Or(projectIn(written), s.project)
	snapshot, valid := s.listIfValid(newQuery("compute snapshots describe", "", []string{"name", "diskSizeGb"}, baseName(written), "--project="+project))
	if !valid {
		offered := s.listIfPossible(newQuery("compute snapshots list", "name", nil, "--project="+project))
		return cmp.Or(o, notOffered("source-snapshot", fmt.Sprintf("the project %s has no snapshot %s", project, baseName(written)),
			baseName(written), slices.Collect(maps.Keys(offered)), "gcloud compute snapshots list shows those that it has"))
	}
	return cmp.Or(o, holdsSource(s, "size", gjson.Parse(snapshot[""])))
}
