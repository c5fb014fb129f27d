package main

import (
	"context"
	_ "embed"
)

var (
	//go:embed app.yaml
	appRecipe []byte
	//go:embed app.tf
	appTofuStack []byte
)

// measureApp has each tool check what it has made itself, since the two mark and deploy in ways of their own.
func (b *bench) measureApp(ctx context.Context) error {
	beside := *b
	beside.dir = b.path("app")
	if err := beside.furnish(appRecipe, appTofuStack); err != nil {
		return err
	}
	return b.interleave([]tool{salmon, plain, tofu}, func(t tool) error { return beside.upAndCheck(ctx, t) })
}

func (b *bench) upAndCheck(ctx context.Context, t tool) error {
	w, err := b.newWorld(size{}, b.operationTime)
	if err != nil {
		return err
	}
	defer w.Close()
	if t == tofu {
		if _, err := runTogether(ctx, w.tofuInit(ctx)); err != nil {
			return err
		}
	}
	if err := w.record(ctx, series{row{work: appUp}, t}, up); err != nil {
		return err
	}
	return w.record(ctx, series{row{work: appCheck}, t}, check)
}
