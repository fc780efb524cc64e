package ship

import (
	"bytes"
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
	"gainsay/internal/ledger/memory"
	"gainsay/internal/rules"
	"gainsay/internal/text"
)

// Revision is one commit.
type Revision struct {
	ID      string `json:"id"`
	Subject string `json:"subject"`

	tree    string
	parents []string
	message string
}

// revisions returns the commits of tip that none of the excluded ones has, parents first.
func revisions(ctx context.Context, repo *git.Repo, tip string, excluded ...string) ([]Revision, error) {
	revs := []Revision{}
	if slices.Contains(excluded, tip) {
		return revs, nil
	}
	list := repo.Command("rev-list", "--ignore-missing", "--topo-order", "--reverse",
		"--encoding=UTF-8", "--format=%T %P%n%B%x00", "--stdin")
	out, err := feed(ctx, list, tip+"\n^"+strings.Join(excluded, "\n^")+"\n")
	for record := range strings.SplitSeq(out, "\x00\n") {
		if f := strings.SplitN(strings.TrimPrefix(record, "commit "), "\n", 3); len(f) == 3 {
			ids := strings.Fields(f[1])
			revs = append(revs, Revision{ID: f[0], Subject: subject(f[2]), tree: ids[0], parents: ids[1:], message: f[2]})
		}
	}
	return revs, err
}

func subject(message string) string {
	first, _, _ := strings.Cut(strings.TrimSpace(message), "\n")
	return text.Line(secret.Mask(first))
}

// versions holds the earlier versions of files, by their paths.
type versions map[string][]*diff.File

// introduced returns the files of a commit that differ from every parent, and their versions in the parents.
func introduced(ctx context.Context, store *git.Store, rev Revision) (files []*diff.File, earlier versions, err error) {
	parents := rev.parents
	if len(parents) == 0 {
		parents = []string{store.EmptyTree()}
	}
	earlier = versions{}
	for _, parent := range parents {
		if files, err = store.Compare(ctx, parent, rev.tree); err != nil {
			return nil, nil, err
		}
		for _, f := range files {
			earlier[f.Path] = append(earlier[f.Path], f)
		}
	}
	return slices.DeleteFunc(files, func(f *diff.File) bool {
		return f.Status == diff.Deleted || f.NewMode == diff.ModeSubmodule || len(earlier[f.Path]) < len(parents)
	}), earlier, nil
}

// leaks returns the secrets that a commit has and its parents lack. Unlike a review
// it leaves no text file out, since a push leaves none out.
func (p *PullRequest) leaks(ctx context.Context, store *git.Store, rev Revision) ([]finding.Finding, error) {
	files, earlier, err := introduced(ctx, store, rev)
	if err != nil {
		return nil, err
	}
	var ids []string
	var secretFiles []diff.Blob
	for _, f := range files {
		ids = append(ids, f.NewID)
		if secret.IsFile(f.Path) || secret.IsFile(f.OldPath) {
			secretFiles = append(secretFiles, diff.Blob{Path: f.Path, ID: f.NewID})
		}
	}
	var suspects []*diff.File
	err = store.Read(ctx, ids, func(i int, data []byte) error {
		if lines := linesOf(data); len(secret.Find(files[i].Path, lines)) > 0 {
			files[i].New, suspects = lines, append(suspects, files[i])
		}
		return nil
	})
	if err != nil || len(suspects)+len(secretFiles) == 0 {
		return nil, err
	}
	// What the base had in the files that the branch has changed counts as one deleted file
	// with no name. A secret that comes from there has only moved, and so a review does not raise it.
	if earlier[""], err = store.Compare(ctx, p.route.mergeBase, rev.tree); err != nil {
		return nil, err
	}
	suspects = append(suspects, &diff.File{Status: diff.Deleted, OldMode: diff.ModeFile})
	for _, f := range suspects {
		if f.Old, err = oldLines(ctx, store, earlier[f.Path]); err != nil {
			return nil, err
		}
		// As one hunk, so that the rule passes over every secret that was there before.
		f.Hunks = []diff.Hunk{{Old: diff.Span{End: len(f.Old)}, New: diff.Span{End: len(f.New)}}}
	}
	found := rules.Run(rules.Input{Unsent: suspects, SecretFiles: secretFiles, SecretID: p.w.Memory().SecretID()})
	isHarmless := func(f finding.Finding) bool { return f.Section != finding.Issue || !rules.IsSecret(f.Rule) }
	return slices.DeleteFunc(found, isHarmless), nil
}

// oldLines returns the lines of the old sides of files, one after another.
func oldLines(ctx context.Context, store *git.Store, files []*diff.File) (lines []string, err error) {
	var ids []string
	for _, f := range files {
		if f.OldID != "" && f.OldMode != diff.ModeSubmodule {
			ids = append(ids, f.OldID)
		}
	}
	err = store.Read(ctx, ids, func(_ int, data []byte) error {
		lines = append(lines, linesOf(data)...)
		return nil
	})
	return lines, err
}

// linesOf ends a line at a NUL too, so that the text inside a binary file is read.
func linesOf(data []byte) []string {
	pieces := bytes.FieldsFunc(text.Decode(data), func(r rune) bool { return r == 0 })
	return text.Lines(string(bytes.Join(pieces, []byte("\n"))))
}

// describeLeaks has a line for each secret that a commit brings in, and that no person has waived.
func (p *PullRequest) describeLeaks(ctx context.Context, store *git.Store, rev Revision) (lines []string, err error) {
	where := "not yet committed"
	if rev.ID != "" {
		where = "commit " + text.Short(rev.ID)
	}
	found, err := p.leaks(ctx, store, rev)
	if err != nil {
		return nil, err
	}
	var decisions []memory.Decision
	if len(found) > 0 {
		decisions, err = p.w.Decisions(ctx, store.Tree(p.route.mergeBase), nil)
	}
	for _, f := range found {
		if !slices.ContainsFunc(decisions, func(d memory.Decision) bool { return d.Covers(&f) }) {
			lines = append(lines, fmt.Sprintf("\n- %s, %s: %s", where, text.Clip(f.Place(), 100), f.Title))
		}
	}
	if kind := secretIn(rev.message); kind != "" {
		lines = append(lines, fmt.Sprintf("\n- %s, in its message: %s", where, kind))
	}
	return lines, err
}

// pending returns the commit that c would make. It has no id.
func (c *content) pending() Revision { return Revision{tree: c.tree, parents: []string{c.before}} }

// needNoSecrets refuses if to push revs would publish a secret, even one that a later commit removes.
func (p *PullRequest) needNoSecrets(ctx context.Context, store *git.Store, revs ...Revision) error {
	var lines []string
	next := gate.Scope{Kind: gate.ScopeBase, Rev: p.route.baseRef}.Review()
	if p.current.Gated() {
		next = gate.Scope{}.Review()
	}
	for _, rev := range revs {
		found, err := p.describeLeaks(ctx, store, rev)
		if err != nil {
			return err
		}
		if len(found) > 0 && len(lines) == 0 && rev.ID != "" && len(rev.parents) > 0 {
			next = "git reset " + text.Short(rev.parents[0])
		}
		lines = append(lines, found...)
	}
	if len(lines) == 0 {
		return nil
	}
	const shown = 6
	message := fmt.Sprintf("Nothing was pushed, because that would publish %s:%s\n"+
		"Removing a secret in a later commit does not help: undo the commits, which keeps their changes in the working tree, "+
		"and take it out. A person can waive a false alarm in `gainsay review --commit ID`, or push with git.",
		text.Count(len(lines), "secret"), strings.Join(lines[:min(len(lines), shown)], ""))
	return &fault.Refusal{Code: "secret", Next: next, Message: message}
}
