//go:build !linux

package main

import "os/exec"

// endWithSalmon has no means here that would leave the child its terminal.
func endWithSalmon(*exec.Cmd) {}
