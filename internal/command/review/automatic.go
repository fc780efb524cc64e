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
	"gainsay/internal/gate"
	"gainsay/internal/rules"
	"gainsay/internal/text"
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
	for _, result := range r.checks {
		if name := match.Digest("check", result.Command); result.Failure != "" && seen[name] == 0 {
			seen[name]++
			found = append(found, failedCheck(result, name))
		}
	}
	return found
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

func failedCheck(result gate.CheckResult, fingerprint string) finding.Finding {
	return finding.Finding{
		Title: text.Clip("Check fails: "+result.Command, maxTitle), Severity: finding.High, Category: "check",
		Why: "It " + result.Failure + ".", Quote: result.Output, Fix: "Make it pass. The next review runs it again.",
		Confidence: 100, Section: finding.Issue, Source: finding.Check, Rule: result.Command,
		Reviewers: []string{string(finding.Check)}, Fingerprint: fingerprint, CodeID: fingerprint,
	}
}
