// Package memory is what a repository remembers beyond a session: its reviews,
// found by the content that they covered. It lies in the common git folder, so
// all worktrees share it. Any of it may be lost or damaged, which costs a
// review: a record that cannot be shown to be whole is not there.
package memory

import (
	"slices"

	"gainsay/internal/code/diff"
	"gainsay/internal/finding"
	"gainsay/internal/gate"
)

// Review is one round, as it is remembered.
type Review struct {
	// ID is set when it is read. Ids sort by time.
	ID string `json:"-"`
	Entry
	// Base is the commit, or the empty tree, that the change started from.
	Base    string   `json:"base"`
	Summary string   `json:"summary"`
	Risk    string   `json:"risk"`
	Unsent  []string `json:"unsent,omitempty"`

	// Terms has no Seats if the round cannot stand in for another.
	Terms Terms  `json:"terms"`
	Edits []Edit `json:"edits"`
	// Open are the models' findings that no reviewer has closed. Settled holds the fingerprints of the others.
	Open    []finding.Finding `json:"open,omitempty"`
	Settled []string          `json:"settled,omitempty"`
	// Blocking are the blockers, from the models or the rules, that the round left.
	Blocking []finding.Finding `json:"blocking,omitempty"`
}

// Version is the state of one path. It has no Mode and no ID if nothing is there.
type Version = diff.Blob

// Edit is the change of one file.
type Edit struct {
	From Version `json:"from"`
	To   Version `json:"to"`
	// Patch digests the changed lines with the code around them, so it outlasts a rebase. It may be empty.
	Patch string `json:"patch,omitempty"`
	// Lines counts the changed lines.
	Lines int `json:"lines"`
}

// same reports whether two edits are the same change, on this base or on another.
func (e Edit) same(other Edit) bool {
	return e.From == other.From && e.To == other.To || e.Patch != "" && e.Patch == other.Patch
}

// Terms is all that decides how strict a review is.
type Terms struct {
	// Seats are the reviewers, each of which covered every edit.
	Seats       []gate.Voucher `json:"seats"`
	Deep        bool           `json:"deep,omitempty"`
	Adversarial bool           `json:"adversarial,omitempty"`
	// Context grows with the amount of code that was sent beside the change.
	Context       int `json:"context"`
	MinConfidence int `json:"minConfidence"`
	// Focus and Instructions are digests. Focus is empty if there was none.
	Focus        string `json:"focus,omitempty"`
	Instructions string `json:"instructions"`
}

// Meets reports whether a review on these terms is at least as strict as one on the wanted terms.
func (t Terms) Meets(wanted Terms) bool {
	unseated := func(seat gate.Voucher) bool { return !slices.ContainsFunc(t.Seats, seat.MatchedBy) }
	return len(wanted.Seats) > 0 &&
		!slices.ContainsFunc(wanted.Seats, unseated) &&
		(t.Deep || !wanted.Deep) &&
		(t.Adversarial || !wanted.Adversarial) &&
		(t.Focus == wanted.Focus || wanted.Focus == "") &&
		t.Context >= wanted.Context &&
		t.MinConfidence <= wanted.MinConfidence &&
		t.Instructions == wanted.Instructions
}
