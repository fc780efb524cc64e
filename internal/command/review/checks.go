package review

import (
	"slices"
	"strconv"

	"gainsay/internal/code/secret"
	"gainsay/internal/finding"
	"gainsay/internal/finding/match"
	"gainsay/internal/gate"
	"gainsay/internal/text"
	"gainsay/internal/worktree"
)

// FailedChecks returns a finding for each check that failed in a job of the caller's.
func FailedChecks(job *worktree.Job, results []gate.CheckResult) []finding.Finding {
	found, _ := failedChecks(job.Session, results)
	return found
}

// failedChecks returns a finding for each check that failed, and whether any failure has no waiver.
func failedChecks(s *gate.Session, results []gate.CheckResult) (found []finding.Finding, red bool) {
	failed := map[string]bool{}
	for _, result := range results {
		if result.Failure == "" || failed[result.Command] {
			continue
		}
		failed[result.Command] = true
		failure := match.Digest("check", result.Command, result.Signature)
		fingerprint, waived := identify(s.Findings, result.Command, failure)
		red = red || !waived
		why := "It " + result.Failure + "."
		if !waived && fingerprint != match.Digest("check", result.Command) {
			why += " Its whole output differs from that of the failure put to a person before, even if the end is the same."
		}
		found = append(found, finding.Finding{
			Title:       text.Clip("Check fails: "+result.Command, maxTitle),
			Severity:    finding.High,
			Category:    "check",
			Why:         why,
			Quote:       result.Output,
			Fix:         "Make it pass. The next review runs it again.",
			Confidence:  100,
			Section:     finding.Issue,
			Source:      finding.Check,
			Rule:        result.Command,
			Reviewers:   []string{string(finding.Check)},
			Fingerprint: fingerprint,
			CodeID:      failure,
		})
	}
	return found, red
}

// identify returns the fingerprint of the finding that stands for a failure of a check. A waiver, or a
// request for one, is tied to its own failure. Any other failure goes to a finding that is tied to none.
func identify(findings []*finding.Finding, command, failure string) (fingerprint string, waived bool) {
	tied := map[string]bool{}
	for _, f := range findings {
		dismissed := f.State == finding.Closed && f.Resolution != finding.Fixed
		if f.Source != finding.Check || !dismissed && f.State != finding.AwaitingPerson {
			continue
		}
		if f.Last().CodeID == failure {
			return f.Fingerprint, dismissed
		}
		tied[f.Fingerprint] = true
	}
	fingerprint = match.Digest("check", command)
	for n := 2; tied[fingerprint]; n++ {
		fingerprint = match.Digest("check", command, strconv.Itoa(n))
	}
	return fingerprint, false
}

// stoppedByCheck reports whether the round ends before any reviewer is asked. Under a gate, a red check does that.
func (r *round) stoppedByCheck() bool {
	_, red := failedChecks(r.job.Session, r.checks)
	return red && r.job.Session.Gated()
}

// checkWasDropped reports whether the config has lost the check that f is of. Such a finding
// stands. It is otherwise under a gate, whose policy changes only on a person's word.
func (r *round) checkWasDropped(f *finding.Finding) bool {
	configured := slices.ContainsFunc(r.job.Policy.Checks, func(command string) bool { return secret.Mask(command) == f.Rule })
	return !configured && !r.job.Session.Gated()
}
