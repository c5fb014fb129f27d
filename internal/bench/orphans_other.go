//go:build !linux

package main

import (
	"errors"
	"time"
)

func adoptOrphans() error { return errors.New("it reads CPU and memory from /proc: run it on Linux") }

func reapOrphans() time.Duration { return 0 }
