package main

import (
	"context"
	_ "embed"
	"errors"
	"os"
)

var (
	//go:embed app.yaml
	appRecipe []byte
	//go:embed app.tf
	appTofuStack []byte
)

// measureApp has each tool check what it has made itself, since the two mark and deploy in ways of their own. The
// checks are interleaved separately. Otherwise a tool whose up is slow would be judged on a single check.
func (b *bench) measureApp(ctx context.Context) error {
	tools, last := []tool{salmon, plain, tofu}, map[tool]*world{}
	defer func() {
		for _, w := range last {
			_ = w.Close()
		}
	}()
	err := b.interleave(tools, func(t tool) error {
		w, err := b.newAppWorld(t)
		if err != nil {
			return err
		}
		if earlier := last[t]; earlier != nil {
			_ = earlier.Close()
		}
		last[t] = w
		return w.upApp(ctx, t)
	})
	if err != nil {
		return err
	}
	return b.interleave(tools, func(t tool) error { return last[t].record(ctx, series{row{work: appCheck}, t}, check) })
}

// newAppWorld gives each tool a folder of its own, so that another's turn leaves OpenTofu's state file alone.
func (b *bench) newAppWorld(t tool) (*world, error) {
	beside := *b
	beside.dir = b.path("app-" + string(t))
	if err := errors.Join(os.RemoveAll(beside.dir), beside.setUp(appRecipe, appTofuStack)); err != nil {
		return nil, err
	}
	return beside.newWorld(size{}, b.operationTime)
}

func (w *world) upApp(ctx context.Context, t tool) error {
	if t == tofu {
		if _, err := runTogether(ctx, w.tofuInit(ctx)); err != nil {
			return err
		}
	}
	return w.record(ctx, series{row{work: appUp}, t}, up)
}
