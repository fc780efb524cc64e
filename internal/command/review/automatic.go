package review

import (
	"slices"
	"strconv"
	"strings"

	"gainsay/internal/code/diff"
	"gainsay/internal/code/secret"
	"gainsay/internal/config"
	"gainsay/internal/finding"
	"gainsay/internal/finding/match"
	"gainsay/internal/rules"
)

// firing returns the findings of the rules and of the failed checks. Each is
// known by its fingerprint, so a waiver of it holds while that line stays.
func (r *round) firing() []finding.Finding {
	found := rules.Run(r.change.Files, r.change.Secrets)
	seen := map[string]int{}
	for i := range found {
		f := &found[i]
		if file := r.source.File(f.File); file != nil && f.Line > 0 {
			f.Code = match.Excerpt(file, diff.Span{Start: f.Line - 1, End: f.Line})
		}
		name := match.Digest(f.Rule, f.File, f.Quote)
		seen[name]++
		f.Reviewers, f.Fingerprint = []string{config.Rules}, match.Digest(name, strconv.Itoa(seen[name]))
		f.CodeID = match.Digest(f.Fingerprint, r.unmasked(f))
	}
	failed, _ := r.failedChecks()
	return append(found, failed...)
}

// unmasked returns what a rule's quote hides, so that a waiver of one secret does not cover the next in its place.
func (r *round) unmasked(f *finding.Finding) string {
	if file := r.change.File(f.File); file != nil && f.Line > 0 && f.Line <= len(file.New) && strings.Contains(f.Quote, secret.Marker) {
		return strings.Join(file.New[f.Line-1:][:maskedRun(r.source.File(f.File).New[f.Line-1:])], "\n")
	}
	if i := slices.IndexFunc(r.change.Secrets, func(b diff.Blob) bool { return b.Path == f.File }); i >= 0 {
		return r.change.Secrets[i].ID
	}
	return ""
}

// maskedRun counts the leading lines that have something masked, as all of a private key's do.
func maskedRun(lines []string) (n int) {
	for n < len(lines) && strings.Contains(lines[n], secret.Marker) {
		n++
	}
	return max(n, 1)
}
