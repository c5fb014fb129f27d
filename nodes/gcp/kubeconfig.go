package gcp

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"salmon/engine"
	"salmon/internal/decl"
	"salmon/nodes"
)

var kubeconfig = kind{
	name: "kubeconfig", doc: "A file with which kubectl reaches one cluster. Its name is the cluster's, unless it has one.",
	example: "- kind: kubeconfig\n  cluster: prod\n  path: prod.kubeconfig\n",
	notes: []string{
		"The file has mode 0600 and holds no secret: kubectl gets tokens from gke-gcloud-auth-plugin. It is written again when the cluster is replaced.",
		"A file that holds anything but this cluster is never changed or deleted, and neither is your own kubeconfig.",
		"extra-args go to gcloud container clusters get-credentials, as --internal-ip or --dns-endpoint do.",
	},
	roles: []string{"roles/container.clusterViewer"},
	api:   containerAPI, scope: zonalOrRegional,
	fields: []field{
		{key: "cluster", value: refTo("cluster"), required: true, doc: "The cluster, by name or path. It need not be the stack's."},
		{key: "path", value: valueType{name: "path", form: nodes.FormText, parse: parseKubeconfigPath}, required: true, doc: "The file, relative to the recipe."},
	},
	outputs:  []output{{name: "path", path: "path", doc: "The file's absolute path, once it is there."}},
	reserved: []string{"kubecontext-override"},
	identify: locateKubeconfig,

	query: func(n *node) engine.Query {
		return engine.Query{Backend: kubeconfigBackend, Argv: []string{"cat", n.path}, Late: true}
	},
	find:   findKubeconfig,
	create: getCredentials,
	mend:   planKubeconfig,
	delete: func(s *situation) []engine.Step {
		return []engine.Step{{Backend: kubeconfigBackend, Action: "delete", Command: []string{"rm"}, Name: s.path, Disruptive: true}}
	},
	whyNotDelete: holdsMoreThanItsCluster,
	survey:       func(*survey, *kind) []*node { return nil },
}

// parseKubeconfigPath returns the absolute path.
func parseKubeconfigPath(n *node, text string) (string, error) {
	path, err := filepath.Abs(n.stack.localPath(text))
	switch {
	case err != nil:
		return "", fmt.Errorf("%w: write an absolute path", err)
	case text == "" || strings.HasSuffix(text, "/"):
		return "", errors.New("it names no file: write one such as prod.kubeconfig")
	case strings.HasSuffix(filepath.ToSlash(path), "/.kube/config"):
		return "", errors.New("that is your own kubeconfig, which salmon never touches: name another file")
	case strings.HasPrefix(text, "~"):
		return "", errors.New("~ is not expanded: write an absolute path, or one relative to the recipe")
	case strings.ContainsRune(path, os.PathListSeparator):
		return "", fmt.Errorf("KUBECONFIG would split %s at the %q: choose a path without one", path, os.PathListSeparator)
	}
	return path, nil
}

// locateKubeconfig puts the node where its cluster is. That is not its parent, whose owner would be the file's too.
// Its path is the file's, so that two nodes cannot have one file.
func locateKubeconfig(n *node, keys nodes.Keys, r *decl.Report) {
	for _, key := range []string{"cluster", "path"} {
		if _, declared := keys[key]; !declared {
			r.Addf(nodes.Pos{}, "it has no %s, which is required: add that key (%s)", key, n.kind.field(key).doc)
		}
	}
	n.path, _ = decl.Scalar(keys, "path", r, func(text string) (string, error) { return parseKubeconfigPath(n, strings.TrimSpace(text)) })
	cluster, ok := decl.Scalar(keys, "cluster", r, func(text string) (*node, error) {
		return (&draft{node: n, keys: keys}).resolveParent(kindsByName["cluster"], strings.TrimSpace(text))
	})
	if !ok {
		return
	}
	if n.place = cluster.place; n.name == "" {
		n.name = cluster.name
	}
}

// findKubeconfig reads the cluster too, so that a down which cannot get at the cluster leaves the way to it.
func findKubeconfig(s *situation) (gjson.Result, error) {
	s.of(s.refersTo("cluster"))
	return gjson.Parse(s.list(s.query())[s.path]), nil
}

func getCredentials(s *situation) []engine.Step {
	step := s.refersTo("cluster").step("get-credentials", s.extraArgs...)
	step.Env = []string{"KUBECONFIG=" + s.path}
	return []engine.Step{step}
}

// contextName is what gcloud calls the cluster, the user and the context in the file.
func contextName(cluster *node) string {
	return "gke_" + cluster.project + "_" + cluster.location() + "_" + cluster.name
}

// holdsMoreThanItsCluster stands in for a mark. gcloud would merge into such a file, or overwrite it if it cannot parse it.
func holdsMoreThanItsCluster(s *situation) objection {
	own := contextName(s.refersTo("cluster"))
	others := slices.ContainsFunc(s.live.Get("names").Array(), func(name gjson.Result) bool { return name.Str != own })
	if others || !s.live.Get("isKubeconfig").Bool() {
		return objection{notOwned, fmt.Sprintf("%s is not a plain kubeconfig for %s alone, so salmon leaves it as it is: name another path, or remove it", s.path, own)}
	}
	return objection{}
}

func planKubeconfig(s *situation, _ changes) engine.Plan {
	if o := holdsMoreThanItsCluster(s); o.message != "" {
		return o.refusal()
	}
	diffs := kubeconfigDiffs(s.live, s.of(s.refersTo("cluster")))
	if len(diffs) == 0 {
		return engine.Plan{Verdict: engine.OK}
	}
	return engine.Plan{Verdict: engine.Differs, Reasons: []engine.Reason{"kubeconfig-stale"}, Diffs: diffs, Message: describeDiffs(diffs), Steps: getCredentials(s)}
}

func kubeconfigDiffs(file gjson.Result, cluster *situation) (diffs []engine.Diff) {
	differs := func(key, wanted string) {
		diffs = append(diffs, engine.Diff{Key: key, Live: cmp.Or(file.Get(key).Str, "(none)"), Declared: wanted})
	}
	reaches := func(path string) bool { return file.Get("server").Str == "https://"+cluster.live.Get(path).Str }
	switch {
	case !cluster.live.Get("endpoint").Exists():
		differs("server", knownAfterUp)
	case !slices.ContainsFunc([]string{"endpoint", "privateClusterConfig.privateEndpoint", "controlPlaneEndpointsConfig.dnsEndpointConfig.endpoint"}, reaches):
		differs("server", "https://"+cluster.live.Get("endpoint").Str)
	case file.Get("written").Time().Before(cluster.live.Get("createTime").Time()):
		// A new cluster can have the old one's address, but not its certificate, which salmon does not read.
		differs("written", "after the cluster's creation at "+cluster.live.Get("createTime").Time().UTC().Format(time.RFC3339))
	}
	if own := contextName(cluster.node); file.Get("current-context").Str != own {
		differs("current-context", own)
	}
	if file.Get("mode").Str != "0600" {
		differs("mode", "0600")
	}
	return diffs
}
