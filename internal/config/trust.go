package config

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"gainsay/internal/text"
)

// Trusted is one file that Trust recorded.
type Trusted struct {
	File string `json:"file"`
	// Allows has a line, safe to print, for each thing that the file may now do.
	Allows []string `json:"allows"`
}

// Trust records that a person accepts the present content of the settings
// files of the repository at root. It records nothing if one is faulty. The
// caller must have made sure that a person is asking.
func Trust(root string) ([]Trusted, error) {
	user, repo, err := readAll(Dir(root))
	if err != nil {
		return nil, err
	}
	for _, f := range repo {
		f.trusted = true
	}
	if _, err := merge(user, repo); err != nil {
		return nil, err
	}
	trusted := []Trusted{}
	for _, f := range slices.Backward(repo) {
		if err := record(root, f); err != nil {
			const problem = "trust cannot be recorded (%v); set %s to a file in a folder that you can write to"
			return nil, &Error{File: f.name, Problem: fmt.Sprintf(problem, err, pathEnv)}
		}
		trusted = append(trusted, Trusted{f.name, f.allows()})
	}
	return trusted, nil
}

// mark returns the path of the file whose existence records trust in f. With
// one such file for each repository and content, writers never have to merge or lock.
func mark(root string, f *file) (string, error) {
	userFile := UserFile()
	if userFile == "" {
		return "", errors.New("there is no config folder")
	}
	root, err := filepath.Abs(root)
	if err == nil {
		root, err = filepath.EvalSymlinks(root)
	}
	digest := sha256.Sum256([]byte(repositoryOf(root) + "\x00" + f.name + "\x00" + f.content()))
	return filepath.Join(filepath.Dir(userFile), "gainsay-trust", hex.EncodeToString(digest[:])), err
}

// content is what a person trusts. A checkout may have other line endings than the commit, or another worktree.
func (f *file) content() string { return strings.ReplaceAll(string(f.raw), "\r\n", "\n") }

// repositoryOf returns the folder that all the worktrees of root's repository have in common.
// It believes a linked worktree only if the repository names it in return.
func repositoryOf(root string) string {
	gitDir := follow(filepath.Join(root, ".git"))
	common := follow(filepath.Join(gitDir, "commondir"))
	if common == "" || follow(filepath.Join(gitDir, "gitdir")) != filepath.Join(root, ".git") {
		return root
	}
	return strings.TrimSuffix(common, string(filepath.Separator)+".git")
}

// follow returns the real path that one of git's pointer files names, or "".
func follow(pointer string) string {
	data, err := readLimited(pointer)
	if err != nil || !filepath.IsAbs(pointer) {
		return ""
	}
	target := strings.TrimSpace(strings.TrimPrefix(string(data), "gitdir:"))
	if !filepath.IsAbs(target) {
		target = filepath.Join(filepath.Dir(pointer), target)
	}
	target, _ = filepath.EvalSymlinks(target) // it is empty on failure
	return target
}

func record(root string, f *file) error {
	path, err := mark(root, f)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	// The content is for a person who wants to find the mark and delete it.
	return os.WriteFile(path, []byte(filepath.Join(root, f.name)+"\n"), 0o600)
}

// trustedAt returns when a person last trusted f's content, if one has.
func trustedAt(root string, f *file) (when time.Time, trusted bool) {
	path, err := mark(root, f)
	if err != nil {
		return when, false
	}
	info, err := os.Stat(path)
	if err != nil {
		return when, false
	}
	return info.ModTime(), true
}

// allows lists all that trust in f permits, whatever the user's own file says today.
func (f *file) allows() []string {
	list := []string{}
	say := func(format string, args ...any) {
		list = append(list, text.Line(fmt.Sprintf(format, args...)))
	}
	if f.own.Backend == Rules {
		say("pass a change on the built-in rules alone, with no model")
	} else if f.own.Backend != "" {
		say("choose %s as the reviewer", f.own.Backend)
	}
	for _, e := range f.entries {
		a, value := e.address, f.own.show(e.address)
		if value == "[]" && (a.name == "exclude" || a.name == "fallbacks") {
			continue
		}
		switch a.name {
		case "command":
			if value == "[]" {
				say("drop any command that your own file gives the reviewer %s", a.backend)
				continue
			}
			say("run %s as the reviewer %s", value, a.backend)
		case "url":
			say("send code to %s as the reviewer %s", publicURL(f.own.Backends[a.backend].URL), a.backend)
		case "apiKeyEnv":
			say("send the value of $%s to the reviewer %s", value, a.backend)
		case "headersEnv":
			say("send the values of the variables in %s to the reviewer %s", value, a.backend)
		case "model":
			say("choose the model %s for the reviewer %s", value, a.backend)
		case "checks":
			if len(f.own.Checks) == 0 {
				say("run no checks, whatever other settings ask for")
			}
			for _, check := range f.own.Checks {
				say("run the check %q", check)
			}
		case "exclude", "blockingSeverities", "minConfidence", "reviewPrompt", "contextScope", "deep",
			"maxRounds", "stalledThreshold", "maxBlocks", "effort", "deepEffort",
			"timeout", "maxPromptBytes", "maxOutputTokens":
			say("set %s to %s, even before the file is committed", a, value)
		case "waivers":
			say("let the %s accept exceptions", value)
		case "fallbacks":
			say("fall back to %s", strings.Join(f.own.Fallbacks, ", "))
		case "verifier":
			say("choose %s as the verifier", value)
		}
	}
	return list
}
