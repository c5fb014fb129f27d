//go:build unix

package proc

import (
	"fmt"
	"os/exec"
	"syscall"
)

// confine puts the command in a process group of its own, which the terminal's Ctrl-C does not reach.
// The group's leader is a guard that ends the group when its input closes. That happens
// on release and, unlike any handler of ours, also when salmon is killed.
func confine(cmd *exec.Cmd) (release func(), err error) {
	guard := exec.Command("/bin/sh", "-c", "trap '' HUP INT TERM; read _; kill -s KILL 0")
	guard.Env = []string{}
	guard.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	lifeline, err := guard.StdinPipe()
	if err == nil {
		err = guard.Start()
	}
	if err != nil {
		return nil, fmt.Errorf("starting /bin/sh to guard a child process: %s", err.Error())
	}
	group := guard.Process.Pid
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: group}
	cmd.Cancel = func() error { return syscall.Kill(-group, syscall.SIGKILL) }
	return func() {
		_ = lifeline.Close()
		_ = guard.Wait() // it ends by its own signal
	}, nil
}
