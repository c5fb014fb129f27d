package main

import (
	"os/exec"
	"runtime"
	"syscall"
)

// endWithSalmon has the kernel end the child even if salmon is killed.
func endWithSalmon(child *exec.Cmd) {
	runtime.LockOSThread() // the kernel watches the thread that starts it
	child.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
}
