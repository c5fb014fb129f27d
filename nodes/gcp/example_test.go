package gcp_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"salmon/engine"
	"salmon/internal/sandbox"
	"salmon/nodes"
	"salmon/nodes/gcp"
	"salmon/nodes/gcp/gcloud"
)

// A hostEntry is a node of our own: a name that points at another node's IP.
type hostEntry struct {
	name string
	ip   engine.Output
}

var allHosts = engine.Query{Backend: "hosts"}

func (h hostEntry) Meta() engine.Meta {
	return engine.Meta{ID: engine.ID("host/" + h.name), Inputs: []engine.Output{h.ip}}
}

func (hostEntry) Reads(engine.Snapshot) []engine.Query { return []engine.Query{allHosts} }

func (h hostEntry) Plan(s engine.Snapshot) engine.Plan {
	hosts := s.Listing(allHosts)
	if hosts.Err != nil {
		return engine.Unread(hosts.Err)
	}
	wanted := s.Inputs[h.ip]
	if s.Goal == engine.Down {
		wanted = ""
	}
	if hosts.Items[h.name] == wanted {
		return engine.Plan{Verdict: engine.OK}
	}
	return engine.Plan{Verdict: engine.Differs,
		Steps: []engine.Step{{Backend: "hosts", Action: "set", Name: h.name, Flags: []string{wanted}}}}
}

// hostFiles is its backend: a folder with a file per name.
type hostFiles string

func (dir hostFiles) Read(context.Context, engine.Query) engine.Listing {
	files, err := os.ReadDir(string(dir))
	hosts := map[string]string{}
	for _, file := range files {
		ip, err := os.ReadFile(string(dir) + "/" + file.Name())
		if err != nil {
			return engine.Listing{Err: err}
		}
		hosts[file.Name()] = string(ip)
	}
	return engine.Listing{Items: hosts, Err: err}
}

func (dir hostFiles) Run(_ context.Context, b engine.Batch) error {
	return os.WriteFile(string(dir)+"/"+b.Step.Name, []byte(b.Step.Flags[0]), 0o644)
}

// This brings up a reserved address, and a node of its own that takes the address's IP.
func Example() {
	all, err := gcp.New(nodes.Stack{Name: "shop", Project: "demo-project", Region: "europe-west1"},
		nodes.Spec{Kind: "address", Keys: nodes.Keys{"name": nodes.Text("web")}})
	must(err)
	graph, err := engine.NewGraph(append(all, hostEntry{"www", engine.Output{Node: "address/web", Name: "ip"}})...)
	must(err)

	cli, err := gcloud.New("")
	must(err)
	dir, err := os.MkdirTemp("", "hosts")
	must(err)
	defer os.RemoveAll(dir)
	backends := gcp.Backends(cli)
	backends["hosts"] = hostFiles(dir)

	// A program of yours leaves this out, and runs inside `salmon sandbox` to try things.
	defer pointAtSandbox(cli)()

	for _, result := range (engine.Engine{Backends: backends}).Up(context.Background(), graph) {
		fmt.Println(result.ID, result.Plan.Verdict, result.Outcome)
	}
	// Output:
	// address/web ok changed
	// host/www ok changed
}

func pointAtSandbox(cli *gcloud.CLI) (end func()) {
	server, err := sandbox.Start(sandbox.Options{})
	must(err)
	config, err := os.MkdirTemp("", "gcloud")
	must(err)
	cli.Env = server.Env(config, os.Environ())
	return func() {
		must(server.Close())
		must(os.RemoveAll(config))
	}
}

func must(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
