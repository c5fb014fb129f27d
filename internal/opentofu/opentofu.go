// Package opentofu installs OpenTofu and its Google provider, and keeps them from asking any registry.
package opentofu

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"
)

const (
	// StateFile is where OpenTofu keeps the state of the folder that it runs in.
	StateFile = "terraform.tfstate"
	// EnvUsage describes the flag --tofu-env, whose value is for Need.
	EnvUsage = "a conda `environment` with OpenTofu and its Google provider; else they are installed in " + defaultEnv

	defaultEnv     = ".tools/tofu"
	providerSource = "registry.terraform.io/hashicorp/google" // as a configuration must name it
	platform       = runtime.GOOS + "_" + runtime.GOARCH
)

var packages = []string{"opentofu", "terraform-provider-google"}

// An Install is OpenTofu and its Google provider in a conda environment.
type Install struct {
	Program, Provider, ProviderVersion string
}

// Need installs only in the default place: an environment that the user names is theirs.
func Need(ctx context.Context, env string) (Install, error) {
	if env != "" {
		return find(env)
	}
	if found, err := find(defaultEnv); err == nil {
		return found, nil
	}
	if err := install(ctx); err != nil {
		return Install{}, err
	}
	return find(defaultEnv)
}

func find(env string) (Install, error) {
	env, err := filepath.Abs(env)
	if err != nil {
		return Install{}, err
	}
	program, err := exec.LookPath(filepath.Join(env, "bin", "tofu"))
	providers, _ := filepath.Glob(filepath.Join(env, "plugins", providerSource, "*", platform,
		"terraform-provider-google*"))
	if err != nil || len(providers) != 1 {
		return Install{},
			fmt.Errorf("%s needs bin/tofu and one provider under plugins/%s: install conda-forge's %s there",
				env, providerSource, strings.Join(packages, " and "))
	}
	return Install{program, providers[0], filepath.Base(filepath.Dir(filepath.Dir(providers[0])))}, nil
}

func install(ctx context.Context) error {
	prefix, err := filepath.Abs(defaultEnv)
	if err != nil {
		return err
	}
	for _, installer := range []string{"micromamba", "mamba", "conda"} {
		if _, err := exec.LookPath(installer); err != nil {
			continue
		}
		log.Printf("installing conda-forge's OpenTofu and Google provider in %s", defaultEnv)
		create := []string{
			"create", "--yes", "--quiet", "--prefix", prefix, "--override-channels", "--channel", "conda-forge",
		}
		cmd := exec.CommandContext(ctx, installer, append(create, packages...)...)
		cmd.Stdout, cmd.Stderr = os.Stderr, os.Stderr
		if err := cmd.Run(); err != nil {
			return fmt.Errorf("%s: %w", cmd, err)
		}
		return nil
	}
	return fmt.Errorf("it needs conda-forge's %s: install micromamba, mamba or conda, with which it puts them in %s, "+
		"or name an environment that has them with --tofu-env", strings.Join(packages, " and "), defaultEnv)
}

// Configure makes a mirror in dir OpenTofu's only source of providers, so that it asks no registry.
func (t Install) Configure(dir string) error {
	mirror := filepath.Join(dir, "mirror")
	pkg := filepath.Join(mirror, providerSource, t.ProviderVersion, platform)
	config := fmt.Sprintf(
		"disable_checkpoint = true\nprovider_installation {\n  filesystem_mirror {\n    path = %q\n  }\n}\n", mirror)
	return errors.Join(
		os.MkdirAll(pkg, 0o700),
		os.Symlink(t.Provider, filepath.Join(pkg, filepath.Base(t.Provider))),
		os.WriteFile(filepath.Join(dir, "tofurc"), []byte(config), 0o600),
	)
}

// Environ drops the user's settings, which could name a registry, a cache or a trace collector.
func Environ(dir string, base []string) []string {
	env := slices.DeleteFunc(slices.Clone(base), func(entry string) bool {
		return strings.HasPrefix(entry, "TF_") || strings.HasPrefix(entry, "TOFU_") || strings.HasPrefix(entry, "OTEL_")
	})
	return append(env, "TF_CLI_CONFIG_FILE="+filepath.Join(dir, "tofurc"), "CHECKPOINT_DISABLE=1", "TF_IN_AUTOMATION=1",
		"TF_INPUT=0")
}

// Command is exec.CommandContext with an interrupt in place of the kill, so that OpenTofu can end its provider.
func Command(ctx context.Context, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
	cmd.WaitDelay = 30 * time.Second
	return cmd
}
