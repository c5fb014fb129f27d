package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"salmon/internal/opentofu"
)

const recipeFile = "salmon.yaml"

type judge struct {
	salmon string
	tofu   opentofu.Install
	// from has the configurations, and dir a folder for each world.
	from, dir string
	// keep says that dir stays, so that a log is worth writing.
	keep bool
}

// judge has the provider make what a configuration declares, and then read what salmon makes of the same.
// Where a script of the same name is beside it, gcloud makes it a third time.
func (j judge) judge(ctx context.Context, name string) error {
	configuration, err := os.ReadFile(filepath.Join(j.from, name+".tf"))
	if err != nil {
		return err
	}
	var applied *state
	var recipe []byte
	failures := j.inWorld(ctx, name, configuration, func(w *world) (err error) {
		if applied, err = w.apply(ctx); err != nil {
			return err
		}
		changed := w.planNoChange(ctx)
		recipe, err = w.importAndCheck(ctx)
		return errors.Join(changed, err, w.destroy(ctx, applied))
	})
	if recipe == nil {
		return failures
	}
	bySalmon := j.inWorld(ctx, name+"-by-salmon", configuration, func(w *world) error {
		return w.readSalmons(ctx, applied, recipe)
	})
	return errors.Join(failures, bySalmon, j.readGclouds(ctx, name, configuration, applied))
}

func (w *world) apply(ctx context.Context) (*state, error) {
	if _, err := w.tofu(ctx, "apply", "-auto-approve"); err != nil {
		return nil, err
	}
	data, err := os.ReadFile(w.path(opentofu.StateFile))
	if err != nil {
		return nil, err
	}
	return parseState(data)
}

func (w *world) planNoChange(ctx context.Context) error {
	_, err := w.tofu(ctx, "plan", "-detailed-exitcode", "-concise")
	return err
}

func (w *world) importAndCheck(ctx context.Context) (recipe []byte, err error) {
	recipe, err = w.salmon(ctx, "import", "--project="+project, "--stack=judge", "--from-terraform="+opentofu.StateFile)
	if err != nil {
		return nil, err
	}
	if err := w.write(recipeFile, recipe); err != nil {
		return nil, err
	}
	_, err = w.salmon(ctx, "check")
	return recipe, err
}

func (w *world) destroy(ctx context.Context, applied *state) error {
	if _, err := w.tofu(ctx, "destroy", "-auto-approve", "-refresh=false"); err != nil {
		return err
	}
	if left := applied.unexpected(w.Resources()); len(left) > 0 {
		return fmt.Errorf("tofu destroy left:\n%s", strings.Join(left, "\n"))
	}
	return nil
}

func (w *world) readSalmons(ctx context.Context, applied *state, imported []byte) error {
	recipe, err := applied.edited(imported)
	if err != nil {
		return err
	}
	if err := w.write(recipeFile, recipe); err != nil {
		return err
	}
	if _, err := w.salmon(ctx, "up"); err != nil {
		return err
	}
	return w.importAll(ctx, applied)
}

func (j judge) readGclouds(ctx context.Context, name string, configuration []byte, applied *state) error {
	script, err := os.ReadFile(filepath.Join(j.from, name+".sh"))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	return j.inWorld(ctx, name+"-by-gcloud", configuration, func(w *world) error {
		if err := w.write("make.sh", script); err != nil {
			return err
		}
		if _, err := w.run(ctx, "sh", "make.sh"); err != nil {
			return err
		}
		return w.importAll(ctx, applied)
	})
}

// importAll has the provider import what another has made, and find it as the configuration has it.
func (w *world) importAll(ctx context.Context, applied *state) error {
	err := errors.Join(w.write("imports.tf", applied.imports()), w.write("override.tf", applied.overrides()))
	if err != nil {
		return err
	}
	if _, err := w.tofu(ctx, "plan", "-out=plan"); err != nil {
		return err
	}
	plan, err := w.tofu(ctx, "show", "-json", "plan")
	if err != nil {
		return err
	}
	if found := applied.differences(plan); len(found) > 0 {
		return fmt.Errorf("the provider would change what is in %s:\n%s", w.name, strings.Join(found, "\n"))
	}
	return nil
}
