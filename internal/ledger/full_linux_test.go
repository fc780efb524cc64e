package ledger

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
)

// The test runs again in a mount namespace of its own, which takes the small disk with it.
func TestFullDisk(t *testing.T) {
	const diskEnv = "LEDGER_TEST_DISK"
	dir := os.Getenv(diskEnv)
	if dir == "" {
		cmd := exec.Command(must(os.Executable()), "-test.run=^TestFullDisk$")
		cmd.Env = append(os.Environ(), diskEnv+"="+t.TempDir())
		cmd.SysProcAttr = &syscall.SysProcAttr{Unshareflags: syscall.CLONE_NEWNS}
		out, err := cmd.CombinedOutput()
		if _, ran := errors.AsType[*exec.ExitError](err); ran {
			t.Fatalf("%s", out)
		} else if err != nil {
			t.Skip("a small disk needs root:", err)
		}
		return
	}
	if err := syscall.Mount("tmpfs", dir, "tmpfs", 0, "size=8m"); err != nil {
		t.Fatal(err)
	}

	// Each kind of write meets the end of the disk at every page of the way.
	const page = 4096
	l, filler := At(dir), filepath.Join(dir, "filler")
	for want := 1; want <= 21; want++ {
		if err := os.WriteFile(filler, make([]byte, 9<<20), 0o600); !errors.Is(err, syscall.ENOSPC) {
			t.Fatal("the disk did not fill:", err)
		}
		for size := must(os.Stat(filler)).Size(); ; size -= page {
			if err := os.Truncate(filler, size); err != nil {
				t.Fatal(err)
			}
			_, err := writeNext(t.Context(), l)
			n := written(must(l.Load(t.Context())))
			if stored, refused := n == want && err == nil, n == want-1 && errors.Is(err, syscall.ENOSPC); !stored && !refused {
				t.Fatalf("write %d gave %v, and the ledger ends at %d", want, err, n)
			}
			if n == want {
				break
			}
		}
	}
}
