// Package guideline finds the rules that a project has written down for its code,
// in the files that coding agents read, and keeps what a reviewer can use.
package guideline

import (
	"cmp"
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"gainsay/internal/code/lang"
	"gainsay/internal/code/snapshot"
	"gainsay/internal/text/markdown"
)

// audience is whom a file was written for. That decides how much of it is kept.
type audience int

const (
	reviewers audience = iota
	agents
	// people's files are mostly about forking, set-up and licence agreements.
	people
)

// places are where guidelines lie, in the top folder or in one above a changed file. Some are folders of rules.
var places = []struct {
	name string
	audience
}{
	{"REVIEW.md", reviewers},
	{"AGENTS.md", agents},
	{"CLAUDE.md", agents},
	{".claude/CLAUDE.md", agents},
	{"GEMINI.md", agents},
	{".github/copilot-instructions.md", agents},
	{".cursorrules", agents},
	{".claude/rules", agents},
	{".cursor/rules", agents},
	{".github/instructions", agents},
	{"CONTRIBUTING.md", people},
	{".github/CONTRIBUTING.md", people},
}

// The limits on following references: how many in a row, and how many in all at each step.
const (
	maxHops       = 5
	maxReferences = 100
)

// File is a file of the project's own rules.
type File struct {
	Path string
	// Scope is the folders or the patterns that it applies to. It is empty for the whole repository.
	Scope  string
	blocks []block
	audience
}

// source is a file or folder to read, with what it inherits from the place or the file that names it.
type source struct {
	path string
	// dir is the folder whose code it is about.
	dir, scope string
	audience
}

// Read returns the guidelines that apply to the changed paths and any planned ones, as they stood at
// the commit or tree rev, so that a change cannot rewrite the rules for itself.
func Read(ctx context.Context, s *snapshot.Reader, rev string, planned ...string) ([]File, error) {
	changed := slices.Clone(planned)
	for _, f := range s.Files {
		changed = append(changed, f.Path)
	}
	r := reading{changed: changed, done: map[source]bool{}, placed: map[string]source{}}
	sources := startingPoints(changed)
	for hop := 0; hop <= maxHops && len(sources) > 0; hop++ {
		byPath := map[string][]source{}
		var paths []string
		for _, src := range sources {
			if byPath[src.path] == nil {
				paths = append(paths, src.path)
			}
			byPath[src.path] = append(byPath[src.path], src)
		}
		docs, err := s.Documents(ctx, rev, paths, isProse)
		if err != nil {
			return nil, err
		}
		sources = nil
		for _, doc := range docs {
			for _, from := range sourcesOf(doc.Path, byPath) {
				sources = append(sources, r.add(doc, from)...)
			}
			if homes := sourcesOf(doc.Path, byPath); hop == 0 && len(homes) > 0 {
				r.placed[doc.Path] = homes[0]
			}
		}
		sources = firstReferences(sources)
	}
	slices.SortStableFunc(r.files, func(a, b File) int { return int(a.audience - b.audience) })
	return dropRepeats(r.files), nil
}

// firstReferences returns as many different sources as one step follows, with imports before mere links.
func firstReferences(sources []source) []source {
	seen := map[source]bool{}
	sources = slices.DeleteFunc(sources, func(s source) bool {
		repeat := seen[s]
		seen[s] = true
		return repeat
	})
	slices.SortStableFunc(sources, func(a, b source) int { return int(a.audience - b.audience) })
	return sources[:min(len(sources), maxReferences)]
}

func startingPoints(changed []string) (sources []source) {
	above := map[string]bool{".": true}
	for _, name := range changed {
		for dir := path.Dir(name); !above[dir]; dir = path.Dir(dir) {
			above[dir] = true
		}
	}
	dirs := slices.SortedFunc(maps.Keys(above), func(a, b string) int { return cmp.Or(len(a)-len(b), cmp.Compare(a, b)) })
	for _, dir := range dirs {
		for _, place := range places {
			sources = append(sources, source{path.Join(dir, place.name), dir, folderScope(dir), place.audience})
		}
	}
	return sources
}

func folderScope(dir string) string {
	if dir == "." {
		return ""
	}
	return dir + "/"
}

// sourcesOf returns the sources that are the file, or the nearest folder above it.
func sourcesOf(name string, byPath map[string][]source) []source {
	for byPath[name] == nil && name != "." {
		name = path.Dir(name)
	}
	return byPath[name]
}

func isProse(name string) bool {
	extensions := []string{".md", ".mdc", ".mdx", ".markdown", ".rst", ".txt", ".cursorrules"}
	return slices.Contains(extensions, strings.ToLower(path.Ext(name)))
}

// reading is the state of one Read.
type reading struct {
	changed []string
	files   []File
	// done holds each document with a scope and audience that it was read for.
	done map[source]bool
	// placed holds the documents that were found in their own places, each with its place.
	placed map[string]source
}

// add takes a document that applies to the change, and returns what it refers to.
func (r *reading) add(doc snapshot.Document, from source) []source {
	from.path = doc.Path
	// To point at a rule further down does not widen its scope.
	home, placed := r.placed[doc.Path]
	pointsDown := placed && strings.HasPrefix(doc.Path, folderScope(from.dir))
	// A file that imports another of its own folder makes those rules its own.
	adopts := home.dir == from.dir && from.audience < home.audience
	if r.done[from] || pointsDown && !adopts {
		return nil
	}
	r.done[from] = true
	if doc.Symlink {
		return from.follow(doc.Path, doc.Text, from.audience)
	}
	head, body := markdown.CutFrontMatter(doc.Text)
	globs, ok := applies(head, doc.Path, from.dir, r.changed)
	if !ok {
		return nil
	}
	for i, glob := range globs {
		globs[i] = folderScope(from.dir) + strings.TrimPrefix(glob, folderScope(from.dir))
	}
	if len(globs) > 0 {
		from.scope = strings.Join(globs, ", ")
	}
	blocks := split(doc.Path, body)
	next := from.references(doc.Path, blocks)
	r.files = append(r.files, File{doc.Path, from.scope, weigh(blocks, from.audience), from.audience})
	return next
}

// references returns the files that a document imports with @, and those that it links to.
func (s source) references(name string, blocks []block) (next []source) {
	for _, b := range blocks {
		if b.fenced {
			continue
		}
		for _, m := range patterns().reference.FindAllStringSubmatch(b.text, -1) {
			imported, linked := strings.TrimRight(m[1], ".,;:!?)*"), m[2]
			switch {
			case isProse(imported) && s.audience != people:
				next = append(next, s.follow(name, imported, s.audience)...)
			case !isProse(linked), slices.ContainsFunc(s.follow(name, linked, people), source.isForSubfolder):
			case topicOf(lang.Stem(linked)) == aboutRules:
				next = append(next, s.follow(name, linked, max(s.audience, agents))...)
			case s.audience != people && b.topic != aboutProcess:
				next = append(next, s.follow(name, linked, people)...)
			}
		}
	}
	return next
}

// isForSubfolder reports whether a source lies where agents or reviewers find the rules of a folder below its dir.
func (s source) isForSubfolder() bool {
	below, inside := strings.CutPrefix(s.path, folderScope(s.dir))
	deeper := false
	for _, place := range places {
		at := strings.Index("/"+below+"/", "/"+place.name+"/")
		if at == 0 {
			return false
		}
		deeper = deeper || at > 0 && place.audience != people
	}
	return inside && deeper
}

// follow returns the source that target names in the file at name. There is none for what lies outside the repository.
func (s source) follow(name, target string, to audience) []source {
	s.path, s.audience = path.Join(path.Dir(name), target), to
	if rest, fromTop := strings.CutPrefix(target, "mdc:"); fromTop || strings.HasPrefix(target, "/") {
		s.path = path.Join(".", rest)
	}
	if s.path == "." || strings.HasPrefix(s.path+"/", "../") {
		return nil
	}
	return []source{s}
}

// dropRepeats keeps each text once. Projects copy their rules from one agent's file to the next.
func dropRepeats(files []File) []File {
	const shortest = 20 // anything shorter, such as "Good:", has its meaning from its place
	type saying struct{ scope, leadIn, text string }
	said := map[saying]worth{}
	saidAsWell := func(scope string, b block) bool {
		before, ok := said[saying{scope, b.leadIn(), b.text}]
		return ok && before <= b.worth && len(b.text) >= shortest
	}
	whole := map[string]int{}
	for i := range files {
		f := &files[i]
		text := render(f.blocks)
		if first, copied := whole[text]; copied {
			files[first].Scope = joinScopes(files[first].Scope, f.Scope)
			f.blocks = nil
			continue
		}
		whole[text] = i
		f.blocks = slices.DeleteFunc(f.blocks, func(b block) bool {
			return saidAsWell("", b) || saidAsWell(f.Scope, b)
		})
		for _, b := range f.blocks {
			said[saying{f.Scope, b.leadIn(), b.text}] = b.worth
		}
	}
	return files
}

func joinScopes(a, b string) string {
	switch {
	case a == "" || b == "":
		return ""
	case slices.Contains(strings.Split(a, ", "), b), a == b:
		return a
	}
	return a + ", " + b
}
