package review

import (
	"slices"
	"strconv"

	"gainsay/internal/code/diff"
	"gainsay/internal/code/secret"
	"gainsay/internal/code/snapshot"
	"gainsay/internal/config"
	"gainsay/internal/finding"
	"gainsay/internal/finding/match"
	"gainsay/internal/rules"
)

// firing returns the findings of the rules and of the failed checks. Each is
// known by its fingerprint, so a waiver of it holds while that line stays.
func (r *round) firing() []finding.Finding {
	found := append(rules.Run(rules.Input{
		Files:       r.change.Files,
		Unsent:      r.change.Unsent,
		SecretFiles: r.change.Secrets,
		SecretID:    r.job.Memory().SecretID(),
	}), r.staleLocks...)
	giveFingerprints(found, r.job.Session.Findings)
	for i := range found {
		f := &found[i]
		if file := r.source.File(f.File); file != nil && f.Line > 0 && f.Quote != secret.Marker {
			f.Code = match.Excerpt(file, diff.Span{Start: f.Line - 1, End: f.Line}, f.Quote)
		}
		f.Reviewers = []string{config.Rules}
		if !rules.IsSecret(f.Rule) {
			f.CodeID = match.Digest(f.Fingerprint)
		}
	}
	failed, _ := failedChecks(r.job.Session, r.checks)
	return append(found, failed...)
}

// giveFingerprints names findings by rule, file and quote, and numbers those that are alike.
// Different secrets mask alike, so one that the session knows keeps its name, wherever it has moved in its file.
func giveFingerprints(found []finding.Finding, earlier []*finding.Finding) {
	type secretAt struct{ file, id string }
	known, taken := map[secretAt]string{}, map[string]bool{}
	for _, f := range earlier {
		if f.Source == finding.Rules && rules.IsSecret(f.Rule) {
			known[secretAt{f.File, f.CodeID}] = f.Fingerprint
		}
	}
	for i, f := range found {
		if name := known[secretAt{match.Stored(f.File), f.CodeID}]; name != "" && !taken[name] {
			found[i].Fingerprint, taken[name] = name, true
		}
	}
	counts := map[string]int{}
	for i, f := range found {
		for name := match.Digest(f.Rule, f.File, f.Quote); found[i].Fingerprint == ""; {
			counts[name]++
			if next := match.Digest(name, strconv.Itoa(counts[name])); !taken[next] {
				found[i].Fingerprint = next
			}
		}
	}
}

func (r *round) findsSecret() bool {
	hasOne := func(f *diff.File) bool { return len(secret.Find(f.Path, f.New)) > 0 }
	hasNoMask := func(f *diff.File, masked *snapshot.File) bool { return slices.Equal(f.New, masked.New) }
	return len(r.change.Secrets) > 0 || !slices.EqualFunc(r.change.Files, r.source.Files, hasNoMask) ||
		slices.ContainsFunc(r.change.Unsent, hasOne)
}
