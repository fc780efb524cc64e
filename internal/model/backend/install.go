package backend

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/tailscale/hujson"

	"gainsay/internal/proc"
	"gainsay/internal/text"
)

// program is the words that start a CLI.
type program []string

func (p program) with(args ...string) proc.Cmd {
	return proc.Cmd{Name: p[0], Args: slices.Concat(p[1:], args)}
}

// findCLI looks on PATH for a program that the npm package pkg provides.
func findCLI(name, pkg string) (program, error) {
	path, err := proc.Find(name)
	if err != nil {
		return nil, &Error{Cause: NotInstalled, Cure: "run `npm install -g " + pkg + "`"}
	}
	// npm's launcher for Windows is a batch file, which would mangle arguments that hold quotes.
	if strings.EqualFold(filepath.Ext(path), ".cmd") {
		if p, _ := inPackage(filepath.Join(filepath.Dir(path), "node_modules", pkg), name); p != nil {
			return p, nil
		}
	}
	return program{path}, nil
}

// findInNpx returns the newest copy of a program that npx has left in its cache, or nil.
func findInNpx(name, pkg string) program {
	cache := cmp.Or(os.Getenv("npm_config_cache"), os.Getenv("NPM_CONFIG_CACHE"), inHome(".npm"))
	roots := []string{cache}
	if local := os.Getenv("LOCALAPPDATA"); local != "" {
		roots = append(roots, filepath.Join(local, "npm-cache"))
	}
	var best program
	var newest []int
	for _, root := range roots {
		if !filepath.IsAbs(root) {
			continue // it would name a folder of the repository
		}
		entries, _ := os.ReadDir(filepath.Join(root, "_npx"))
		for _, entry := range entries {
			p, version := inPackage(filepath.Join(root, "_npx", entry.Name(), "node_modules", pkg), name)
			if p != nil && slices.Compare(version, newest) > 0 {
				best, newest = p, version
			}
		}
	}
	return best
}

// inPackage returns the named program of the npm package in dir, or nil, and the package's version.
func inPackage(dir, name string) (program, []int) {
	var manifest struct {
		Version string
		Bin     map[string]string
	}
	readJSON(filepath.Join(dir, "package.json"), &manifest)
	path := filepath.Join(dir, manifest.Bin[name])
	if manifest.Bin[name] == "" || !exists(path) {
		return nil, nil
	}
	var version []int
	release, _, _ := strings.Cut(manifest.Version, "-")
	for part := range strings.SplitSeq(release, ".") {
		n, _ := strconv.Atoi(part)
		version = append(version, n)
	}
	if filepath.Ext(path) != ".js" {
		return program{path}, version
	}
	node, err := proc.Find("node")
	if err != nil {
		return nil, nil
	}
	return program{node, path}, version
}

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
	data, err := os.ReadFile(path)
	if err != nil {
		return
	}
	data = text.Decode(data)
	if !decode(data, into) {
		data, _ = hujson.Standardize(append(data, '\n')) // it may have comments
		decode(data, into)
	}
}
