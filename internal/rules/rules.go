// Package rules is the built-in reviewer. It needs no model, and catches the
// ways in which unfinished work is passed off as done.
package rules

import (
	"gainsay/internal/diff"
	"gainsay/internal/finding"
	"gainsay/internal/secret"
)

// Run returns the findings for a change. The lines of files are unmasked.
// secretFiles are the secret files that the change stages or commits.
func Run(files []*diff.File, secretFiles []diff.Blob) []finding.Finding {
	var found []finding.Finding
	for _, b := range secretFiles {
		if secret.IsFile(b.Path) {
			found = append(found, finding.Finding{Title: "Secret file added to git", Severity: finding.High, Category: "security", File: b.Path,
				Section: finding.Issue, Source: finding.Rules, Rule: "secret-file", Confidence: 90})
		}
	}
	return found
}
