// Package disk writes private files so that a reader never sees half of one.
package disk

import (
	"errors"
	"os"
	"path/filepath"

	"github.com/rogpeppe/go-internal/robustio"
)

// Replace puts data at name in one step, readable by its owner alone.
func Replace(name string, data []byte) error { return replace(name, data, false) }

// ReplaceSync is Replace for data that must survive a power cut.
func ReplaceSync(name string, data []byte) error { return replace(name, data, true) }

func replace(name string, data []byte, sync bool) error {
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
		err = robustio.Rename(f.Name(), name)
	}
	if err != nil {
		_ = os.Remove(f.Name()) // the first error is the one to report
	}
	return err
}
