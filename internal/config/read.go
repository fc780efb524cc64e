package config

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// The repository's files.
const (
	ownFile  = ".gainsay.json"
	duetFile = ".duetrc.json"
	oppFile  = ".review-by-opp.json"
)

// RepoFiles names them, weakest first.
var RepoFiles = []string{oppFile, duetFile, ownFile}

// MaxFileBytes is the size limit of a settings file.
const MaxFileBytes = 128 << 10

// pathEnv names the variable that moves the user's file.
const pathEnv = "GAINSAY_CONFIG"

// ReadFunc returns the content of a file at the repository's root, or an error
// that is fs.ErrNotExist if there is none.
type ReadFunc func(name string) ([]byte, error)

// Dir reads from the working tree at root. It refuses anything but a regular
// file: a link in a cloned repository could lead to a secret or a device.
func Dir(root string) ReadFunc {
	return func(name string) ([]byte, error) {
		path := filepath.Join(root, name)
		info, err := os.Lstat(path)
		if err != nil {
			return nil, err
		}
		if !info.Mode().IsRegular() {
			return nil, &Error{File: name, Problem: "is a link, folder or device; put a regular file in its place, or remove it"}
		}
		return readLimited(path)
	}
}

// readLimited reads no more than it takes to tell that a file is too large.
func readLimited(path string) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return io.ReadAll(io.LimitReader(f, MaxFileBytes+1))
}

// UserFile returns the path of the user's own file, which need not exist. It
// is empty if the user has no config folder.
func UserFile() string {
	if path := os.Getenv(pathEnv); path != "" {
		return path
	}
	dir, err := os.UserConfigDir()
	if err != nil {
		return ""
	}
	return filepath.Join(dir, "gainsay", "config.json")
}

// readFile returns the parsed file, or nil if it does not exist.
func readFile(name string, read ReadFunc) (*file, error) {
	raw, err := read(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if fault, ok := errors.AsType[*Error](err); ok {
		return nil, fault
	}
	if err != nil {
		return nil, &Error{File: name, Problem: "cannot be read (" + err.Error() + "); make it a readable file, or remove it"}
	}
	return parseFile(name, raw)
}

// readAll returns the user's file, which is empty if there is none, and the
// repository's files, weakest first.
func readAll(read ReadFunc) (user *file, repo []*file, err error) {
	user, err = readFile(UserFile(), readLimited)
	if err != nil {
		return nil, nil, err
	}
	if user == nil {
		user = &file{name: UserFile()}
		if os.Getenv(pathEnv) != "" {
			user.warn(member{}, "does not exist, though "+pathEnv+" names it; create it, or correct the variable")
		}
	}
	if read == nil {
		return user, nil, nil
	}
	for _, name := range RepoFiles {
		f, err := readFile(name, read)
		if err != nil {
			return nil, nil, err
		}
		if f != nil {
			repo = append(repo, f)
		}
	}
	return user, repo, nil
}
