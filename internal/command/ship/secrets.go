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

	parents []string
	message string
}

// revisions returns the commits of HEAD that none of the excluded ones has, parents first.
func revisions(ctx context.Context, repo *git.Repo, excluded []string) ([]Revision, error) {
	input := "HEAD\n^" + strings.Join(excluded, "\n^") + "\n"
	list := repo.Command("--no-replace-objects", "rev-list", "--ignore-missing", "--topo-order", "--reverse",
		"--encoding=UTF-8", "--format=%P%n%B%x00", "--stdin")
	out, err := feed(ctx, list, input)
	revs := []Revision{}
	for record := range strings.SplitSeq(out, "\x00\n") {
		if f := strings.SplitN(record, "\n", 3); len(f) == 3 {
			id := strings.TrimPrefix(f[0], "commit ")
			revs = append(revs, Revision{ID: id, Subject: subject(f[2]), parents: strings.Fields(f[1]), message: f[2]})
		}
	}
	return revs, err
}

func subject(message string) string {
	first, _, _ := strings.Cut(strings.TrimSpace(message), "\n")
	return text.Line(secret.Mask(first))
}

// introduced returns the files of tree that differ from every parent, each with the ids of its earlier versions.
func introduced(
	ctx context.Context, store *git.Store, parents []string, tree string,
) (files []*diff.File, earlier map[string][]string, err error) {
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

// leaks returns the secrets that a commit has and its parents lack. Unlike a review
// it leaves no text file out, since a push leaves none out.
func (p *PullRequest) leaks(ctx context.Context, store *git.Store, rev Revision) ([]finding.Finding, error) {
	files, earlier, err := introduced(ctx, store, rev.parents, rev.ID)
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
	if err := store.Read(ctx, ids, func(i int, data []byte) error {
		if lines := linesOf(data); len(secret.Find(files[i].Path, lines)) > 0 {
			files[i].New, suspects = lines, append(suspects, files[i])
		}
		return nil
	}); err != nil {
		return nil, err
	}
	for _, f := range suspects {
		if f.Old, err = readLines(ctx, store, earlier[f.Path]); err != nil {
			return nil, err
		}
		// As one hunk, so that the rule passes over every secret that was there before.
		f.Hunks = []diff.Hunk{{Old: diff.Span{End: len(f.Old)}, New: diff.Span{End: len(f.New)}}}
	}
	in := rules.Input{Unsent: suspects, SecretFiles: secretFiles, SecretID: p.w.Memory().SecretID()}
	isHarmless := func(f finding.Finding) bool { return f.Section != finding.Issue || !rules.IsSecret(f.Rule) }
	if found := slices.DeleteFunc(rules.Run(in), isHarmless); len(found) == 0 {
		return nil, nil
	}
	published, err := p.published(ctx, store, rev)
	in.Unsent = append(in.Unsent, published)
	return slices.DeleteFunc(rules.Run(in), isHarmless), err
}

// published returns, as one deleted file, what the base had in the files that the branch has
// changed. A secret that comes from there has only moved, and so a review does not raise it.
func (p *PullRequest) published(ctx context.Context, store *git.Store, rev Revision) (*diff.File, error) {
	files, err := store.Compare(ctx, p.route.mergeBase, rev.ID)
	if err != nil {
		return &diff.File{}, err
	}
	var ids []string
	for _, f := range files {
		if f.OldMode != diff.ModeSubmodule {
			ids = append(ids, f.OldID)
		}
	}
	lines, err := readLines(ctx, store, ids)
	hunks := []diff.Hunk{{Old: diff.Span{End: len(lines)}}}
	return &diff.File{Status: diff.Deleted, OldMode: diff.ModeFile, Old: lines, Hunks: hunks}, err
}

func readLines(ctx context.Context, store *git.Store, ids []string) (lines []string, err error) {
	err = store.Read(ctx, slices.DeleteFunc(ids, func(id string) bool { return id == "" }), func(_ int, data []byte) error {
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
func (p *PullRequest) describeLeaks(ctx context.Context, c *content, rev Revision, where string) (lines []string, err error) {
	found, err := p.leaks(ctx, c.look.Store, rev)
	if err != nil {
		return nil, err
	}
	var decisions []memory.Decision
	if len(found) > 0 {
		decisions, err = p.w.Decisions(ctx, c.look.Store.Tree(p.route.mergeBase), nil)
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
		found, err := p.describeLeaks(ctx, c, rev, "commit "+text.Short(rev.ID))
		if err != nil {
			return err
		}
		if len(found) > 0 && len(lines) == 0 && len(rev.parents) > 0 {
			next = "git reset " + text.Short(rev.parents[0])
		}
		lines, p.scanned[rev.ID] = append(lines, found...), len(found) == 0
	}
	found, err := p.describeLeaks(ctx, c, Revision{ID: c.tree, parents: []string{c.head}}, "not yet committed")
	lines = append(lines, found...)
	if err != nil || len(lines) == 0 {
		return err
	}
	const shown = 6
	message := fmt.Sprintf("Nothing was pushed, because that would publish %s:%s\n"+
		"Removing a secret in a later commit does not help: undo the commits, which keeps their changes in the working tree, "+
		"and take it out. A person can waive a false alarm in `gainsay review --commit ID`, or push with git.",
		text.Count(len(lines), "secret"), strings.Join(lines[:min(len(lines), shown)], ""))
	return &fault.Refusal{Code: "secret", Next: next, Message: message}
}
