package gate

import (
	"fmt"
	"slices"
	"time"

	"gainsay/internal/code/diff"
	"gainsay/internal/text"
)

// Outcome is the result of a round.
type Outcome string

// The outcomes.
const (
	Pass            Outcome = "pass"
	Fix             Outcome = "fix"
	Incomplete      Outcome = "incomplete"
	NothingToReview Outcome = "nothing_to_review"
)

// Reviewer is a backend that answered.
type Reviewer struct {
	Name   string `json:"name"`
	Model  string `json:"model"`
	Effort string `json:"effort,omitempty"`
	// FallbackFor names the reviewer that it stood in for.
	FallbackFor string `json:"fallbackFor,omitempty"`
	// SameVendor is true if the builder's own vendor made it.
	SameVendor bool `json:"sameVendor,omitempty"`
}

// Usage is what the model calls cost.
type Usage struct {
	Calls        int `json:"calls"`
	PromptBytes  int `json:"promptBytes"`
	InputTokens  int `json:"inputTokens"`
	OutputTokens int `json:"outputTokens"`
	// CachedTokens is the part of InputTokens that the provider read from its cache, if it says.
	CachedTokens int `json:"cachedTokens,omitempty"`
	// Uncounted is the number of calls whose reviewer reported no tokens.
	Uncounted int `json:"uncountedCalls,omitempty"`
}

// Add adds v to u.
func (u *Usage) Add(v Usage) {
	u.Calls += v.Calls
	u.PromptBytes += v.PromptBytes
	u.InputTokens += v.InputTokens
	u.OutputTokens += v.OutputTokens
	u.CachedTokens += v.CachedTokens
	u.Uncounted += v.Uncounted
}

// Round is one review.
type Round struct {
	Number  int       `json:"number"`
	Time    time.Time `json:"time"`
	Outcome Outcome   `json:"outcome"`
	Base    string    `json:"base"`
	Stamp
	// HoldsSecret is true if a changed file has a secret, so that Tree must not be shown.
	HoldsSecret bool `json:"holdsSecret,omitempty"`
	// Key is a digest of the reviewers, mode and focus. Only a round with the same one builds on this.
	Key string `json:"key"`
	// Answered is true if a reviewer gave an answer, so that the round counts toward the limit.
	Answered bool `json:"answered"`
	// Failure says why the round is incomplete.
	Failure string `json:"failure,omitempty"`
	// Stopped is true if a red check ended the round before any reviewer was asked.
	Stopped bool `json:"stopped,omitempty"`
	// ChecksNotRun were left out for want of trust.
	ChecksNotRun []string `json:"checksNotRun,omitempty"`
	// Done holds the keys of the pieces that an incomplete round did review.
	Done []string `json:"done,omitempty"`

	// Named is true if the caller named reviewers, which need not be those of the settings.
	Named bool `json:"named,omitempty"`

	Reviewers []Reviewer `json:"reviewers"`
	Verifier  string     `json:"verifier,omitempty"`
	Risk      string     `json:"risk"`
	Summary   string     `json:"summary"`
	Files     int        `json:"files"`
	// Paths are those of the reviewable files.
	Paths   []string       `json:"paths,omitempty"`
	Added   int            `json:"added"`
	Removed int            `json:"removed"`
	Skipped []diff.Skipped `json:"skipped"`
	Usage   Usage          `json:"usage"`
	// OfNothing is true if no path had changed and no reviewer was asked. That is no round: it is stored
	// only to show that the content was seen, and it has the number of the round before it.
	OfNothing bool `json:"ofNothing,omitempty"`
	// Vouchers are the reviewers that have read all of the change, in this round or in those that it builds on.
	Vouchers []Voucher `json:"vouchers,omitempty"`
	Reuse    Reuse     `json:"reuse,omitzero"`
	// Unsent lists the code that a reviewer asked for and never got, in this round or one that it builds on.
	Unsent []string `json:"unsent,omitempty"`
}

// ShownTree returns the id of the snapshot, unless a secret could be guessed from it.
func (r *Round) ShownTree() string {
	if r.HoldsSecret {
		return ""
	}
	return r.Tree
}

// RoundNumber returns the number of the last round, or 0.
func (s *Session) RoundNumber() int {
	if len(s.Rounds) == 0 {
		return 0
	}
	return s.Rounds[len(s.Rounds)-1].Number
}

// NoteUnsent adds requests to Unsent, as far as there is room.
func (r *Round) NoteUnsent(requests []string) {
	const most = 20
	all := text.Unique(r.Unsent, requests)
	r.Unsent = all[:min(len(all), most)]
}

// Complete reports whether all of the content was reviewed, and every blocker ruled on.
func (r *Round) Complete() bool { return r.Outcome != Incomplete && !r.Stopped }

// By reports whether a reviewer gave the round, or failed and had a fallback stand in.
func (r *Round) By(reviewer string) bool {
	return slices.ContainsFunc(r.Reviewers, func(by Reviewer) bool { return by.Name == reviewer || by.FallbackFor == reviewer })
}

// sawTheSame reports whether two rounds were of the same content, skipped paths included, with the same checks left out.
func (r *Round) sawTheSame(other *Round) bool {
	return r.Stamp == other.Stamp && r.Stopped == other.Stopped && slices.Equal(r.ChecksNotRun, other.ChecksNotRun)
}

// Verified adds the verifier's call to the last round.
type Verified struct {
	By      string  `json:"by"`
	Usage   Usage   `json:"usage"`
	Outcome Outcome `json:"outcome"`
}

// CheckRun is the results of the configured checks on one tree.
type CheckRun struct {
	Tree    string        `json:"tree"`
	Results []CheckResult `json:"results"`
}

// CheckResult is one run of one check.
type CheckResult struct {
	Command string `json:"command"`
	// Failure is empty if the check passed, and else says how it ended.
	Failure string `json:"failure,omitempty"`
	// Output is the end of what it printed, with secrets masked.
	Output string `json:"output,omitempty"`
	// Signature is the same for two runs that failed in the same way.
	Signature string `json:"signature,omitempty"`
}

// SetChecks stores the results of the checks.
func (s *Session) SetChecks(run CheckRun) {
	if run.Tree != s.Checks.Tree || !slices.Equal(run.Results, s.Checks.Results) {
		s.emit(Event{Checks: &run})
	}
}

func (s *Session) applyRound(r Round) {
	s.Rounds = append(s.Rounds, r)
	switch {
	case r.Outcome == Pass || r.Outcome == NothingToReview:
		s.streak, s.stalled = 0, 0
	case !r.Answered:
		return
	case s.streak > 0 && !s.progress:
		s.streak++
		s.stalled++
	default:
		s.streak++
		s.stalled = 0
	}
	s.progress = false
}

// Reviewed returns the last complete round that still counts, or nil, and the incomplete ones after it.
func (s *Session) Reviewed() (complete *Round, since []Round) {
	for i, r := range slices.Backward(s.Rounds[s.valid:]) {
		if r.Complete() {
			complete = &s.Rounds[s.valid+i]
			break
		}
		if !r.Stopped {
			since = append(since, r)
		}
	}
	slices.Reverse(since)
	return complete, since
}

// Limit says why no further round may call a model, or is empty.
func (s *Session) Limit() string {
	switch {
	case !s.Gated():
		return ""
	case s.streak >= s.Gate.Policy.MaxRounds:
		return fmt.Sprintf("the round limit is reached: %d in a row did not pass", s.streak)
	case s.stalled > 0 && s.stalled >= s.Gate.Policy.StalledThreshold:
		return fmt.Sprintf("the rounds have stalled: the last %d closed nothing", s.stalled)
	}
	return ""
}

// Outcome returns that of a complete round, given the findings as they stand.
func (s *Session) Outcome(empty bool) Outcome {
	switch {
	case slices.ContainsFunc(s.Findings, blocks):
		return Fix
	case empty:
		return NothingToReview
	}
	return Pass
}
