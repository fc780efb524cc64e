package report

import (
	"bytes"
	"crypto/sha256"
	"fmt"

	"gainsay/internal/finding"
	"gainsay/internal/text"
)

// qualityIssue is an entry of GitLab's Code Quality report.
type qualityIssue struct {
	Description string `json:"description"`
	Check       string `json:"check_name"`
	Fingerprint string `json:"fingerprint"`
	Severity    string `json:"severity"`
	Location    struct {
		Path  string `json:"path"`
		Lines struct {
			Begin int `json:"begin"`
		} `json:"lines"`
	} `json:"location"`
}

// gitlab writes the findings that are not closed. The format has no verdict, so a missing review is an entry too.
func (v *view) gitlab(w *bytes.Buffer) error {
	issues := []qualityIssue{}
	repeats := map[string]int{}
	add := func(f *finding.Finding, check, severity string) {
		repeats[f.Fingerprint]++ // GitLab keeps only one entry for each fingerprint
		issue := qualityIssue{
			Description: text.Line(text.Join(" — ", f.Title, text.Clip(plain(f), 2*brief))),
			Check:       check,
			Fingerprint: fmt.Sprintf("%x", sha256.Sum256(fmt.Append(nil, f.Fingerprint, " ", repeats[f.Fingerprint]))),
			Severity:    severity,
		}
		issue.Location.Path, issue.Location.Lines.Begin = ".", 1
		if inRepository(f.File) {
			issue.Location.Path, issue.Location.Lines.Begin = f.File, max(f.Line, 1)
		}
		issues = append(issues, issue)
	}
	for _, r := range v.missingReview() {
		add(&finding.Finding{Title: r.Message, Fingerprint: r.Code, State: finding.Open}, r.Code, "blocker")
	}
	for _, f := range v.Shown {
		if !f.IsClosed() {
			add(f, ruleOf(f).ID, qualitySeverity(f))
		}
	}
	return encode(w, issues)
}

func qualitySeverity(f *finding.Finding) string {
	switch {
	case f.Blocking:
		return "blocker"
	case f.Section != finding.Issue || f.Severity == finding.Info:
		return "info"
	case f.Severity == finding.Low:
		return "minor"
	}
	return "major"
}
