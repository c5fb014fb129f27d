package main

import (
	"os"
	"syscall"
)

func waitWithoutReaping(pid int) error {
	const byPID = 1
	for {
		_, _, errno := syscall.Syscall6(syscall.SYS_WAITID, byPID, uintptr(pid), 0, syscall.WEXITED|syscall.WNOWAIT, 0, 0)
		if errno == 0 {
			return nil
		} else if errno != syscall.EINTR {
			return os.NewSyscallError("waitid", errno)
		}
	}
}
