package backend

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/mod/semver"

	"gainsay/internal/config"
	"gainsay/internal/proc"
)

// cli is a reviewer's program. An npm package provides each but agy.
type cli struct {
	name, pkg string
	// oldest is the earliest version that the tests run.
	oldest string
	// login is the cure for a missing or refused key.
	login string

	set config.Backend
	// program is the words that start it, and version is empty unless its package gives that.
	program []string
	version string
}

func (c *cli) command(args ...string) proc.Cmd {
	return proc.Cmd{Name: c.program[0], Args: slices.Concat(c.program[1:], args)}
}

// addFlag adds a flag that has a value.
func addFlag(cmd *proc.Cmd, name, value string) {
	if value != "" {
		cmd.Args = append(cmd.Args, name+"="+value)
	}
}

// find looks for the program. It starts nothing, so it refuses an old version only if that came from npm.
func (c *cli) find() error {
	if path, err := proc.Find(c.name); err == nil {
		c.adopt(path)
	} else if c.name == Codex {
		c.findInNpx()
	}
	switch {
	case c.program != nil:
		return c.refuseOld(c.version)
	case c.pkg == "":
		return &Error{Cause: NotInstalled, Cure: "install agy from https://antigravity.google"}
	}
	return &Error{Cause: NotInstalled, Cure: "run `npm install -g " + c.pkg + "`"}
}

func (c *cli) adopt(path string) {
	c.program = []string{path}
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

// checkVersion starts the program to ask its version, and fails if it is too old or does not start.
func (c *cli) checkVersion(ctx context.Context) error {
	if c.oldest == "" {
		return nil
	}
	out, err := probe(ctx, c.command("--version"))
	if err == nil && len(out) == 0 {
		err = errors.New("it prints no version")
	}
	if err != nil {
		return &Error{Cause: Crashed, Detail: err.Error(), Cure: "check that `" + c.name + " --version` works"}
	}
	return c.refuseOld(regexp.MustCompile(`\d+\.\d+\.\d+`).FindString(string(out)))
}

func older(version, than string) bool { return semver.Compare("v"+version, "v"+than) < 0 }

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
func (p npmPackage) program(name string) []string {
	path := filepath.Join(p.dir, p.Bin[name])
	if p.Bin[name] == "" || !exists(path) {
		return nil
	}
	if filepath.Ext(path) != ".js" {
		return []string{path}
	}
	node, err := proc.Find("node")
	if err != nil {
		return nil
	}
	return []string{node, path}
}
