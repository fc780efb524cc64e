package ci

import (
	"archive/zip"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"gainsay/internal/disk"
	"gainsay/internal/ledger/memory"
)

// The sealed files that a pull request's jobs hand on.
const (
	memoryFile  = "memory"
	waiversFile = "waivers"
)

// keptFor is how long a runner keeps the memory of a pull request that has had no job.
const keptFor = 30 * 24 * time.Hour

// remembers is false in a merge queue, whose jobs cannot reach their pull request's cache.
func (j *job) remembers() bool { return j.seal != nil && j.Queue == nil }

// folder holds the pull request's sealed files.
func (j *job) folder() string {
	pulls := cmp.Or(j.Memory, filepath.Join(j.w.Repo.CommonDir, "gainsay-pulls"))
	return filepath.Join(pulls, "pull-"+strconv.Itoa(j.Pull.Number))
}

// recall fills the job's memory with the reviews of earlier jobs, and with what the label still waives.
func (j *job) recall(ctx context.Context) error {
	j.load(memoryFile, func(data []byte) error {
		archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
		if err != nil {
			return err
		}
		return os.CopyFS(j.w.MemoryIn, archive)
	})
	switch {
	case j.WaiverLabel == "" || j.lacksLabel(j.WaiverLabel):
	case j.Queue == nil:
		j.load(waiversFile, func(data []byte) error { return json.Unmarshal(data, &j.waivers) })
	default:
		if err := j.fetchWaivers(ctx); err != nil {
			j.w.Notify("The pull request's labels cannot be read, so none waives: " + err.Error())
		}
	}
	j.keepWaivers() // at once, in case the label has been removed
	var decisions []memory.Decision
	for _, w := range j.waivers {
		decisions = append(decisions, w.Decision)
	}
	return errors.Join(j.w.Memory().ForgetDecisions(), j.w.Memory().Decide(ctx, decisions...))
}

// load gives use one of the sealed files, if it is there and opens.
func (j *job) load(name string, use func([]byte) error) {
	if !j.remembers() {
		return
	}
	data, err := os.ReadFile(filepath.Join(j.folder(), name))
	if errors.Is(err, fs.ErrNotExist) {
		return
	}
	if err == nil {
		data, err = j.seal.open(name, data)
	}
	if err == nil {
		err = use(data)
	}
	if err != nil {
		j.w.Notify(fmt.Sprintf("The cached file %q is ignored: %v. If the reviewer's key changes with each job, set %s.",
			name, err, memoryKeyEnv))
	}
}

// keep seals a file for later jobs. A failure only costs them a review or a waiver.
func (j *job) keep(name string, content func() ([]byte, error)) {
	if !j.remembers() {
		return
	}
	data, err := content()
	if err == nil {
		err = errors.Join(os.MkdirAll(j.folder(), 0o700), disk.Replace(filepath.Join(j.folder(), name), j.seal.close(name, data)))
	}
	if err != nil {
		j.w.Notify(fmt.Sprintf("The file %q could not be kept for later jobs: %v", name, err))
	}
}

func (j *job) keepWaivers() {
	j.keep(waiversFile, func() ([]byte, error) { return json.Marshal(j.waivers) })
}

// keepMemory must come before the checks, which could write to the job's memory.
func (j *job) keepMemory() {
	j.keep(memoryFile, func() ([]byte, error) {
		prune(filepath.Dir(j.folder()))
		var data bytes.Buffer
		archive := zip.NewWriter(&data)
		err := errors.Join(os.MkdirAll(j.w.MemoryIn, 0o700), archive.AddFS(os.DirFS(j.w.MemoryIn)), archive.Close())
		return data.Bytes(), err
	})
}

// prune removes the folders of pull requests that have had no job for long. A later job removes what this one cannot.
func prune(dir string) {
	pulls, _ := os.ReadDir(dir)
	for _, pull := range pulls {
		info, err := pull.Info()
		if err == nil && strings.HasPrefix(pull.Name(), "pull-") && time.Since(info.ModTime()) > keptFor {
			_ = os.RemoveAll(filepath.Join(dir, pull.Name()))
		}
	}
}
