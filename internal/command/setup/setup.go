// Package setup installs the plugin that the program carries into each host, through the host's own commands.
package setup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"gainsay/internal/fault"
	"gainsay/internal/proc"
	"gainsay/internal/proc/pool"
	"gainsay/internal/text"
)

// Result is what a run changed, and what is left for a person to do.
type Result struct {
	Changed []string `json:"changed"`
	Left    []string `json:"left"`
}

// host is an agent, with the commands that manage its plugins. In them, a dot is the folder of the plugin's marketplace.
type host struct {
	program, name string
	// Taking the old plugin out first makes a second install an upgrade, wherever the first came from.
	remove, install []string
}

var hosts = []host{
	{"claude", "Claude Code",
		[]string{"plugin marketplace remove gainsay"},
		[]string{"plugin marketplace add .", "plugin install gainsay@gainsay"}},
	{"codex", "Codex",
		[]string{"plugin remove gainsay@gainsay", "plugin marketplace remove gainsay"},
		[]string{"plugin marketplace add .", "plugin add gainsay@gainsay"}},
	{"gemini", "Gemini CLI",
		[]string{"extensions uninstall gainsay"},
		[]string{"extensions install ./plugin/gemini --consent"}},
}

// ownFolder makes the folder in which the plugin's files are kept. Claude Code loads them from there.
func ownFolder() (string, error) {
	data := os.Getenv("XDG_DATA_HOME")
	if !filepath.IsAbs(data) {
		home, err := os.UserHomeDir()
		if err != nil {
			return "", err
		}
		data = filepath.Join(home, ".local", "share")
	}
	folder := filepath.Join(data, "gainsay")
	return folder, os.MkdirAll(folder, 0o700)
}

// mark names the file whose presence says that the host was given the plugin in folder.
func (h host) mark(folder string) string { return filepath.Join(folder, "in-"+h.program) }

// choose returns the hosts that were named, or with no names those that are on PATH.
func choose(names []string) (chosen []host, err error) {
	for _, h := range hosts {
		named := slices.Contains(names, h.program)
		_, missing := proc.Find(h.program)
		switch {
		case named && missing != nil:
			return nil, fault.Usage(fmt.Sprintf("`%s` is not on PATH; install %s first", h.program, h.name))
		case named, len(names) == 0 && missing == nil:
			chosen = append(chosen, h)
		}
	}
	return chosen, nil
}

// Install puts the plugin into hosts, in place of any earlier one. One host's failure does not stop the others.
func (r *Result) Install(ctx context.Context, names, variables []string) error {
	chosen, err := choose(names)
	if err != nil {
		return err
	}
	if len(chosen) == 0 {
		r.Left = append(r.Left, "No claude, codex or gemini is on PATH. Install one, and run `gainsay setup` again.")
		return nil
	}
	folder, err := ownFolder()
	if err != nil {
		return err
	}
	market := filepath.Join(folder, "marketplace")
	if err := Write(market, runtime.GOOS, variables); err != nil {
		return err
	}
	r.Changed = append(r.Changed, "Wrote the plugin to "+text.Path(market))
	err = r.each(chosen, "Installed the plugin in ", func(h host) error {
		_ = h.run(ctx, market, h.remove) // if something is still in the way, installing says so
		if err := h.run(ctx, market, h.install); err != nil {
			return err
		}
		return os.WriteFile(h.mark(folder), nil, 0o600)
	})
	r.Left = append(r.Left, "Restart any agent that is running.")
	if self, isOnPath := onPath(); !isOnPath {
		r.Left = append(r.Left, "The hooks need this `gainsay` by name. Put "+text.Path(self)+" first on PATH.")
	}
	return err
}

// onPath returns this program, and whether it is the gainsay on PATH.
func onPath() (self string, ok bool) {
	self, _ = os.Executable()
	found, _ := proc.Find("gainsay")
	mine, _ := os.Stat(self)
	theirs, _ := os.Stat(found)
	return self, os.SameFile(mine, theirs)
}

// Remove takes the plugin out of hosts. With no names it also removes every git hook and file that setup wrote.
func (r *Result) Remove(ctx context.Context, names []string) error {
	chosen, err := choose(names)
	if err != nil {
		return err
	}
	folder, err := ownFolder()
	if err != nil {
		return err
	}
	err = r.each(chosen, "Removed the plugin from ", func(h host) error {
		err := h.run(ctx, folder, h.remove)
		if err == nil || errors.Is(err, errAbsent) {
			_ = os.Remove(h.mark(folder)) // an install from a clone has none
		}
		return err
	})
	if err != nil || len(names) > 0 {
		return err
	}
	if err := r.RemovePostCommit(ctx, ""); err != nil {
		return err
	}
	// A host whose marketplace is gone reports errors, and Codex then lists no plugins at all.
	inUse := false
	for _, h := range hosts {
		if _, err := os.Stat(h.mark(folder)); err == nil {
			inUse = true
			r.Left = append(r.Left, fmt.Sprintf("%s still has the plugin. Put `%s` on PATH and run this again, "+
				"or if it is gone for good, delete %s", h.name, h.program, text.Path(folder)))
		}
	}
	if inUse {
		return nil
	}
	return os.RemoveAll(folder)
}

// errAbsent is a host's answer when it has nothing to remove.
var errAbsent = errors.New("not installed")

func (r *Result) each(chosen []host, done string, do func(host) error) error {
	errs := pool.Map(chosen, do)
	for i, h := range chosen {
		if errs[i] == nil {
			r.Changed = append(r.Changed, done+h.name)
		}
	}
	return errors.Join(slices.DeleteFunc(errs, func(err error) bool { return errors.Is(err, errAbsent) })...)
}

// run gives the host its commands in dir, where no project's settings count.
func (h host) run(ctx context.Context, dir string, commands []string) error {
	ctx, cancel := context.WithTimeoutCause(ctx, 3*time.Minute, errors.New("it did not end in three minutes"))
	defer cancel()
	outcome := errAbsent
	for _, command := range commands {
		args := strings.Fields(command)
		installing := slices.Contains(h.install, command)
		if i := slices.IndexFunc(args, func(arg string) bool { return arg[0] == '.' }); i >= 0 {
			args[i] = filepath.Join(dir, args[i])
		}
		// Gemini CLI installs only from a trusted folder. This one holds nothing but gainsay's own files.
		cmd := proc.Cmd{Name: h.program, Args: args, Dir: dir, Combine: true, Env: []string{"GEMINI_CLI_TRUST_WORKSPACE=true"}}
		res, err := proc.Run(ctx, cmd)
		said := text.Line(string(res.Stderr))
		switch {
		case err == nil:
			outcome = nil
		case !installing && (strings.Contains(said, "not found") || strings.Contains(said, "not configured")):
			continue // a marketplace may outlive its plugin
		default:
			said = cmp.Or(text.Clip(said, 600), err.Error())
			return fmt.Errorf("`%s %s` failed: %s; mend that or upgrade %s, and run this again", h.program, command, said, h.name)
		}
	}
	return outcome
}
