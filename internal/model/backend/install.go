package backend

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/tailscale/hujson"

	"gainsay/internal/proc"
	"gainsay/internal/text"
)

// program is the words that start a CLI.
type program []string

func (p program) with(args ...string) proc.Cmd {
	return proc.Cmd{Name: p[0], Args: slices.Concat(p[1:], args)}
}

// cli is a reviewer's program, which an npm package provides.
type cli struct {
	name, pkg string
	// oldest is the earliest version that the tests run.
	oldest  string
	program program
	// version is empty until the package or the program has given it.
	version string
}

// find looks for the program on PATH. It starts nothing, so it refuses an old version only if that came from npm.
func (c *cli) find() error {
	path, err := proc.Find(c.name)
	if err != nil {
		return &Error{Cause: NotInstalled, Cure: "run `npm install -g " + c.pkg + "`"}
	}
	c.program = program{path}
	target, _ := filepath.EvalSymlinks(path)
	installed := readPackage(filepath.Dir(filepath.Dir(target)))
	// npm's launcher for Windows is a batch file, which would mangle arguments that hold quotes.
	if strings.EqualFold(filepath.Ext(path), ".cmd") {
		installed = readPackage(filepath.Join(filepath.Dir(path), "node_modules", c.pkg))
		if p := installed.program(c.name); p != nil {
			c.program = p
		}
	}
	if installed.Name == c.pkg {
		c.version = installed.Version
	}
	return c.refuseOld(c.version)
}

func (c *cli) refuseOld(version string) error {
	if version == "" || !older(version, c.oldest) {
		return nil
	}
	return &Error{
		Cause:  TooOld,
		Detail: "it is version " + version + ", and gainsay needs " + c.oldest + " or later",
		Cure:   "update it, for example with `npm install -g " + c.pkg + "@latest`",
	}
}

var versionInText = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\d+\.\d+\.\d+`) })

// checkVersion starts the program to ask its version, and fails if it is too old or does not start.
func (c *cli) checkVersion(ctx context.Context) error {
	res, err := probe(ctx, c.program.with("--version"))
	if err == nil && len(res.Stdout) == 0 {
		err = errors.New("it prints no version")
	}
	if err != nil {
		return &Error{Cause: Crashed, Detail: err.Error(), Cure: "check that `" + c.name + " --version` works"}
	}
	return c.refuseOld(versionInText().FindString(string(res.Stdout)))
}

func older(version, than string) bool {
	numbers := func(version string) (list []int) {
		for part := range strings.SplitSeq(versionInText().FindString(version), ".") {
			n, _ := strconv.Atoi(part)
			list = append(list, n)
		}
		return list
	}
	return slices.Compare(numbers(version), numbers(than)) < 0
}

// findInNpx takes the newest copy of the program that npx has left in its cache, if there is one.
func (c *cli) findInNpx() {
	cache := cmp.Or(os.Getenv("npm_config_cache"), os.Getenv("NPM_CONFIG_CACHE"), inHome(".npm"))
	roots := []string{cache}
	if local := os.Getenv("LOCALAPPDATA"); local != "" {
		roots = append(roots, filepath.Join(local, "npm-cache"))
	}
	for _, root := range roots {
		if !filepath.IsAbs(root) {
			continue // it would name a folder of the repository
		}
		entries, _ := os.ReadDir(filepath.Join(root, "_npx"))
		for _, entry := range entries {
			cached := readPackage(filepath.Join(root, "_npx", entry.Name(), "node_modules", c.pkg))
			if p := cached.program(c.name); p != nil && older(c.version, cached.Version) {
				c.program, c.version = p, cached.Version
			}
		}
	}
}

// npmPackage is an installed package's package.json.
type npmPackage struct {
	dir           string
	Name, Version string
	Bin           map[string]string
}

func readPackage(dir string) npmPackage {
	p := npmPackage{dir: dir}
	readJSON(filepath.Join(dir, "package.json"), &p)
	return p
}

// program returns the package's program of that name, or nil.
func (p npmPackage) program(name string) program {
	path := filepath.Join(p.dir, p.Bin[name])
	if p.Bin[name] == "" || !exists(path) {
		return nil
	}
	if filepath.Ext(path) != ".js" {
		return program{path}
	}
	node, err := proc.Find("node")
	if err != nil {
		return nil
	}
	return program{node, path}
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
