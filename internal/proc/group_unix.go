//go:build unix

package proc

import (
	"os/exec"
	"syscall"
)

// Shell returns the command that runs one shell line.
func Shell(line string) Cmd { return Cmd{Name: "sh", Args: []string{"-c", line}} }

// isolate gives the process a group of its own, so that one signal reaches its children too.
func isolate(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	dieWithParent(cmd.SysProcAttr)
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
}

// reap kills whatever is left of the group.
func reap(cmd *exec.Cmd) {
	if cmd.Process != nil {
		_ = cmd.Cancel() // an empty group is the usual case
	}
}

// detached gives the process a session of its own, which no terminal's or group's signal reaches.
func detached() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }
