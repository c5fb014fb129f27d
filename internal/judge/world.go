package main

import (
	"bytes"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"

	"salmon/internal/opentofu"
	"salmon/internal/sandbox"
)

const project = "judge-project" // as in provider.tf

//go:embed provider.tf
var provider []byte

// A world is an empty sandbox, and a folder with one configuration. Every command is made by one,
// so that none can reach another host.
type world struct {
	*sandbox.Server
	judge judge
	name  string
	env   []string
}

// inWorld makes a world with the folder name, and ends it after work.
func (j judge) inWorld(ctx context.Context, name string, configuration []byte, work func(*world) error) error {
	server, err := sandbox.Start(sandbox.Options{})
	if err != nil {
		return err
	}
	defer server.Close()
	w := &world{Server: server, judge: j, name: name}
	err = errors.Join(os.MkdirAll(w.path("gcloud"), 0o700), j.tofu.Configure(w.path("")),
		w.write("provider.tf", provider), w.write("main.tf", configuration))
	if err != nil {
		return err
	}
	w.env = append(server.Env(w.path("gcloud"), opentofu.Environ(w.path(""), os.Environ())),
		"TF_VAR_sandbox="+server.URL(), "TF_CLI_ARGS=-no-color")
	if j.keep {
		w.env = append(w.env, "TF_LOG_PROVIDER=debug", "TF_LOG_PATH="+w.path("provider.log"))
	}
	if _, err := w.tofu(ctx, "init"); err != nil {
		return err
	}
	return errors.Join(work(w), w.writeRequests())
}

func (w *world) path(file string) string { return filepath.Join(w.judge.dir, w.name, file) }

func (w *world) write(file string, data []byte) error { return os.WriteFile(w.path(file), data, 0o600) }

func (w *world) writeRequests() error {
	var all bytes.Buffer
	for _, r := range w.Requests() {
		fmt.Fprintf(&all, "%d %s?%s %s\n", r.Status, r, r.Query, strings.TrimSpace(r.Body))
	}
	return w.write("requests.txt", all.Bytes())
}

func (w *world) tofu(ctx context.Context, args ...string) ([]byte, error) {
	return w.run(ctx, w.judge.tofu.Program, args...)
}

func (w *world) salmon(ctx context.Context, args ...string) ([]byte, error) {
	return w.run(ctx, w.judge.salmon, args...)
}

// run gives a command's standard output. Its error has what the command said.
func (w *world) run(ctx context.Context, program string, args ...string) ([]byte, error) {
	title := filepath.Base(program) + " " + args[0]
	log.Printf("%s: %s", w.name, title)
	var stdout, stderr bytes.Buffer
	cmd := opentofu.Command(ctx, program, args...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = w.path(""), w.env, &stdout, &stderr
	err := cmd.Run()
	if err == nil {
		return stdout.Bytes(), nil
	}
	said := stdout.String() + stderr.String()
	if program == w.judge.tofu.Program && stderr.Len() > 0 {
		said = stderr.String() // The rest is its progress.
	}
	return nil, fmt.Errorf("%s: %s: %w\n%s", w.name, title, err, strings.TrimSpace(said))
}
