// Package disk writes private files so that a reader never sees half of one.
package disk

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/rogpeppe/go-internal/robustio"
)

// Replace puts data at name in one step, readable by its owner alone.
func Replace(name string, data []byte) error { return write(name, data, false, robustio.Rename) }

// ReplaceSync is Replace for data that must survive a power cut.
func ReplaceSync(name string, data []byte) error { return write(name, data, true, robustio.Rename) }

// Create is ReplaceSync, but it leaves a file that is already there.
func Create(name string, data []byte) error {
	return write(name, data, true, func(temporary, name string) error {
		if err := os.Link(temporary, name); err != nil && !errors.Is(err, fs.ErrExist) {
			return robustio.Rename(temporary, name) // the file system has no links
		}
		return os.Remove(temporary)
	})
}

func write(name string, data []byte, sync bool, put func(temporary, name string) error) error {
	f, err := os.CreateTemp(filepath.Dir(name), ".tmp-")
	if err != nil {
		return err
	}
	_, err = f.Write(data)
	if err == nil && sync {
		err = f.Sync()
	}
	err = errors.Join(err, f.Close())
	if err == nil {
		err = put(f.Name(), name)
	}
	if err != nil {
		_ = os.Remove(f.Name()) // the first error is the one to report
	}
	return err
}
