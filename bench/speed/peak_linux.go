package main

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"syscall"
)

// runForPeak runs cmd, and returns the most memory that its own process had resident.
// The figure in rusage would not do: it also covers the process's children, and this
// program up to the exec. So the process is held as it exits, and its high-water mark is read.
func runForPeak(cmd *exec.Cmd) (int64, error) {
	runtime.LockOSThread() // the tracer is a thread
	defer runtime.UnlockOSThread()
	cmd.SysProcAttr = &syscall.SysProcAttr{Ptrace: true}
	if err := cmd.Start(); err != nil {
		return 0, fmt.Errorf("start under ptrace, which measures memory: %w", err)
	}
	peak, err := traceToExit(cmd.Process.Pid)
	if err != nil {
		_ = cmd.Process.Kill() // it may be gone
	}
	_ = syscall.PtraceDetach(cmd.Process.Pid) // likewise
	return peak, cmp.Or(err, cmd.Wait())
}

func traceToExit(pid int) (int64, error) {
	for first := true; ; first = false {
		var status syscall.WaitStatus
		_, err := syscall.Wait4(pid, &status, 0, nil)
		signal := status.StopSignal()
		switch {
		case err != nil:
			return 0, err
		case !status.Stopped():
			return 0, fmt.Errorf("it ended with status %#x before its memory was read", status)
		case first:
			if err := syscall.PtraceSetOptions(pid, syscall.PTRACE_O_TRACEEXIT|syscall.PTRACE_O_TRACEEXEC); err != nil {
				return 0, err
			}
		case status.TrapCause() == syscall.PTRACE_EVENT_EXIT:
			return highWaterMark(pid)
		}
		if signal == syscall.SIGTRAP {
			signal = 0
		}
		// This fails if another thread is ending the process, and the next stop is then the exit.
		_ = syscall.PtraceCont(pid, int(signal))
	}
}

func highWaterMark(pid int) (int64, error) {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	if err != nil {
		return 0, err
	}
	_, rest, _ := strings.Cut(string(status), "VmHWM:")
	var kib int64
	_, err = fmt.Sscan(rest, &kib)
	return kib << 10, err
}
