package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// limitScenes add something outsize to a small change, and review that under the
// memory cap. Two of them lie just inside a limit, where nothing stops the work early.
func (r *repo) limitScenes() []scene {
	c := newChange(smallChange, 1)
	limit := func(name, flags string, works check, named string, add func() error) scene {
		cmd := r.cli("review --json" + flags)
		cmd.capped = true
		return scene{fmt.Sprintf("%s, under a cap of %d MiB", name, r.memoryCap), steps(r.making(c), add),
			[]trial{{{name: "review", before: r.forget, cmd: cmd, check: worksOrNames(works, named)}}}}
	}
	const named = `limit (of|for one file is) \d|maxCalls`
	line := func(megabytes int) scene {
		return limit(fmt.Sprintf("one line of %d MB", megabytes), "", reviewed(c.files+1, 1), named, func() error {
			return r.write("line.txt", []byte(strings.Repeat("one word, ", megabytes*100_000)))
		})
	}
	untracked := func(files int) scene {
		return limit(count(files, "untracked files"), "", reviewed(c.files+files, 1), named, func() (err error) {
			for i := 0; i < files && err == nil; i++ {
				err = r.write(fmt.Sprintf("notes/%d/%d.txt", i/100, i), fmt.Appendf(nil, "Note %d.\n", i))
			}
			return err
		})
	}
	neverEnds := func(*sample) error { return errors.New("it was not refused") }
	return []scene{
		line(50), line(15), untracked(50_000), untracked(19_000),
		limit("an untracked binary of 2 GB", "", reviewed(c.files+1, 1), named, func() error { // sparse, so it takes no room
			return cmp.Or(r.write("disk.img", nil), os.Truncate(filepath.Join(r.dir, "disk.img"), 2e9))
		}),
		limit("a reviewer that prints without end", " --with endless", neverEnds, `\d ?(MiB|MB|bytes)`, steps()),
	}
}
