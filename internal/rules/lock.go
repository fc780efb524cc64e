package rules

import (
	"context"
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"gainsay/internal/code/change"
	"gainsay/internal/code/diff"
	"gainsay/internal/code/secret"
	"gainsay/internal/finding"
	"gainsay/internal/text"
)

var ruleStaleLock = rule{"stale-lock", "correctness", finding.High,
	"Run the package manager, so that it updates the lock file, and keep that in the change."}

// dependency is a package with the version or source that a manifest asks for.
type dependency struct{ name, want string }

// manifest describes one kind of file that lists dependencies.
type manifest struct {
	locks []string
	// read returns nothing for a file that does not parse.
	read func(source string) []dependency
	// namesOnly is true if the lock file does not repeat what the manifest asks for,
	// so that it may rightly stay the same when only that changes.
	namesOnly bool
}

func manifestOf(file string) manifest {
	switch path.Base(file) {
	case "package.json":
		locks := []string{"package-lock.json", "npm-shrinkwrap.json", "pnpm-lock.yaml", "yarn.lock", "bun.lock", "bun.lockb"}
		return manifest{locks: locks, read: tables(json.Unmarshal, "dependencies", "devDependencies", "optionalDependencies")}
	case "composer.json":
		return manifest{locks: []string{"composer.lock"}, read: tables(json.Unmarshal, "require", "require-dev")}
	case "Cargo.toml":
		read := tables(toml.Unmarshal, "dependencies", "dev-dependencies", "build-dependencies")
		return manifest{locks: []string{"Cargo.lock"}, read: read, namesOnly: true}
	case "pyproject.toml":
		read := tables(toml.Unmarshal, "dependencies", "dev-dependencies", "optional-dependencies", "dependency-groups")
		return manifest{locks: []string{"poetry.lock", "uv.lock"}, read: read}
	case "go.mod":
		return manifest{locks: []string{"go.sum"}, read: modules, namesOnly: true}
	case "Gemfile":
		return manifest{locks: []string{"Gemfile.lock"}, read: gems}
	}
	return manifest{}
}

// tables returns a reader of the tables and lists that have one of names.
func tables(unmarshal func([]byte, any) error, names ...string) func(string) []dependency {
	var walk func(key string, value any) []dependency
	walk = func(key string, value any) (found []dependency) {
		table, isTable := value.(map[string]any)
		listsDependencies := slices.Contains(names, key)
		if list, isList := value.([]any); isList && listsDependencies {
			for _, item := range list {
				found = append(found, dependency{name: strings.ReplaceAll(fmt.Sprint(item), " ", "")})
			}
		}
		for name, inner := range table {
			switch _, isGroup := inner.([]any); {
			case listsDependencies && isGroup:
				found = append(found, walk(key, inner)...)
			case listsDependencies:
				found = append(found, dependency{name, fmt.Sprint(inner)})
			case isTable && (key != "tool" || name == "poetry" || name == "uv") && name != "metadata" && name != "workspace":
				found = append(found, walk(name, inner)...)
			}
		}
		return found
	}
	return func(source string) []dependency {
		var root map[string]any
		_ = unmarshal([]byte(source), &root) // a manifest that does not parse lists nothing
		return walk("", root)
	}
}

// modules names each required module as go.sum does, but for those that are replaced.
func modules(source string) (found []dependency) {
	replaced := map[string]bool{}
	for line := range strings.Lines(source) {
		line, _, _ = strings.Cut(line, "//")
		fields := strings.Fields(strings.TrimPrefix(strings.TrimPrefix(line, "require "), "replace "))
		if slices.Contains(fields, "=>") {
			replaced[fields[0]] = true
		} else if len(fields) == 2 && strings.Contains(fields[0], ".") && strings.HasPrefix(fields[1], "v") {
			found = append(found, dependency{name: fields[0] + " " + fields[1]})
		}
	}
	return slices.DeleteFunc(found, func(d dependency) bool { return replaced[strings.Fields(d.name)[0]] })
}

var gemLine = pattern{expr: `(?m)^\s*gem[ (]*["']([\w.-]+)["']((, *["'][^"']*["'])*)`}

func gems(source string) (found []dependency) {
	for _, m := range gemLine.get().FindAllStringSubmatch(source, -1) {
		found = append(found, dependency{m[1], squeeze(m[2])})
	}
	return found
}

// StaleLocks reports each manifest that asks for something new while its tracked lock file stays the same.
func StaleLocks(ctx context.Context, c *change.Change) (found []finding.Finding, err error) {
	for _, f := range c.Files {
		m := manifestOf(f.Path)
		if m.read == nil {
			continue
		}
		had := map[dependency]bool{}
		for _, d := range m.read(strings.Join(f.Old, "\n")) {
			had[d] = true
		}
		added := slices.DeleteFunc(m.read(strings.Join(f.New, "\n")), func(d dependency) bool { return had[d] })
		if len(added) == 0 {
			continue
		}
		lock, content, err := unchangedLock(ctx, c, f.Path, m.locks)
		if err != nil {
			return nil, err
		}
		if m.namesOnly {
			added = slices.DeleteFunc(added, func(d dependency) bool { return d.lockedIn(content) })
		}
		if lock != "" && len(added) > 0 && governs(lock, content, f) {
			found = append(found, staleLock(f, lock, added))
		}
	}
	return found, nil
}

// unchangedLock returns the lock file nearest above a manifest, with its text. It returns
// none if any above it has changed, since a workspace may keep a lock that it no longer uses.
func unchangedLock(ctx context.Context, c *change.Change, file string, names []string) (lock, content string, err error) {
	var paths []string
	for dir := file; dir != "."; {
		dir = path.Dir(dir)
		for _, name := range names {
			paths = append(paths, path.Join(dir, name))
		}
	}
	now, err := c.Tree.Lookup(ctx, paths)
	if err != nil || len(now) == 0 || !diff.Regular(now[0].Mode) {
		return "", "", err
	}
	before, err := c.Tree.Store.Tree(c.Base).Lookup(ctx, paths)
	if err != nil || !slices.Equal(before, now) {
		return "", "", err
	}
	err = c.Tree.Read(ctx, []string{now[0].ID}, func(_ int, data []byte) error {
		content = string(data)
		return nil
	})
	return now[0].Path, content, err
}

var (
	wantedVersion = pattern{expr: `^(?:.*\bversion:)?[=^~]? *(0\.\d+|\d+)`}
	packageName   = pattern{expr: `(?m)^ {0,4}\t?"?name"? *[:=] *"([^"]+)"`}
)

// lockedIn reports whether go.sum has this module, or Cargo.lock a compatible version of this crate.
func (d dependency) lockedIn(content string) bool {
	if d.want == "" {
		return strings.Contains(content, d.name+"/go.mod")
	}
	entry := fmt.Sprintf("name = %q\nversion = \"", d.name)
	if m := wantedVersion.get().FindStringSubmatch(d.want); m != nil {
		entry += m[1] + "."
	}
	return strings.Contains(strings.ReplaceAll(content, "\r", ""), entry) || strings.Contains(d.want, "package:")
}

// governs reports whether a lock file covers a manifest: it lies beside it, or lists it as a member of its workspace.
func governs(lock, content string, f *diff.File) bool {
	member := strings.TrimPrefix(path.Dir(f.Path), strings.TrimSuffix(lock, path.Base(lock)))
	switch base := path.Base(lock); {
	case path.Dir(lock) == path.Dir(f.Path):
		return true
	case base == "Cargo.lock":
		name := packageName.get().FindStringSubmatch(strings.Join(f.New, "\n"))
		return name != nil && strings.Contains(content, fmt.Sprintf("name = %q", name[1]))
	case base == "yarn.lock" && !strings.Contains(content, "@workspace:"): // the first Yarn lists no members, only their needs
		old := manifestOf(f.Path).read(strings.Join(f.Old, "\n"))
		unlisted := func(d dependency) bool { return !strings.Contains(content, d.name+"@"+d.want) }
		return len(slices.DeleteFunc(slices.Clone(old), unlisted))*2 > len(old) && !placeOf(f.Path).sample
	}
	return hasAny(content, strings.Contains, `"`+member+`"`, "\n  "+member+":", "@workspace:"+member+`"`)
}

func staleLock(f *diff.File, lock string, added []dependency) finding.Finding {
	first := slices.MinFunc(added, func(a, b dependency) int { return strings.Compare(a.name, b.name) })
	name := first.name[:strings.IndexAny(first.name+" ", " <>=~![;")]
	r := report{rule: &ruleStaleLock, proof: proven, title: "Dependencies changed, and the lock file did not",
		why: fmt.Sprintf("%s does not have what is now asked of %s, so an install from it fails or gets the old versions.",
			text.Path(lock), clip(secret.Mask(name)))}
	if placeOf(f.Path).fixture {
		r = r.suspect("It is data for tests, which may differ on purpose.")
	}
	found, s := r.finding(f.Path), newFile(f).new
	found.Quote = path.Base(f.Path) // so that it stays one finding while the list changes
	for i := range s.changed() {
		if found.Line == 0 && strings.Contains(s.lines[i], name) {
			found.Line = i + 1
		}
	}
	return found
}
