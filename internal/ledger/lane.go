package ledger

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gofrs/flock"

	"gainsay/internal/disk"
)

// Lane is where detached processes of one kind leave their results. Only the newest counts.
// Each holds a lock while it lives, which the system frees however it ends.
type Lane struct{ dir string }

// Detached returns the lane of `review --detach`.
func (l Ledger) Detached() Lane { return Lane{filepath.Join(l.dir, "detached")} }

// Commits returns the lane of the post-commit hook.
func (l Ledger) Commits() Lane { return Lane{filepath.Join(l.dir, "commits")} }

const resultSuffix = ".json"

// Run is one process of a lane.
type Run struct {
	name string
	lock *flock.Flock
}

func runAt(name string) Run { return Run{name, flock.New(name + ".lock")} }

// Begin makes the calling process the lane's newest, with a first result.
func (n Lane) Begin(result []byte) (Run, error) {
	older, _ := os.ReadDir(n.dir) // there are none at first
	run := runAt(filepath.Join(n.dir, "run-"+NewID()))
	if err := errors.Join(os.MkdirAll(n.dir, 0o700), run.lock.Lock(), run.Save(result)); err != nil {
		return run, unwritable(err)
	}
	for _, entry := range older {
		if strings.HasPrefix(entry.Name(), "run-") && entry.Name() < filepath.Base(run.name) {
			_ = os.Remove(filepath.Join(n.dir, entry.Name())) // the next run tries again
		}
	}
	return run, nil
}

// Last returns the newest run. ok is false if there has been none.
func (n Lane) Last() (run Run, ok bool) {
	entries, _ := os.ReadDir(n.dir) // most lanes are never used
	for _, entry := range slices.Backward(entries) {
		if name, ok := strings.CutSuffix(entry.Name(), resultSuffix); ok {
			return runAt(filepath.Join(n.dir, name)), true
		}
	}
	return Run{}, false
}

// Busy reports whether the newest run's process lives.
func (n Lane) Busy() bool {
	run, ok := n.Last()
	return ok && isHeld(run.lock)
}

// Save replaces the run's result.
func (r Run) Save(result []byte) error { return disk.Replace(r.name+resultSuffix, result) }

// Result returns what was last saved.
func (r Run) Result() ([]byte, error) { return os.ReadFile(r.name + resultSuffix) }

// End tells the lane that the calling process is done.
func (r Run) End() { _ = r.lock.Close() }

// Queue lets change replace the lines that wait for the lane's process, while no one else can.
func (n Lane) Queue(ctx context.Context, change func(lines []string) []string) error {
	if err := os.MkdirAll(n.dir, 0o700); err != nil {
		return err
	}
	name := filepath.Join(n.dir, "queue")
	unlock, err := disk.Lock(ctx, name+".lock")
	if err != nil {
		return unwritable(err)
	}
	defer unlock()
	data, _ := os.ReadFile(name) // a lost queue only leaves its commits to a later review
	return disk.Replace(name, []byte(strings.Join(change(strings.Fields(string(data))), "\n")))
}
