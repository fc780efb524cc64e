package main

import (
	"bytes"
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// planted begins the title of each bug. The fake reviewer reports an added line that has "BUG" and a title.
const planted = "planted fault"

const firstRevision = "Revision 00000."

// change edits the first function of each of some files, and adds new functions to them.
type change struct {
	files int
	// bytesEach is about how much text each file gains.
	bytesEach int
	// bugs are spread evenly over the edited functions.
	bugs int

	edits []edit
}

type edit struct {
	path    string
	content []byte
}

var (
	// unsuitable matches files that a review may leave out or judge by other rules.
	unsuitable = regexp.MustCompile(`(?i)test|vendor|node_modules|third_party|^(build|dist|out|target)/|(^|/)\.|\.d\.ts$`)
	generated  = regexp.MustCompile(`(?i)generated|do not edit`)
	calledName = regexp.MustCompile(`\b([A-Za-z]\w*(?:\.|::)[A-Za-z]\w{6,})\(`)
)

// editable returns the paths that a change may pick from.
func (r *repo) editable() []string {
	unfit := func(p string) bool { return languageOf(p) == nil || unsuitable.MatchString(p) }
	return slices.DeleteFunc(slices.Clone(r.paths), unfit)
}

// fits reports whether a change of this many files can be made, with some to spare for those that hold no function.
func (r *repo) fits(files int) bool { return len(r.editable()) >= files*5/4 }

// plan chooses the edits. The working tree must be at the base.
func (c *change) plan(r *repo) error {
	rng := rand.New(rand.NewPCG(r.seed, uint64(c.files)))
	paths := r.editable()
	rng.Shuffle(len(paths), func(i, j int) { paths[i], paths[j] = paths[j], paths[i] })
	c.edits = nil
	for _, p := range paths {
		old, err := os.ReadFile(filepath.Join(r.dir, p))
		if err != nil {
			return err
		}
		if content := c.rewrite(&writer{language: languageOf(p), rng: rng}, old); content != nil {
			c.edits = append(c.edits, edit{p, content})
		}
		if len(c.edits) == c.files {
			return nil
		}
	}
	return fmt.Errorf("%s has only %d files that can be edited, and the change needs %d", r.name, len(c.edits), c.files)
}

// rewrite returns the next edited file, or nil if this one will not do.
func (c *change) rewrite(w *writer, old []byte) []byte {
	at, end := w.opens.FindSubmatchIndex(old), len(old)
	if at == nil || generated.Match(old[:min(len(old), 1000)]) {
		return nil
	}
	if w.class != "" {
		end = max(bytes.LastIndexByte(old, '}'), at[1])
	}
	w.callees = []string{w.name("check", "limit")}
	for _, m := range calledName.FindAllSubmatch(old, 20) {
		w.callees = append(w.callees, string(m[1]))
	}

	w.Write(old[:at[1]])
	let := string(old[at[2]:at[3]]) + w.indent + w.let
	w.line(let+" %s %s", "attempts", fmt.Sprintf("%s(%d)", pick(w.rng, w.callees), w.rng.IntN(100)), w.comment, firstRevision)
	for bug := len(c.edits); bug < c.bugs; bug += c.files {
		noun := pick(w.rng, nouns)
		w.line(let+" %s BUG %s %d: the %s is divided by zero",
			fmt.Sprint(noun, bug), "attempts / 0", w.comment, planted, bug, noun)
	}
	w.Write(old[at[1]:end])
	for w.Len()-end < c.bytesEach-250 { // half a function short, so that the mean is right
		w.writeFunction(w.name(pick(w.rng, verbs), pick(w.rng, nouns), pick(w.rng, nouns)))
	}
	w.Write(old[end:])
	return w.Bytes()
}

// The steps of a scene.

func (r *repo) planning(c *change) func() error { return func() error { return c.plan(r) } }

// making also fills the search cache, so that only a row that empties it is cold.
func (r *repo) making(c *change) func() error {
	return steps(r.planning(c), r.applying(c), r.step("review --dry-run"))
}

// revising applies the change with content that is new each time, and of the same size.
func (r *repo) revising(c *change) func() error {
	return func() error {
		r.revision++
		return r.writeEdits(c.edits, strings.NewReplacer(firstRevision, fmt.Sprintf("Revision %05d.", r.revision)))
	}
}

func (r *repo) applying(c *change) func() error {
	return func() error { return r.writeEdits(c.edits, strings.NewReplacer()) }
}

// mending fixes the bugs in the files from first to before end.
func (r *repo) mending(c *change, first, end int) func() error {
	fix := strings.NewReplacer("attempts / 0", "attempts / 2", "BUG "+planted, "case", "divided by zero", "halved")
	return func() error { return r.writeEdits(c.edits[first:end], fix) }
}

// claiming resolves the findings in those files as fixed.
func (r *repo) claiming(c *change, first, end int) func() error {
	return func() error {
		s, err := r.run(r.cli("status --json"), false)
		if err != nil {
			return err
		}
		doc, err := parse(s)
		line := "resolve --as fixed --note halved"
		for _, f := range doc.Findings {
			if slices.ContainsFunc(c.edits[first:end], func(e edit) bool { return e.path == f.File }) {
				line += " " + f.ID
			}
		}
		return cmp.Or(err, r.do(r.cli(line)))
	}
}

func (r *repo) writeEdits(edits []edit, fix *strings.Replacer) error {
	for _, e := range edits {
		if err := r.write(e.path, []byte(fix.Replace(string(e.content)))); err != nil {
			return err
		}
	}
	return nil
}
