package ship

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"gainsay/internal/code/diff"
	"gainsay/internal/code/git"
	"gainsay/internal/code/secret"
	"gainsay/internal/fault"
	"gainsay/internal/finding"
	"gainsay/internal/gate"
	"gainsay/internal/rules"
	"gainsay/internal/text"
)

// Revision is one commit.
type Revision struct {
	ID      string `json:"id"`
	Subject string `json:"subject"`

	parents []string
	message string
}

// revisions returns the commits of HEAD that none of the excluded ones has, parents first.
func revisions(ctx context.Context, repo *git.Repo, excluded []string) ([]Revision, error) {
	input := "HEAD\n^" + strings.Join(excluded, "\n^") + "\n"
	out, err := feed(ctx, repo.Command("--no-replace-objects", "rev-list", "--ignore-missing", "--topo-order", "--reverse", "--encoding=UTF-8", "--format=%P%n%B%x00", "--stdin"), input)
	revs := []Revision{}
	for record := range strings.SplitSeq(out, "\x00\n") {
		if f := strings.SplitN(record, "\n", 3); len(f) == 3 {
			revs = append(revs, Revision{ID: strings.TrimPrefix(f[0], "commit "), Subject: subject(f[2]), parents: strings.Fields(f[1]), message: f[2]})
		}
	}
	return revs, err
}

func subject(message string) string {
	first, _, _ := strings.Cut(strings.TrimSpace(message), "\n")
	return text.Line(secret.Mask(first))
}

// introduced returns the files of tree that differ from every parent, each with the ids of its earlier versions.
func introduced(ctx context.Context, store *git.Store, parents []string, tree string) (files []*diff.File, earlier map[string][]string, err error) {
	if len(parents) == 0 {
		parents = []string{store.EmptyTree()}
	}
	earlier = map[string][]string{}
	for _, parent := range parents {
		if files, err = store.Compare(ctx, parent, tree); err != nil {
			return nil, nil, err
		}
		for _, f := range files {
			if f.OldMode == diff.ModeSubmodule {
				f.OldID = ""
			}
			earlier[f.Path] = append(earlier[f.Path], f.OldID)
		}
	}
	return slices.DeleteFunc(files, func(f *diff.File) bool {
		return f.Status == diff.Deleted || f.NewMode == diff.ModeSubmodule || len(earlier[f.Path]) < len(parents)
	}), earlier, nil
}

// leaks returns the secrets that tree has and its parents lack. Unlike a review
// it leaves no text file out, since a push leaves none out.
func leaks(ctx context.Context, store *git.Store, parents []string, tree string) ([]finding.Finding, error) {
	files, earlier, err := introduced(ctx, store, parents, tree)
	if err != nil {
		return nil, err
	}
	var ids []string
	var secretFiles []diff.Blob
	for _, f := range files {
		if ids = append(ids, f.NewID); secret.IsFile(f.Path) || secret.IsFile(f.OldPath) {
			secretFiles = append(secretFiles, diff.Blob{Path: f.Path})
		}
	}
	var suspects []*diff.File
	if err := store.Read(ctx, ids, func(i int, data []byte) error {
		if lines := linesOf(data); len(secret.Find(files[i].Path, lines)) > 0 {
			files[i].New, suspects = lines, append(suspects, files[i])
		}
		return nil
	}); err != nil {
		return nil, err
	}
	for _, f := range suspects {
		if err := store.Read(ctx, slices.DeleteFunc(earlier[f.Path], func(id string) bool { return id == "" }), func(_ int, data []byte) error {
			f.Old = append(f.Old, linesOf(data)...)
			return nil
		}); err != nil {
			return nil, err
		}
		// As one hunk, so that the rule passes over every secret that was there before.
		f.Hunks = []diff.Hunk{{Old: diff.Span{End: len(f.Old)}, New: diff.Span{End: len(f.New)}}}
	}
	return slices.DeleteFunc(rules.Run(suspects, secretFiles), func(f finding.Finding) bool {
		return f.Section != finding.Issue || !strings.HasPrefix(f.Rule, "secret")
	}), nil
}

// linesOf ends a line at a NUL too, so that the text inside a binary file is read.
func linesOf(data []byte) []string {
	return text.Lines(string(bytes.Join(bytes.FieldsFunc(text.Decode(data), func(r rune) bool { return r == 0 }), []byte("\n"))))
}

// waived reports whether a person has dismissed a leak of rev. Quotes are masked, and so
// alike for any two keys: the very lines must be in the file as that person's review had it.
func (c *content) waived(ctx context.Context, rev Revision, leak finding.Finding) bool {
	return slices.ContainsFunc(c.session.Findings, func(f *finding.Finding) bool {
		if f.Rule != leak.Rule || f.File != leak.File || f.Quote != leak.Quote || !dismissed(f) {
			return false
		}
		if leak.Line == 0 { // a secret file, which is judged by its name
			return true
		}
		round := f.Last().Round
		lines := c.fileLines(ctx, rev.ID, f.File)
		if round < 1 || round > len(c.session.Rounds) || leak.Line > len(lines) {
			return false
		}
		lines, end := lines[leak.Line-1:], 1
		if strings.Contains(lines[0], "-----BEGIN") { // a private key goes on below
			end = cmp.Or(slices.IndexFunc(lines, func(line string) bool { return strings.Contains(line, "-----END") })+1, len(lines))
		}
		seen := c.fileLines(ctx, c.session.Rounds[round-1].Tree, f.File)
		return !slices.ContainsFunc(lines[:end], func(line string) bool { return !slices.Contains(seen, line) })
	})
}

// fileLines returns the lines of a file in a tree or commit, or none if it cannot be read.
func (c *content) fileLines(ctx context.Context, tree, path string) (lines []string) {
	if blobs, err := c.look.Store.Tree(tree).Lookup(ctx, []string{path}); err == nil && len(blobs) == 1 {
		_ = c.look.Store.Read(ctx, []string{blobs[0].ID}, func(_ int, data []byte) error {
			lines = linesOf(data)
			return nil
		})
	}
	return lines
}

// describeLeaks has a line for each secret that a commit brings in, and that no person has waived.
func describeLeaks(ctx context.Context, c *content, rev Revision, where string) (lines []string, err error) {
	found, err := leaks(ctx, c.look.Store, rev.parents, rev.ID)
	for _, f := range found {
		if !c.waived(ctx, rev, f) {
			lines = append(lines, fmt.Sprintf("\n- %s, %s: %s", where, text.Clip(f.Place(), 100), f.Title))
		}
	}
	if kind := secretIn(rev.message); kind != "" {
		lines = append(lines, fmt.Sprintf("\n- %s, in its message: %s", where, kind))
	}
	return lines, err
}

// needNoSecrets refuses if a push would publish a secret, even one that a later commit removes.
func (p *PullRequest) needNoSecrets(ctx context.Context, c *content) error {
	outgoing, err := revisions(ctx, p.w.Repo, append([]string{p.route.mergeBase}, p.route.published...))
	if err != nil {
		return err
	}
	var lines []string
	next := gate.Scope{Kind: gate.ScopeBase, Rev: p.route.baseRef}.Review()
	if p.current.Gated() {
		next = gate.Scope{}.Review()
	}
	for _, rev := range outgoing {
		if p.scanned[rev.ID] {
			continue
		}
		found, err := describeLeaks(ctx, c, rev, "commit "+text.Short(rev.ID))
		if err != nil {
			return err
		}
		if len(found) > 0 && len(lines) == 0 && len(rev.parents) > 0 {
			next = "git reset " + text.Short(rev.parents[0])
		}
		lines, p.scanned[rev.ID] = append(lines, found...), len(found) == 0
	}
	found, err := describeLeaks(ctx, c, Revision{ID: c.tree, parents: []string{c.head}}, "not yet committed")
	if lines = append(lines, found...); err != nil || len(lines) == 0 {
		return err
	}
	const shown = 6
	return &fault.Refusal{Code: "secret", Next: next, Message: fmt.Sprintf("Nothing was pushed, because that would publish %s:%s\n"+
		"Removing a secret in a later commit does not help: undo the commits, which keeps their changes in the working tree, and take it out. "+
		"A person can waive a false alarm in a review, or push with git.", text.Count(len(lines), "secret"), strings.Join(lines[:min(len(lines), shown)], ""))}
}
