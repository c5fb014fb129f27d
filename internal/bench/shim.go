package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// A start is one process of gcloud or of the provider, as its shim noted it.
type start struct {
	args, env []string
}

// A startLog is a folder in which shims note each start, in two files.
type startLog string

// writeShim writes a script that notes its start and then becomes the program.
func (l startLog) writeShim(path, program string) error {
	script := fmt.Sprintf("#!/bin/sh\nprintf '%%s\\0' \"$@\" >%[1]s/$$.args\nenv -0 >%[1]s/$$.env\nexec %[2]s \"$@\"\n",
		shellQuote(string(l)), shellQuote(program))
	return os.WriteFile(path, []byte(script), 0o700)
}

// take returns the starts since it was last called.
func (l startLog) take() ([]start, error) {
	entries, err := os.ReadDir(string(l))
	if err != nil {
		return nil, err
	}
	var starts []start
	for _, entry := range entries {
		stem, isArgs := strings.CutSuffix(filepath.Join(string(l), entry.Name()), ".args")
		if !isArgs {
			continue
		}
		var s start
		if s.args, err = takeWords(stem + ".args"); err != nil {
			return nil, err
		}
		if s.env, err = takeWords(stem + ".env"); err != nil {
			return nil, err
		}
		starts = append(starts, s)
	}
	return starts, nil
}

func takeWords(file string) ([]string, error) {
	data, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	return strings.Split(strings.TrimSuffix(string(data), "\x00"), "\x00"), os.Remove(file)
}

func shellQuote(word string) string {
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}
