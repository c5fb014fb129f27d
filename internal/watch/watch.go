// Package watch notices when files change, however they are saved.
//
// It listens to their folders, since editors and Kubernetes replace a file or a link to it.
// An event is only a hint: what counts is whether a path now leads to other contents.
package watch

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/fsnotify/fsnotify"
)

// quietTime is how long files must stay as they are before they count as written.
const quietTime = time.Second

// Files is a set of paths. One goroutine uses it at a time.
type Files struct {
	// seen holds nil for a path that led nowhere.
	seen map[string]os.FileInfo
	// matches holds what each glob matched.
	matches  map[string][]string
	notifier *fsnotify.Watcher
	hints    chan struct{}
}

// New returns an empty set. If the system has no watches to spare it gives no hints, and Changed still works.
func New() *Files {
	f := &Files{hints: make(chan struct{}, 1)}
	if notifier, err := fsnotify.NewWatcher(); err == nil {
		f.notifier = notifier
		go f.passOnEvents()
	}
	return f
}

func (f *Files) passOnEvents() {
	for open := true; open; {
		select {
		case _, open = <-f.notifier.Events:
		case _, open = <-f.notifier.Errors: // events may have been lost
		}
		select {
		case f.hints <- struct{}{}:
		default:
		}
	}
}

// Close ends the hints.
func (f *Files) Close() {
	if f.notifier != nil {
		_ = f.notifier.Close()
	}
}

// Hints gets a value when a file may have changed.
func (f *Files) Hints() <-chan struct{} { return f.hints }

// Set makes these the paths, and reports whether any is new.
func (f *Files) Set(paths ...string) (grew bool) {
	before := f.seen
	f.seen = make(map[string]os.FileInfo, len(paths))
	for _, path := range paths {
		f.listen(path)
		info, known := before[path]
		if !known {
			info, grew = stat(path), true
		}
		f.seen[path] = info
	}
	return grew
}

// SetGlobs makes a change in what these match count as a change. It reports whether any is new.
func (f *Files) SetGlobs(globs ...string) (grew bool) {
	before := f.matches
	f.matches = make(map[string][]string, len(globs))
	for _, glob := range globs {
		paths, known := before[glob]
		if !known {
			paths, _ = filepath.Glob(glob)
			grew = true
		}
		f.matches[glob] = paths
	}
	return grew
}

func (f *Files) listen(path string) {
	if f.notifier == nil {
		return
	}
	_ = f.notifier.Add(filepath.Dir(path))
	if target, err := filepath.EvalSymlinks(path); err == nil {
		_ = f.notifier.Add(filepath.Dir(target))
	}
}

// Changed reports whether any file has changed since it was last looked at.
func (f *Files) Changed() (changed bool) {
	for path, before := range f.seen {
		if now := stat(path); !same(before, now) {
			f.seen[path], changed = now, true
			f.listen(path)
		}
	}
	for glob, before := range f.matches {
		if now, _ := filepath.Glob(glob); !slices.Equal(before, now) {
			f.matches[glob], changed = now, true
		}
	}
	return changed
}

// AwaitQuiet returns once no file has changed for a moment, or with the context's error.
func (f *Files) AwaitQuiet(ctx context.Context) error {
	for {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(quietTime):
			if !f.Changed() {
				return nil
			}
		}
	}
}

func stat(path string) os.FileInfo {
	info, err := os.Stat(path)
	if err != nil {
		return nil
	}
	return info
}

func same(a, b os.FileInfo) bool {
	if a == nil || b == nil {
		return a == b
	}
	return os.SameFile(a, b) && a.Size() == b.Size() && a.Mode() == b.Mode() && a.ModTime().Equal(b.ModTime())
}
