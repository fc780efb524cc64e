package proc

import (
	"os/exec"
	"slices"
	"strconv"
	"syscall"
)

// Shell returns the command that runs one shell line.
func Shell(line string) Cmd { return Cmd{Name: "cmd", Args: []string{"/d", "/s", "/c", line}} }

// isolate makes cancellation end the whole process tree. It also keeps a shell line as it was written: cmd.exe does not
// know the backslashes with which Go escapes quotes, and with /s it takes all between the outer quotes as it stands.
func isolate(cmd *exec.Cmd) {
	if last := len(cmd.Args) - 1; slices.Equal(cmd.Args[:last], []string{"cmd", "/d", "/s", "/c"}) {
		cmd.SysProcAttr = &syscall.SysProcAttr{CmdLine: `cmd /d /s /c "` + cmd.Args[last] + `"`}
	}
	cmd.Cancel = func() error {
		return exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(cmd.Process.Pid)).Run()
	}
}

// reap does nothing: Windows cannot find the children of a process that has ended.
func reap(*exec.Cmd) {}

// detached gives the process a group and a hidden console of its own, so that closing the caller's does not end it.
func detached() *syscall.SysProcAttr {
	const createNoWindow = 0x08000000
	return &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP | createNoWindow}
}
