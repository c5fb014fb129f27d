package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

	"salmon/engine"
	"salmon/internal/printable"
	"salmon/report"
)

const largestPlan = 256 << 20

// save writes the plan of a check, if that is asked for and every node could be read.
func (o *passOptions) save(options report.Options, results []engine.Result) error {
	if o.savePath == "" {
		return nil
	}
	if statusOf(results, true) == exitFailure {
		o.notice("the plan is not saved, since not every node could be read")
		return nil
	}
	// A typo could name the recipe, which must not be overwritten.
	if holdsOtherData(o.savePath) {
		return fmt.Errorf("--save: %s holds something other than a plan, and is left as it is: "+
			"remove it, or name another file", o.savePath)
	}
	var text bytes.Buffer
	if err := report.SavePlan(&text, options, results); err != nil {
		return err
	}
	if err := os.WriteFile(o.savePath, text.Bytes(), 0o666); err != nil {
		return fmt.Errorf("--save: %w", err)
	}
	plan, err := report.ParsePlan(text.Bytes())
	if err == nil {
		o.disclaimSecrets(plan)
	}
	return err
}

func holdsOtherData(path string) bool {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() || info.Size() == 0 {
		return false
	}
	_, err = readPlan(path)
	return err != nil
}

// savedPlan returns the plan that an up keeps to, or nil if it has none.
func (o *passOptions) savedPlan(stack string) (*report.SavedPlan, error) {
	if o.planPath == "" {
		return nil, nil
	}
	plan, err := readPlan(o.planPath)
	if err == nil && plan.Stack() != stack {
		err = fmt.Errorf("it was made for the stack %q, and this is %q: "+
			"run up with the same recipe, variables and flags as check", plan.Stack(), stack)
	}
	if err != nil {
		return nil, fmt.Errorf("--plan %s: %w", o.planPath, err)
	}
	o.disclaimSecrets(plan)
	return plan, nil
}

func readPlan(path string) (*report.SavedPlan, error) {
	if info, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		return nil, errors.New("there is no such file: make one with salmon check --save")
	} else if err == nil && info.Size() > largestPlan {
		return nil, fmt.Errorf("it is larger than %d MiB, so it is no plan", largestPlan>>20)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, largestPlan))
	if err != nil {
		return nil, err
	}
	return report.ParsePlan(data)
}

func (o *passOptions) disclaimSecrets(plan *report.SavedPlan) {
	if keys := plan.Secrets(); len(keys) > 0 {
		const most = 10
		if len(keys) > most {
			keys = append(keys[:most], "…")
		}
		o.notice("the plan does not show these values, and cannot check those that are secrets: %s",
			printable.Line(strings.Join(keys, ", ")))
	}
}
