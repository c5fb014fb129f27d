package main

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
)

const (
	defaultTofuEnv = ".tools/tofu"
	providerSource = "registry.terraform.io/hashicorp/google" // as in stack.tf
	platform       = runtime.GOOS + "_" + runtime.GOARCH
)

var tofuPackages = []string{"opentofu", "terraform-provider-google"}

// A tofuInstall is OpenTofu and its Google provider in a conda environment.
type tofuInstall struct {
	program, provider, providerVersion string
}

// needTofu installs only in the default place: an environment that the user names is theirs.
func needTofu(ctx context.Context, env string) (tofuInstall, error) {
	if env != "" {
		return findTofu(env)
	}
	if found, err := findTofu(defaultTofuEnv); err == nil {
		return found, nil
	}
	if err := installTofu(ctx); err != nil {
		return tofuInstall{}, err
	}
	return findTofu(defaultTofuEnv)
}

func findTofu(env string) (tofuInstall, error) {
	env, err := filepath.Abs(env)
	if err != nil {
		return tofuInstall{}, err
	}
	program, err := exec.LookPath(filepath.Join(env, "bin", "tofu"))
	providers, _ := filepath.Glob(filepath.Join(env, "plugins", providerSource, "*", platform,
		"terraform-provider-google*"))
	if err != nil || len(providers) != 1 {
		return tofuInstall{},
			fmt.Errorf("%s needs bin/tofu and one provider under plugins/%s: install conda-forge's %s there",
				env, providerSource, strings.Join(tofuPackages, " and "))
	}
	return tofuInstall{program, providers[0], filepath.Base(filepath.Dir(filepath.Dir(providers[0])))}, nil
}

func installTofu(ctx context.Context) error {
	prefix, err := filepath.Abs(defaultTofuEnv)
	if err != nil {
		return err
	}
	for _, installer := range []string{"micromamba", "mamba", "conda"} {
		if _, err := exec.LookPath(installer); err != nil {
			continue
		}
		log.Printf("installing conda-forge's OpenTofu and Google provider in %s", defaultTofuEnv)
		create := []string{
			"create", "--yes", "--quiet", "--prefix", prefix, "--override-channels", "--channel", "conda-forge",
		}
		cmd := exec.CommandContext(ctx, installer, append(create, tofuPackages...)...)
		cmd.Stdout, cmd.Stderr = os.Stderr, os.Stderr
		if err := cmd.Run(); err != nil {
			return fmt.Errorf("%s: %w", cmd, err)
		}
		return nil
	}
	return fmt.Errorf("it needs conda-forge's %s: install micromamba, mamba or conda, with which it puts them in %s, "+
		"or name an environment that has them with --tofu-env", strings.Join(tofuPackages, " and "), defaultTofuEnv)
}

// configure makes a mirror in dir OpenTofu's only source of providers, so that it asks no registry.
func (t tofuInstall) configure(dir string) error {
	mirror := filepath.Join(dir, "mirror")
	pkg := filepath.Join(mirror, providerSource, t.providerVersion, platform)
	config := fmt.Sprintf(
		"disable_checkpoint = true\nprovider_installation {\n  filesystem_mirror {\n    path = %q\n  }\n}\n", mirror)
	return errors.Join(
		os.MkdirAll(pkg, 0o700),
		os.Symlink(t.provider, filepath.Join(pkg, filepath.Base(t.provider))),
		os.WriteFile(filepath.Join(dir, "tofurc"), []byte(config), 0o600),
	)
}

// tofuEnviron drops the user's settings, which could name a registry, a cache or a trace collector.
func tofuEnviron(dir string, base []string) []string {
	env := slices.DeleteFunc(slices.Clone(base), func(entry string) bool {
		return strings.HasPrefix(entry, "TF_") || strings.HasPrefix(entry, "TOFU_") || strings.HasPrefix(entry, "OTEL_")
	})
	return append(env, "TF_CLI_CONFIG_FILE="+filepath.Join(dir, "tofurc"), "CHECKPOINT_DISABLE=1", "TF_IN_AUTOMATION=1",
		"TF_INPUT=0")
}
