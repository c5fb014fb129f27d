package sandbox

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/tidwall/gjson"
)

// A loader stores a resource given as REST JSON, and reports whether it was
// of a kind that it knows. link is its selfLink, or else its name.
type loader func(link string, data []byte) (bool, error)

func (s *Server) loader(load loader) { s.loaders = append(s.loaders, load) }

// Load stores the resources in a JSON file, or in the .json files under a folder.
func (s *Server) Load(root string) error {
	return filepath.WalkDir(root, func(file string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || file != root && filepath.Ext(file) != ".json" {
			return err
		}
		data, err := os.ReadFile(file)
		if err != nil {
			return err
		}
		if err := s.LoadJSON(data); err != nil {
			return fmt.Errorf("%s: %w", file, err)
		}
		return nil
	})
}

// LoadJSON stores one resource or an array of them, as they are: what they
// refer to need not exist. One that is already there is replaced.
func (s *Server) LoadJSON(data []byte) error {
	if !gjson.ValidBytes(data) {
		return errors.New("not valid JSON")
	}
	defer s.lock()()
	for _, item := range gjson.ParseBytes(data).Array() {
		if err := s.loadOne(item); err != nil {
			return err
		}
	}
	return nil
}

func (s *Server) loadOne(item gjson.Result) error {
	link := cmp.Or(item.Get("selfLink").Str, item.Get("name").Str)
	project := segmentAfter(link, "projects")
	if project == "" {
		return errors.New("a resource needs a selfLink, or a full path as its name")
	}
	s.project(project)
	for _, load := range s.loaders {
		if known, err := load(link, []byte(item.Raw)); err != nil {
			return fmt.Errorf("%s: %w", link, err)
		} else if known {
			delete(s.store.builtIn, relative(link))
			return nil
		}
	}
	return fmt.Errorf("%s: the sandbox does not imitate this kind of resource", link)
}
