//go:build !linux

package main

import "os/exec"

// endWithSalmon does nothing here: there is no way to do it that lets the child keep its terminal.
func endWithSalmon(*exec.Cmd) {}
