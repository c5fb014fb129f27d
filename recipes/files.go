package recipes

import (
	"errors"
	"io"
	"io/fs"
	"os"

	"salmon/nodes"
)

// readFile reads no more than a recipe may hold, so that a wrong path cannot fill the memory.
func readFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	data, err := io.ReadAll(io.LimitReader(file, mostBytes+1))
	if len(data) > mostBytes {
		return nil, &fs.PathError{Op: "read", Path: path, Err: errTooLarge}
	}
	return data, err
}

// unreadable is the error for a recipe that could not be read.
func unreadable(path string, err error) nodes.Problems {
	if inner, ok := errors.AsType[*fs.PathError](err); ok {
		err = inner.Err
	}
	message := "it cannot be read: " + err.Error()
	if errors.Is(err, fs.ErrNotExist) {
		message = "there is no such file: name the recipe with -f, or write one with salmon init"
	} else if info, err := os.Stat(path); err == nil && info.IsDir() {
		message = "it is a folder: name the recipe in it"
	}
	return nodes.Problems{{Pos: nodes.Pos{File: path}, Message: message}}
}

// A fileSet reads each file once, however many nodes name it, and remembers the paths.
type fileSet struct {
	paths    []string
	contents map[string][]byte
}

func newFileSet(recipe string) *fileSet {
	return &fileSet{paths: []string{recipe}, contents: map[string][]byte{}}
}

func (s *fileSet) read(path string) ([]byte, error) {
	if data, ok := s.contents[path]; ok {
		return data, nil
	}
	data, err := readFile(path)
	if err == nil {
		s.paths, s.contents[path] = append(s.paths, path), data
	}
	return data, err
}
