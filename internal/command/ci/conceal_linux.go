package ci

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"syscall"
)

// conceal keeps this process's secrets from the others. Unsetting a variable leaves it in /proc/PID/environ, which shows
// the environment as it was at the start, so that is overwritten. The runtime has its own copy, in
// memory that only a process with the right to trace any other may read once this one is not dumpable.
func conceal() error {
	stat, err := os.ReadFile("/proc/self/stat")
	if err != nil {
		return err
	}
	// The program's name is field 2, and may hold anything. The environment's bounds are fields 50 and 51.
	fields := strings.Fields(string(stat[strings.LastIndexByte(string(stat), ')')+1:]))
	var start, end int64
	if len(fields) < 49 {
		return errors.New("/proc does not say where the environment is")
	}
	if _, err := fmt.Sscan(fields[47]+" "+fields[48], &start, &end); err != nil {
		return err
	}
	memory, err := os.OpenFile("/proc/self/mem", os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	defer memory.Close()
	if _, err := memory.WriteAt(make([]byte, end-start), start); err != nil {
		return err
	}
	if _, _, errno := syscall.RawSyscall(syscall.SYS_PRCTL, syscall.PR_SET_DUMPABLE, 0, 0); errno != 0 {
		return errno
	}
	return nil
}
