package rules

import (
	"context"
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strconv"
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
	read  func(source string) ([]dependency, error)
	// namesOnly is true if the lock file does not repeat what the manifest asks for,
	// so that it may rightly stay the same when only that changes.
	namesOnly bool
}

func manifestOf(file string) manifest {
	switch path.Base(file) {
	case "package.json":
		locks := []string{"package-lock.json", "npm-shrinkwrap.json", "pnpm-lock.yaml", "yarn.lock", "bun.lock", "bun.lockb"}
		read := jsonTables("dependencies", "devDependencies", "optionalDependencies")
		return manifest{locks: locks, read: read}
	case "composer.json":
		return manifest{locks: []string{"composer.lock"}, read: jsonTables("require", "require-dev")}
	case "Cargo.toml":
		read := tomlTables("dependencies", "dev-dependencies", "build-dependencies")
		return manifest{locks: []string{"Cargo.lock"}, read: read, namesOnly: true}
	case "pyproject.toml":
		read := tomlTables("dependencies", "dev-dependencies", "optional-dependencies", "dependency-groups")
		return manifest{locks: []string{"poetry.lock", "uv.lock"}, read: read}
	case "go.mod":
		return manifest{locks: []string{"go.sum"}, read: modules, namesOnly: true}
	case "Gemfile":
		return manifest{locks: []string{"Gemfile.lock"}, read: gems}
	}
	return manifest{}
}

// jsonTables returns a reader of the top-level tables that have one of names. Deeper ones are settings of tools.
func jsonTables(names ...string) func(string) ([]dependency, error) {
	return func(source string) (found []dependency, err error) {
		var root map[string]any
		err = json.Unmarshal([]byte(source), &root)
		for _, name := range names {
			table, _ := root[name].(map[string]any)
			for key, want := range table {
				found = append(found, dependency{key, fmt.Sprint(want)})
			}
		}
		return found, err
	}
}

// tomlTables returns a reader of the tables and lists that have one of names.
func tomlTables(names ...string) func(string) ([]dependency, error) {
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
	return func(source string) ([]dependency, error) {
		var root map[string]any
		err := toml.Unmarshal([]byte(source), &root)
		return walk("", root), err
	}
}

// modules names each required module as go.sum does, but for those that are replaced.
func modules(source string) (found []dependency, _ error) {
	replaced := map[string]bool{}
	var block string
	for line := range strings.Lines(source) {
		line, _, _ = strings.Cut(line, "//")
		line = strings.TrimSpace(line)
		switch fields := strings.Fields(block + " " + line); {
		case strings.HasSuffix(line, "("):
			block = strings.TrimSuffix(line, "(")
		case line == ")":
			block = ""
		case len(fields) > 1 && fields[0] == "replace":
			replaced[fields[1]] = true
		case len(fields) == 3 && fields[0] == "require" && strings.Contains(fields[1], ".") && fields[2][0] == 'v':
			found = append(found, dependency{name: fields[1] + " " + fields[2]})
		}
	}
	return slices.DeleteFunc(found, func(d dependency) bool { return replaced[strings.Fields(d.name)[0]] }), nil
}

const gemLine pattern = `(?m)^\s*gem[ (]*["']([\w.-]+)["']((, *["'][^"']*["'])*)`

func gems(source string) (found []dependency, _ error) {
	for _, m := range gemLine.get().FindAllStringSubmatch(source, -1) {
		found = append(found, dependency{m[1], squeeze(m[2])})
	}
	return found, nil
}

// compare returns what f asked for, and what it newly asks for. That cannot be told if a version does not parse.
func (m manifest) compare(f *diff.File) (old, added []dependency) {
	if m.read == nil {
		return nil, nil
	}
	was := strings.Join(f.Old, "\n")
	old, oldErr := m.read(was)
	now, err := m.read(strings.Join(f.New, "\n"))
	if err != nil || oldErr != nil && was != "" {
		return nil, nil
	}
	had := map[dependency]bool{}
	for _, d := range old {
		had[d] = true
	}
	return old, slices.DeleteFunc(now, func(d dependency) bool { return had[d] })
}

// StaleLocks reports each manifest that asks for something new while its tracked lock file stays the same.
func StaleLocks(ctx context.Context, c *change.Change) (found []finding.Finding, err error) {
	for _, f := range c.Files {
		m := manifestOf(f.Path)
		old, added := m.compare(f)
		if len(added) == 0 {
			continue
		}
		lock, content, err := unchangedLock(ctx, c, f.Path, m.locks)
		if err != nil {
			return nil, err
		}
		added = slices.DeleteFunc(added, func(d dependency) bool {
			return m.namesOnly && d.lockedIn(content) || d.isMemberIn(content)
		})
		if isFirstYarn(lock, content) {
			own, err := ownPackages(ctx, c)
			if err != nil {
				return nil, err
			}
			added = slices.DeleteFunc(added, func(d dependency) bool { return own[d.name] || d.listedIn(content) })
		}
		if lock != "" && len(added) > 0 && governs(lock, content, f, old) {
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

const (
	wantedVersion pattern = `^(?:.*\bversion:)?([=^~]?) *(\d+(?:\.\d+)*)`
	lockedVersion pattern = `^\d+\.\d+\.\d+`
	packageName   pattern = `(?m)^ {0,4}\t?"?name"? *[:=] *"([^"]+)"`
)

// lockedIn reports whether go.sum has this module, or Cargo.lock a version of this crate that will do.
func (d dependency) lockedIn(content string) bool {
	if d.want == "" {
		return strings.Contains(content, d.name+"/go.mod")
	}
	entries := strings.Split(strings.ReplaceAll(content, "\r", ""), fmt.Sprintf("name = %q\nversion = \"", d.name))[1:]
	m := wantedVersion.get().FindStringSubmatch(d.want)
	return strings.Contains(d.want, "package:") || slices.ContainsFunc(entries, func(entry string) bool {
		return m == nil || satisfies(numbers(lockedVersion.get().FindString(entry)), m[1], numbers(m[2]))
	})
}

// isMemberIn reports whether uv.lock takes this package from its own workspace, and so keeps no version for it.
func (d dependency) isMemberIn(content string) bool {
	name := d.name[:strings.IndexAny(d.name+"=", "=<>~!;[")]
	return strings.Contains(content, fmt.Sprintf("{ name = %q, editable = ", name))
}

func numbers(version string) (parts []int) {
	for part := range strings.SplitSeq(version, ".") {
		n, _ := strconv.Atoi(part) // the patterns match only digits
		parts = append(parts, n)
	}
	return parts
}

// satisfies reports whether Cargo takes the locked version for the wanted one.
func satisfies(locked []int, operator string, wanted []int) bool {
	fixed := 1 // how many of the leading numbers must be equal
	switch {
	case operator == "=":
		fixed = 3
	case operator == "~" || wanted[0] == 0:
		fixed = 2
	}
	fixed = min(fixed, len(wanted), len(locked))
	return slices.Equal(locked[:fixed], wanted[:fixed]) && slices.Compare(locked, wanted) >= 0
}

// isFirstYarn reports whether a lock file is that of Yarn 1, which lists no members of a workspace, only their needs.
func isFirstYarn(lock, content string) bool {
	return path.Base(lock) == "yarn.lock" && !strings.Contains(content, "@workspace:")
}

// ownPackages returns the names of the repository's own npm packages.
func ownPackages(ctx context.Context, c *change.Change) (map[string]bool, error) {
	files, err := c.Tree.Files(ctx)
	if err != nil {
		return nil, err
	}
	var ids []string
	for _, b := range files {
		if path.Base(b.Path) == "package.json" && diff.Regular(b.Mode) && !strings.Contains(b.Path, "node_modules/") {
			ids = append(ids, b.ID)
		}
	}
	names := map[string]bool{}
	return names, c.Tree.Read(ctx, ids, func(_ int, data []byte) error {
		var p struct{ Name string }
		_ = json.Unmarshal(data, &p) // one that does not parse names nothing
		names[p.Name] = true
		return nil
	})
}

// listedIn reports whether the lock file of Yarn 1 has this package with this range.
func (d dependency) listedIn(content string) bool {
	for _, before := range []string{"\n", " ", `"`} {
		key := before + d.name + "@" + d.want
		if hasAny("\n"+content, strings.Contains, key+":", key+",", key+`"`) {
			return true
		}
	}
	return false
}

// governs reports whether a lock file covers a manifest: it lies beside it, or lists it as a member of its workspace.
func governs(lock, content string, f *diff.File, old []dependency) bool {
	member := strings.TrimPrefix(path.Dir(f.Path), strings.TrimSuffix(lock, path.Base(lock)))
	switch base := path.Base(lock); {
	case path.Dir(lock) == path.Dir(f.Path):
		return true
	case base == "Cargo.lock":
		name := packageName.get().FindStringSubmatch(strings.Join(f.New, "\n"))
		return name != nil && strings.Contains(content, fmt.Sprintf("name = %q", name[1]))
	case isFirstYarn(lock, content):
		unlisted := func(d dependency) bool { return !d.listedIn(content) }
		return len(slices.DeleteFunc(slices.Clone(old), unlisted))*2 > len(old) && !placeOf(f.Path).Sample
	}
	return hasAny(content, strings.Contains, `"`+member+`"`, "\n  "+member+":", "@workspace:"+member+`"`)
}

func staleLock(f *diff.File, lock string, added []dependency) finding.Finding {
	first := slices.MinFunc(added, func(a, b dependency) int { return strings.Compare(a.name, b.name) })
	name := first.name[:strings.IndexAny(first.name+" ", " <>=~![;")]
	r := report{rule: &ruleStaleLock, proof: proven, title: "Dependencies changed, and the lock file did not",
		why: fmt.Sprintf("%s does not have what is now asked of %s, so an install from it fails or gets the old versions.",
			text.Path(lock), clip(secret.Mask(name)))}
	if placeOf(f.Path).Fixture {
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
