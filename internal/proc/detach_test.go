//go:build unix

package proc

import (
	"strconv"
	"strings"
	"syscall"
	"testing"
)

func TestDetachReturnsAtTheFirstLineAndLeavesTheGroup(t *testing.T) {
	line, err := Detach(Shell("echo $$; exec sleep 60"))
	pid, _ := strconv.Atoi(strings.TrimSpace(line))
	if err != nil || pid <= 0 {
		t.Fatalf("got %q, %v", line, err)
	}
	t.Cleanup(func() { _ = syscall.Kill(pid, syscall.SIGKILL) })
	if group, err := syscall.Getpgid(pid); err != nil || group != pid {
		t.Errorf("process %d is in group %d: %v", pid, group, err)
	}
}
