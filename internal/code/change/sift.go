package change

import (
	"bytes"
	"context"
	"slices"
	"strings"

	"gainsay/internal/code/diff"
	"gainsay/internal/code/git"
	"gainsay/internal/code/secret"
	"gainsay/internal/text"
)

// findTracked notes which of topFolders the base has, if a file's fate may depend on it.
func (l *loader) findTracked(ctx context.Context, files []*diff.File) error {
	if !slices.ContainsFunc(files, func(f *diff.File) bool {
		_, now := folderKind(f.Path, nil)
		_, before := folderKind(f.OldPath, nil)
		return now != "" || before != ""
	}) {
		return nil
	}
	found, err := l.store.Tree(l.Base).Lookup(ctx, topFolders)
	for _, b := range found {
		if git.Dir(b) {
			l.tracked = append(l.tracked, b.Path)
		}
	}
	return err
}

// findSecretText reads the old text of the secret files that the change moves, edits or deletes.
// Git sees no rename in a move onto another file, or in one with many edits.
func (l *loader) findSecretText(ctx context.Context, files []*diff.File) error {
	var ids []string
	for _, f := range files {
		if diff.Regular(f.OldMode) && f.OldID != "" && secret.IsFile(f.OldPath) {
			ids = append(ids, f.OldID)
		}
	}
	return l.store.Read(ctx, ids, func(i int, data []byte) error {
		if len(bytes.TrimSpace(data)) > 0 {
			l.secretIDs = append(l.secretIDs, ids[i])
		}
		if lines := contentLines(text.Decode(data)); len(lines) > 0 {
			l.secretText = append(l.secretText, lines)
		}
		return nil
	})
}

// contentLines returns the lines that are neither blank nor comments.
func contentLines(data []byte) map[string]bool {
	lines := map[string]bool{}
	for line := range strings.Lines(string(data)) {
		line = strings.TrimSpace(line)
		if len(line) > len("},") && line[0] != '#' {
			lines[line] = true
		}
	}
	return lines
}

// gainsSecretText reports whether an edit brings in half or more of the lines of a secret file, and not only plain settings.
func (l *loader) gainsSecretText(before, after []byte) bool {
	if len(l.secretText) == 0 {
		return false
	}
	had, has := contentLines(before), contentLines(after)
	return slices.ContainsFunc(l.secretText, func(lines map[string]bool) bool {
		gained, lacked, telling := 0, 0, false
		for line := range lines {
			if !had[line] {
				lacked++
				if has[line] {
					gained++
					telling = telling || !isPlainSetting(line)
				}
			}
		}
		return telling && gained*2 >= lacked
	})
}

// isPlainSetting reports whether a line, such as PORT=3000, has a value that any file may hold.
func isPlainSetting(line string) bool {
	const portDigits = 5
	cut := strings.IndexAny(line, "=:")
	value := strings.ToLower(strings.Trim(line[cut+1:], ` "',`))
	isNumber := len(value) <= portDigits && strings.Trim(value, "0123456789") == ""
	common := strings.Fields("true false yes no on off localhost 127.0.0.1 0.0.0.0 development production test debug info")
	return cut > 0 && (isNumber || slices.Contains(common, value)) && secret.Mask(line) == line
}

// skip leaves a file out of the review.
func (l *loader) skip(f *diff.File, reason string) {
	l.Skipped = append(l.Skipped, diff.Skipped{File: f.Path, Reason: reason})
	if reason == reasonSecret && f.Status != diff.Deleted {
		l.Secrets = append(l.Secrets, diff.Blob{Path: f.Path, ID: f.NewID, Mode: f.NewMode})
	}
}

func (l *loader) kept(path string) bool { return l.opts.Keep != nil && l.opts.Keep(path) }

func (l *loader) byPlace(path string) string {
	if l.kept(path) {
		return ""
	}
	reason, _ := l.opts.byPlace(path, l.tracked)
	return reason
}

// sift sorts files by their paths into those to review, and those that only the rules
// may see. A rename across that line counts as a deletion and an addition.
func (l *loader) sift(files []*diff.File) (reviewed, unsent []*diff.File) {
	for _, f := range files {
		reason, before := l.byPlace(f.Path), l.byPlace(f.OldPath)
		switch {
		case before == reasonSecret: // a new name makes it no less secret
			reason = reasonSecret
		case before != "" && reason == "":
			f = &diff.File{Path: f.Path, OldPath: f.Path, Status: diff.Added, NewMode: f.NewMode, NewID: f.NewID}
		case before == "" && reason != "":
			gone := &diff.File{Path: f.OldPath, OldPath: f.OldPath, Status: diff.Deleted, OldMode: f.OldMode}
			if reason == reasonSecret || strings.HasPrefix(reason, reasonExcluded) { // its old lines are those of a private file
				gone.Note = "moved to a path that may not be sent"
				l.Files = append(l.Files, gone)
			} else {
				gone.OldID = f.OldID
				reviewed = append(reviewed, gone)
			}
		}
		if reason == "" {
			reviewed = append(reviewed, f)
			continue
		}
		l.skip(f, reason)
		if reason != reasonSecret && diff.Regular(f.NewMode) {
			unsent = append(unsent, f)
		}
	}
	return reviewed, unsent
}
