package main

import (
	"bufio"
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// baseTag marks the commit that every scene starts from. It is made last, so a repository that has it is whole.
const baseTag = "bench-base"

// repo is a scratch repository.
type repo struct {
	*lab
	name, dir string
	paths     []string
	generated bool
	// smallest is the one repository that also has what does not depend on size.
	smallest bool
	// revision counts the versions of changes that were written.
	revision int
}

// about reports whether a target that is stated for this many files applies.
func (r *repo) about(files int) bool { return 2*len(r.paths) <= 3*files && 3*len(r.paths) >= 2*files }

func (r *repo) git(args ...string) error {
	return r.do(command{dir: r.dir, argv: append([]string{"git"}, args...)})
}

// gitting returns a step that runs git once for each line of words.
func (r *repo) gitting(lines ...string) func() error {
	var each []func() error
	for _, line := range lines {
		each = append(each, func() error { return r.git(strings.Fields(line)...) })
	}
	return steps(each...)
}

// open reuses the repository of this name, or has fill commit its files.
func (l *lab) open(name, folder string, fill func(*repo) error) (*repo, error) {
	r := &repo{lab: l, name: name, dir: filepath.Join(l.data, folder)}
	if _, err := os.Stat(filepath.Join(r.dir, ".git", "refs", "tags", baseTag)); err != nil {
		l.progress("making " + name)
		if err := cmp.Or(os.RemoveAll(r.dir), os.MkdirAll(r.dir, 0o700), r.git("init", "-q")); err != nil {
			return nil, err
		}
		if err := fill(r); err != nil {
			return nil, err
		}
		if err := r.git("tag", baseTag); err != nil {
			return nil, err
		}
	}
	s, err := l.run(command{dir: r.dir, argv: []string{"git", "ls-tree", "-rz", "--name-only", baseTag}}, false)
	if err != nil {
		return nil, err
	}
	r.paths = strings.Split(strings.TrimSuffix(s.stdout, "\x00"), "\x00")
	return r, cmp.Or(exits(0)(s), os.RemoveAll(r.cache()))
}

// generate returns a repository of one packed commit, as a clone would be.
func (l *lab) generate(files int) (*repo, error) {
	p := project{l.seed, files}
	// The folder is named after a sample of its content, so that one from another generator is not reused.
	sample := sha256.New()
	for i := range min(files, folderFiles*len(mix)) {
		name, content := p.file(i)
		sample.Write(append(content, name...))
	}
	r, err := l.open(thousands(files)+" files", fmt.Sprintf("%d-%.4x", files, sample.Sum(nil)), func(r *repo) error {
		in, out := io.Pipe()
		defer in.Close()
		go func() { out.CloseWithError(p.export(out)) }()
		argv := []string{"git", "-c", "pack.compression=1", "fast-import", "--quiet", "--depth=0"}
		if err := r.do(command{dir: r.dir, argv: argv, stream: in}); err != nil {
			return err
		}
		return r.git("reset", "-q", "--hard")
	})
	if err == nil {
		r.generated = true
	}
	return r, err
}

// export writes the project for git fast-import.
func (p project) export(to io.Writer) error {
	w := bufio.NewWriterSize(to, 1<<16)
	fmt.Fprint(w, "commit refs/heads/main\ncommitter Bench <bench@example.com> 1700000000 +0000\ndata 6\nStart\n")
	for i := range p.files {
		name, content := p.file(i)
		if _, err := fmt.Fprintf(w, "M 100644 inline %s\ndata %d\n%s\n", name, len(content), content); err != nil {
			return err
		}
	}
	return w.Flush()
}

// copyOf returns a repository of the regular files below source, which is only read.
// History is left behind, and so are settings that would change what gainsay does.
func (l *lab) copyOf(source string) (*repo, error) {
	source, err := filepath.EvalSymlinks(source)
	if err != nil {
		return nil, err
	}
	name := filepath.Base(source)
	r, err := l.open(name, fmt.Sprintf("%s-%.4x", name, sha256.Sum256([]byte(source))), func(r *repo) error {
		if err := filepath.WalkDir(source, func(file string, d fs.DirEntry, err error) error {
			switch {
			case err != nil:
				return err
			case d.IsDir() && (d.Name() == ".git" || file == l.data):
				return fs.SkipDir
			case !d.Type().IsRegular() || d.Name() == ".git" || d.Name() == ".gainsay.json":
				return nil
			}
			content, err := os.ReadFile(file)
			return cmp.Or(err, r.write(file[len(source):], content))
		}); err != nil {
			return err
		}
		return r.gitting("add -A", "commit -qm Start", "repack -adq --depth=0", "clean -fdxq")()
	})
	if err == nil {
		r.name += ", " + thousands(len(r.paths)) + " files"
	}
	return r, err
}

func (r *repo) write(name string, content []byte) error {
	return writeFile(filepath.Join(r.dir, name), content)
}

func writeFile(name string, content []byte) error {
	return cmp.Or(os.MkdirAll(filepath.Dir(name), 0o700), os.WriteFile(name, content, 0o600))
}

// reset goes back to the base, with no session and no remote. Only the search cache is kept.
func (r *repo) reset() error {
	_ = r.git("remote", "remove", "origin") // there is mostly none
	return cmp.Or(r.gitting("checkout -qfB main "+baseTag, "clean -fdq")(), r.forget())
}

// settle lets the index grow older than the files. Until then git reads them
// again and rewrites the index at every `git status`, which would flatter each ratio.
func (r *repo) settle() error {
	time.Sleep(time.Until(time.Now().Truncate(time.Second).Add(r.pause)))
	return r.git("status")
}

func (r *repo) cache() string { return filepath.Join(r.dir, ".git", "gainsay", "cache") }

// forget removes all of gainsay's state but the search cache.
func (r *repo) forget() error {
	state, err := filepath.Glob(filepath.Join(r.dir, ".git", "gainsay*", "*"))
	for _, name := range state {
		if name != r.cache() {
			err = errors.Join(err, os.RemoveAll(name))
		}
	}
	return err
}
