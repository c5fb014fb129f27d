//go:build unix

package proc

import (
	"fmt"
	"io"
	"os/exec"
	"syscall"
)

// A Group is a process group, which the terminal's Ctrl-C does not reach.
// Its leader is a guard that ends the group when its input closes. That happens
// on End and, unlike any handler of ours, also when salmon is killed.
type Group struct {
	guard    *exec.Cmd
	lifeline io.Closer
}

// NewGroup starts a group that has only its guard.
func NewGroup() (*Group, error) {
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
	return &Group{guard, lifeline}, nil
}

// ID returns the number by which a process joins the group.
func (g *Group) ID() int { return g.guard.Process.Pid }

// End kills every process in the group. A second call does nothing.
func (g *Group) End() {
	_ = g.lifeline.Close()
	_ = g.guard.Wait() // it ends by its own signal
}

// confine puts the command in a group of its own.
func confine(cmd *exec.Cmd) (release func(), err error) {
	group, err := NewGroup()
	if err != nil {
		return nil, err
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: group.ID()}
	cmd.Cancel = func() error { return syscall.Kill(-group.ID(), syscall.SIGKILL) }
	return group.End, nil
}
