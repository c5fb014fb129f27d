package sandbox

import (
	"path"
	"regexp"
	"slices"
)

// An image is public, or was loaded. A snapshot has the same fields that matter here.
type image struct {
	header
	Family     string      `json:"family,omitempty"`
	Status     string      `json:"status,omitempty"`
	DiskSizeGB int64String `json:"diskSizeGb,omitempty"`
	Licenses   []string    `json:"licenses,omitempty"`
}

// publicFamilies gives, by project, the image families that exist without being loaded.
var publicFamilies = map[string]*regexp.Regexp{
	"debian-cloud":                  regexp.MustCompile(`^debian-1[1-3](-arm64)?`),
	"ubuntu-os-cloud":               regexp.MustCompile(`^ubuntu-(minimal-)?2\d(04|10)(-lts)?(-amd64|-arm64)?`),
	"cos-cloud":                     regexp.MustCompile(`^cos-(arm64-)?(stable|beta|dev|\d+(-lts)?)`),
	"rocky-linux-cloud":             regexp.MustCompile(`^rocky-linux-\d+(-optimized-gcp)?(-arm64)?`),
	"rhel-cloud":                    regexp.MustCompile(`^rhel-\d+(-arm64)?`),
	"centos-cloud":                  regexp.MustCompile(`^centos-stream-\d+`),
	"fedora-coreos-cloud":           regexp.MustCompile(`^fedora-coreos-(stable|testing|next)`),
	"suse-cloud":                    regexp.MustCompile(`^sles-\d+`),
	"windows-cloud":                 regexp.MustCompile(`^windows-20\d\d(-core)?`),
	"deeplearning-platform-release": regexp.MustCompile(`^(common|pytorch|tf)-[-a-z0-9]+`),
}

func (s *Server) serveImages() {
	get := func(r *request) (any, error) { return s.image(relative(r.url.Path)) }
	s.routeIn("GET", global, "/images/{name}", get)
	s.routeIn("GET", global, "/images/family/{name}", get)
	s.route("GET "+computeProjectPath+"/zones/{zone}/imageFamilyViews/{name}", func(r *request) (any, error) {
		found, err := s.image(relative(r.url.Path))
		return map[string]*image{"image": found}, err
	})
	collection[image]{name: "images", kind: "image", scopes: []string{global}}.serve(s)
	collection[image]{name: "snapshots", kind: "snapshot", scopes: []string{global}}.serve(s)
}

// image gives the image at a path, which may be that of a family.
func (s *Server) image(at string) (*image, error) {
	project, name, parent := segmentAfter(at, "projects"), path.Base(at), path.Base(path.Dir(at))
	images, byFamily := "projects/"+project+"/global/images", parent == "family" || parent == "imageFamilyViews"
	for _, loaded := range slices.Backward(findAll[image](&s.store, images)) {
		if byFamily && loaded.Family == name || !byFamily && loaded.Name == name {
			return loaded, nil
		}
	}
	var family string
	if pattern := publicFamilies[project]; pattern != nil {
		family = pattern.FindString(name)
	}
	if family == "" || byFamily && family != name {
		return nil, notFound(at)
	}
	if byFamily {
		name += "-v20250101"
	}
	public := &image{Family: family, Status: "READY", DiskSizeGB: 10}
	public.Licenses = []string{computeURL("projects/" + project + "/global/licenses/" + family)}
	public.place("image", images+"/"+name)
	return public, nil
}
