package backend

import (
	"cmp"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/tailscale/hujson"

	"gainsay/internal/text"
)

// inHome returns a path in the user's home folder, or "" if there is none.
func inHome(name string) string {
	home, err := os.UserHomeDir()
	if err != nil {
		return ""
	}
	return filepath.Join(home, name)
}

// userFile names a file in a CLI's own folder. Without such a folder it names
// nothing, rather than a file of the repository.
func userFile(dir, name string) string {
	if dir == "" {
		return ""
	}
	return filepath.Join(dir, name)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// readJSON fills in what it can from another program's file. Faults in it are for that program to report.
func readJSON(path string, into any) {
	decodeLoosely([]byte(readText(path)), into)
}

// decodeLoosely is decode for JSON that may have comments.
func decodeLoosely(data []byte, into any) bool {
	if decode(data, into) {
		return true
	}
	data, _ = hujson.Standardize(append(data, '\n'))
	return decode(data, into)
}

// lookUp returns a variable's value from the environment, or else from its last line in the text of a .env file.
func lookUp(name, dotenv string) string {
	last := ""
	for line := range strings.Lines(dotenv) {
		key, value, _ := strings.Cut(strings.TrimPrefix(strings.TrimSpace(line), "export "), "=")
		if strings.TrimSpace(key) == name {
			value, _, _ = strings.Cut(value, " #")
			last = strings.Trim(value, ` "'`)
		}
	}
	return cmp.Or(os.Getenv(name), last)
}

// readText returns the first of the files that can be read, or "".
func readText(paths ...string) string {
	for _, path := range paths {
		if data, err := os.ReadFile(path); err == nil {
			return string(text.Decode(data))
		}
	}
	return ""
}

// decode reports whether data is JSON. A field of an unexpected type does not hide the others.
func decode(data []byte, into any) bool {
	err := json.Unmarshal(data, into)
	_, mistyped := errors.AsType[*json.UnmarshalTypeError](err)
	return err == nil || mistyped
}

// encode writes a value that cannot fail to encode, such as a string, as JSON.
func encode(value any) string {
	data, _ := json.Marshal(value)
	return string(data)
}
