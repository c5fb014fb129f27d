// Package discovery holds slices of Google's discovery documents: the methods and schemas of some resources,
// without the prose. It embeds the slices that the sandbox's overlays need. Package discoverytest has the others.
//
// make discovery cuts them from the module google.golang.org/api, whose license is in slices/LICENSE.
package discovery

import (
	"embed"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
)

// A Document is the slice of one version of an API.
type Document struct {
	// Host is the API's service name, such as pubsub.googleapis.com.
	Host    string `json:"host"`
	Version string `json:"version"`
	Title   string `json:"title"`
	// Resources are named as in the API's reference, such as projects.locations.queues.
	Resources map[string]Resource `json:"resources"`
	Schemas   map[string]*Schema  `json:"schemas"`
}

// A Resource is a set of methods by name, such as get, patch or pause.
type Resource map[string]Method

// A Method is one call of an API.
type Method struct {
	HTTPMethod string `json:"httpMethod"`
	// Path has a wildcard for each id, as in v1/projects/{projectsId}/topics/{topicsId}.
	Path string `json:"path"`
	// Query names the parameters that are not in the path.
	Query []string `json:"query,omitempty"`
	// Request and Response name schemas.
	Request  string `json:"request,omitempty"`
	Response string `json:"response,omitempty"`
}

//go:embed slices/*.json
var embedded embed.FS

// Names lists the embedded slices, such as pubsub.v1.
func Names() []string {
	entries, _ := embedded.ReadDir("slices") // The folder is embedded.
	var names []string
	for _, entry := range entries {
		names = append(names, strings.TrimSuffix(entry.Name(), ".json"))
	}
	return names
}

// Load parses an embedded slice, such as pubsub.v1.
func Load(name string) (*Document, error) {
	file, err := embedded.Open("slices/" + name + ".json")
	if err != nil {
		return nil, fmt.Errorf("there is no discovery slice for %s: run make discovery", name)
	}
	defer file.Close()
	return Parse(file)
}

// Parse reads a slice and resolves the references between its schemas.
func Parse(r io.Reader) (*Document, error) {
	var d Document
	if err := json.NewDecoder(r).Decode(&d); err != nil {
		return nil, fmt.Errorf("reading a discovery slice: %w", err)
	}
	for name, schema := range d.Schemas {
		schema.Walk(func(s *Schema) {
			if target := d.Schemas[s.Name]; target != nil {
				s.Type, s.Fields, s.Items, s.Values = target.Type, target.Fields, target.Items, target.Values
			}
		})
		defer func() { schema.Name = name }() // Until all are resolved, a name marks a reference.
	}
	return &d, nil
}

// SchemaOf returns the schema of a resource: what its get returns, or else an item of its list. It may be nil.
func (d *Document) SchemaOf(resource string) *Schema {
	if get, ok := d.Resources[resource]["get"]; ok {
		return d.Schemas[get.Response]
	}
	if field := d.ListField(resource); field != "" {
		return d.Schemas[d.Resources[resource]["list"].Response].Fields[field].Items
	}
	return nil
}

// ListField returns the field of a list's reply that holds the resources, or "".
func (d *Document) ListField(resource string) string {
	methods := d.Resources[resource]
	if reply := d.Schemas[methods["list"].Response]; reply != nil {
		get, hasGet := methods["get"]
		for _, name := range slices.Sorted(maps.Keys(reply.Fields)) {
			item := reply.Fields[name].Items
			if item != nil && item.Name != "" && (!hasGet || item.Name == get.Response) {
				return name
			}
		}
	}
	return ""
}
