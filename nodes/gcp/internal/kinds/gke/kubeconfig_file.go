package gke

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"time"

	"go.yaml.in/yaml/v3"

	"salmon/engine"
)

const (
	kubeconfigBackend = "kubeconfig"
	largestKubeconfig = 1 << 20
)

// kubeconfigFiles is the backend that reads and deletes kubeconfigs. gcloud writes them.
type kubeconfigFiles struct{}

// A kubeconfigSummary is all that a plan sees of a file. It holds no credentials.
type kubeconfigSummary struct {
	Path    string `json:"path"`
	Mode    string `json:"mode"`
	Written string `json:"written"`
	// IsKubeconfig is also true of an empty file, which a kill can leave.
	IsKubeconfig bool `json:"isKubeconfig"`
	// Names are those of its clusters, users and contexts.
	Names          []string `json:"names,omitempty"`
	Server         string   `json:"server"`
	CurrentContext string   `json:"current-context"`
}

// Read summarizes the file named by the query's last argument, if it exists.
func (kubeconfigFiles) Read(_ context.Context, q engine.Query) engine.Listing {
	path := q.Argv[len(q.Argv)-1]
	summary, err := summariseKubeconfig(path)
	if errors.Is(err, fs.ErrNotExist) {
		return engine.Listing{}
	}
	if err != nil {
		return engine.Listing{Err: fmt.Errorf("%w: make it readable, or name another path", err)}
	}
	item, err := json.Marshal(summary)
	return engine.Listing{Items: map[string]string{path: string(item)}, Err: err}
}

// Run deletes the file that the step names.
func (kubeconfigFiles) Run(_ context.Context, b engine.Batch) error {
	if err := os.Remove(b.Step.Name); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%w: make its folder writable, or remove it yourself", err)
	}
	return nil
}

func summariseKubeconfig(path string) (kubeconfigSummary, error) {
	// Do not follow a symlink: it may point to the user's own kubeconfig.
	info, err := os.Lstat(path)
	if err != nil {
		return kubeconfigSummary{}, err
	}
	summary := kubeconfigSummary{Path: path, Mode: fmt.Sprintf("%04o", info.Mode().Perm()),
		Written: info.ModTime().UTC().Format(time.RFC3339)}
	if !info.Mode().IsRegular() || info.Size() > largestKubeconfig {
		return summary, nil
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return summary, err
	}
	type entry struct {
		Name    string
		Cluster struct{ Server string }
	}
	var file struct {
		Kind                      string
		Clusters, Users, Contexts []entry
		CurrentContext            string `yaml:"current-context"`
	}
	summary.IsKubeconfig = len(text) == 0 || yaml.Unmarshal(text, &file) == nil && file.Kind == "Config"
	for _, e := range slices.Concat(file.Clusters, file.Users, file.Contexts) {
		summary.Names = append(summary.Names, e.Name)
	}
	if len(file.Clusters) > 0 && len(file.Users) > 0 && len(file.Contexts) > 0 {
		summary.Server, summary.CurrentContext = file.Clusters[0].Cluster.Server, file.CurrentContext
	}
	return summary, nil
}
