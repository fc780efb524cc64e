package git

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// setting is one line of git's configuration. Its file is "" if it came from the environment.
type setting struct{ file, key, value string }

// config returns git's configuration, with the weakest setting first. It asks git once.
func (r *Repo) config(ctx context.Context) (all []setting) {
	// A configuration that cannot be read fails every other command too.
	out, _ := r.once("config of "+r.GitDir, nil, func() (string, error) {
		return r.Under(nil).Output(ctx, "config", "-z", "--list", "--show-origin")
	})
	for pair := range slices.Chunk(records(out), 2) {
		key, value, hasValue := strings.Cut(pair[len(pair)-1], "\n")
		s := setting{key: key, value: value}
		if !hasValue {
			s.value = "true"
		}
		if name, isFile := strings.CutPrefix(pair[0], "file:"); isFile {
			s.file = r.path(name)
		}
		all = append(all, s)
	}
	return all
}

// path resolves a file's name as git does in its configuration.
func (r *Repo) path(name string) string {
	if rest, inHome := strings.CutPrefix(name, "~/"); inHome {
		home, _ := os.UserHomeDir() // git then cannot find the file either
		return filepath.Join(home, rest)
	}
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(r.Root, name)
}

// Setting returns the value of a key, which is in lower case but for a subsection, or else fallback.
func (r *Repo) Setting(ctx context.Context, key, fallback string) string {
	for _, s := range slices.Backward(r.config(ctx)) {
		if s.key == key {
			return s.value
		}
	}
	return fallback
}

// userFile returns the path of one of the user's own files: the one that key names, or else name in git's folder.
func (r *Repo) userFile(ctx context.Context, key, name string) string {
	file := r.Setting(ctx, key, cmp.Or(os.Getenv("XDG_CONFIG_HOME"), "~/.config")+"/git/"+name)
	inOthersHome := strings.HasPrefix(file, "~") && !strings.HasPrefix(file, "~/")
	if inOthersHome || strings.HasPrefix(file, "%(") {
		file, _ = r.Output(ctx, "config", "--path", key) // git then cannot find the file either
	}
	return r.path(file)
}

// ByUser returns a test for commits by any of the user's addresses. With none, any author may be the user.
func (r *Repo) ByUser(ctx context.Context) func(Commit) bool {
	addresses := strings.Fields(os.Getenv("GIT_AUTHOR_EMAIL"))
	for _, s := range r.config(ctx) {
		if s.key == "user.email" || s.key == "author.email" {
			addresses = append(addresses, s.value)
		}
	}
	return func(c Commit) bool { return len(addresses) == 0 || slices.Contains(addresses, c.Author) }
}

// Settings are those by which git tells what has changed: some core ones by their
// keys, and under "filter.NAME" a digest of each filter, whose command may hold a secret.
type Settings map[string]string

// Settings returns them as they are now.
func (r *Repo) Settings(ctx context.Context) Settings {
	now := Settings{"core.filemode": "true", "core.symlinks": "true", "core.ignorecase": "false", "core.fsmonitor": ""}
	for _, s := range r.config(ctx) {
		if _, isCore := now[s.key]; isCore {
			now[s.key] = s.value
		} else if section := filterOf(s); section != "" {
			now[section] = fmt.Sprintf("%.8x", sha256.Sum256([]byte(now[section]+s.value)))
		}
	}
	return now
}

// filterOf returns "filter.NAME" for a setting by which that filter changes what git reads, or else "".
func filterOf(s setting) string {
	if last := filepath.Ext(s.key); strings.HasPrefix(s.key, "filter.") && (last == ".clean" || last == ".process") {
		return strings.TrimSuffix(s.key, last)
	}
	return ""
}

// Under returns the repository as git sees it under the core settings of earlier.
func (r *Repo) Under(earlier Settings) *Repo {
	other := *r
	other.pinned = nil
	for key, value := range earlier {
		if strings.HasPrefix(key, "core.") {
			other.pinned = append(other.pinned, "-c", key+"="+value)
		}
	}
	return &other
}

// NewFilters returns the filters that were added or changed since earlier, by name, each with the file that sets it.
func (r *Repo) NewFilters(ctx context.Context, earlier Settings) map[string]string {
	now, filters := r.Settings(ctx), map[string]string{}
	for _, s := range r.config(ctx) {
		if section := filterOf(s); section != "" && now[section] != earlier[section] {
			filters[strings.TrimPrefix(section, "filter.")] = s.file
		}
	}
	return filters
}

// ConfiguredSince reports whether any file of git's configuration was written at or after t.
func (r *Repo) ConfiguredSince(ctx context.Context, t time.Time) bool {
	return slices.ContainsFunc(r.config(ctx), func(s setting) bool { return WrittenSince(s.file, t) })
}

// WrittenSince reports whether a file is there, and was written at or after t. A link was if its target was.
func WrittenSince(name string, t time.Time) bool {
	isNew := func(info os.FileInfo, err error) bool { return err == nil && !info.ModTime().Before(t) }
	return isNew(os.Lstat(name)) || isNew(os.Stat(name))
}
