package proc

import (
	"os/exec"
	"strconv"
)

// Shell returns the command that runs one shell line.
func Shell(line string) Cmd { return Cmd{Name: "cmd", Args: []string{"/d", "/c", line}} }

// isolate makes cancellation end the whole process tree.
func isolate(cmd *exec.Cmd) {
	cmd.Cancel = func() error {
		return exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(cmd.Process.Pid)).Run()
	}
}

// reap does nothing: Windows cannot find the children of a process that has ended.
func reap(*exec.Cmd) {}
