package proc

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"
)

// confine keeps Ctrl-C from the command, and has Windows end it when salmon ends.
func confine(cmd *exec.Cmd) (release func(), err error) {
	if err := joinJob(); err != nil {
		return nil, fmt.Errorf("making a job object for child processes: %w", err)
	}
	// cmd.exe parses the arguments of a batch file in a way that no quoting survives.
	// It also drops the quotes around the file's path if an argument has quotes too.
	if ext := strings.ToLower(filepath.Ext(cmd.Path)); ext == ".cmd" || ext == ".bat" {
		for _, arg := range cmd.Args[1:] {
			if strings.ContainsAny(arg, "\"%!^&|<>\r\n") ||
				strings.Contains(cmd.Path, " ") && (arg == "" || strings.ContainsAny(arg, " \t")) {
				return nil, fmt.Errorf("%s is a batch file, which cannot be given %q safely: "+
					"name the program behind it, as in --gcloud \"python SDK/lib/gcloud.py\"", cmd.Path, arg)
			}
		}
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.CREATE_NEW_PROCESS_GROUP}
	cmd.Cancel = func() error {
		return exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(cmd.Process.Pid)).Run()
	}
	return func() {}, nil
}

// joinJob puts salmon, and so every child, in a job that ends with its last handle.
var joinJob = sync.OnceValue(func() error {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return err
	}
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	if _, err := windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits))); err != nil {
		return err
	}
	return windows.AssignProcessToJobObject(job, windows.CurrentProcess())
})
