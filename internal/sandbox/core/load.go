package core

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"
)

// A Loader stores a resource given as REST JSON, and reports whether it was
// of a kind that it knows. link is its selfLink, or else its name.
type Loader func(link string, data []byte) (bool, error)

func (s *Server) AddLoader(load Loader) { s.loaders = append(s.loaders, load) }

// LoadAs has Load store a T for each link whose path matches a pattern such as "projects/*/topics/*".
func LoadAs[T any](s *Server, pattern string) {
	s.AddLoader(func(link string, data []byte) (bool, error) {
		if matches, _ := path.Match(pattern, Relative(link)); !matches {
			return false, nil
		}
		loaded := new(T)
		if err := Decode(data, loaded); err != nil {
			return true, err
		}
		s.Store.Put(Relative(link), loaded)
		return true, nil
	})
}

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
	defer s.Lock()()
	for _, item := range gjson.ParseBytes(data).Array() {
		if err := s.loadOne(item); err != nil {
			return err
		}
	}
	return nil
}

func (s *Server) loadOne(item gjson.Result) error {
	link := cmp.Or(item.Get("selfLink").Str, item.Get("name").Str)
	if !strings.Contains(link, "/") {
		return errors.New("a resource needs a selfLink, or a full path as its name")
	}
	link = s.ByProjectID(link)
	for _, load := range s.loaders {
		if known, err := load(link, []byte(item.Raw)); err != nil {
			return fmt.Errorf("%s: %w", link, err)
		} else if known {
			delete(s.Store.BuiltIn, Relative(link))
			return nil
		}
	}
	return fmt.Errorf("%s: the sandbox does not imitate this kind of resource", link)
}
