//go:build !linux

package main

import "errors"

func waitWithoutReaping(int) error { return errors.ErrUnsupported }
