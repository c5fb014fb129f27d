// Package discoverytest gives tests the schemas of every API that the sandbox imitates.
// Most are too large for the binary, which must not import this package.
package discoverytest

import (
	"compress/gzip"
	"embed"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"sync"

	"salmon/internal/discovery"
)

//go:embed slices/*.json.gz
var embedded embed.FS

var documents = sync.OnceValues(func() ([]*discovery.Document, error) {
	var all []*discovery.Document
	for _, name := range discovery.Names() {
		d, err := discovery.Load(name)
		if err != nil {
			return nil, err
		}
		all = append(all, d)
	}
	files, _ := fs.Glob(embedded, "slices/*") // The pattern is well formed.
	for _, name := range files {
		d, err := unzip(name)
		if err != nil {
			return nil, err
		}
		all = append(all, d)
	}
	return all, nil
})

func unzip(name string) (*discovery.Document, error) {
	file, err := embedded.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	text, err := gzip.NewReader(file)
	if err != nil {
		return nil, err
	}
	return discovery.Parse(text)
}

// Resource returns the schema of a collection's resources, such as the topics of pubsub.googleapis.com.
// The collection is the word before the id in a resource's path. Compute's is that of v1.
func Resource(host, collection string) (*discovery.Schema, error) {
	return find(host, collection, false)
}

// BetaResource is Resource for Compute's beta version.
func BetaResource(host, collection string) (*discovery.Schema, error) {
	return find(host, collection, true)
}

func find(host, collection string, beta bool) (*discovery.Schema, error) {
	all, err := documents()
	if err != nil {
		return nil, err
	}
	for _, d := range all {
		if d.Host != host || (d.Version == "beta") != beta {
			continue
		}
		for _, name := range slices.Sorted(maps.Keys(d.Resources)) {
			// Storage's paths say b for buckets, so the resource's name counts too.
			named := strings.HasSuffix("."+name, "."+collection)
			listed := strings.HasSuffix(d.Resources[name]["list"].Path, "/"+collection)
			if schema := d.SchemaOf(name); schema != nil && (named || listed) {
				return schema, nil
			}
		}
	}
	return nil, fmt.Errorf("no discovery slice has the %s of %s: add them to an overlay and run make discovery",
		collection, host)
}
