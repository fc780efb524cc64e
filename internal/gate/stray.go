package gate

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"gainsay/internal/code/diff"
	"gainsay/internal/fault"
	"gainsay/internal/text"
)

// Inventory is what a repository held, outside the change, when its gate was
// armed. Whatever turns up beyond it is work that the gate must account for.
type Inventory struct {
	Time time.Time `json:"time"`
	// Commits were made in the repository before. Stashes are among them.
	Commits []string `json:"commits,omitempty"`
	// Worktrees has the branch of each other worktree, by name.
	Worktrees map[string]string `json:"worktrees,omitempty"`
	// Nested has the HEAD of each repository inside this one that differed from the base, by path.
	Nested map[string]string `json:"nested,omitempty"`
	// Unwatched has the size and time of each file in Gate.Unwatched.
	Unwatched map[string]string `json:"unwatched,omitempty"`
	// Ignores has the text of each file of ignore rules.
	Ignores map[string]string `json:"ignores,omitempty"`
	// Settings are those by which git tells what has changed. An older ledger has none.
	Settings map[string]string `json:"settings,omitempty"`
}

// Site is where a session's work is reviewed.
type Site struct {
	// Worktree names another worktree of the repository. It is empty for the ledger's own.
	Worktree string `json:"worktree,omitempty"`
	// Branch is a full ref, or the commit of a detached HEAD.
	Branch string `json:"branch,omitempty"`
}

// Stray is work that lies where no review of the change reaches.
type Stray struct {
	// ID changes with the work, so that a waiver covers what the person saw and no more.
	ID string `json:"id"`
	// What says where the work is, as a sentence.
	What string `json:"what"`
	// Note is the person's, once they have waived it.
	Note string `json:"note,omitempty"`

	// Next brings the work under review. Else is the other way out, if there is one.
	Next, Else string `json:"-"`
	// Paths are the files that the work is in. With none, it may be in any file below Folder.
	Paths  []string `json:"paths,omitempty"`
	Folder string   `json:"folder,omitempty"`
	// Later is true if the work gets a review of its own, which can wait for the one here.
	Later bool `json:"-"`
}

// StrayID makes the id of a Stray from what identifies its content.
func StrayID(content ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(content, "\x00")))
	return fmt.Sprintf("U%08d", binary.BigEndian.Uint32(sum[:])%100_000_000)
}

// advice describes u and the ways to deal with it.
func (u Stray) advice() string {
	message := text.Clip(u.What, 200) + " To have it read: `" + u.Next + "`."
	if u.Else != "" {
		message += " If it is not wanted: `" + u.Else + "`."
	}
	return message + " A person can accept it unread: `gainsay waive " + u.ID + " --note \"why\"`."
}

// addStrays describes the first of the strays that can wait, or of those that cannot. More would not fit in a hook's answer.
func (d *Decision) addStrays(strays []Stray, later bool) {
	strays = slices.DeleteFunc(slices.Clone(strays), func(u Stray) bool { return u.Later != later })
	if len(strays) == 0 {
		return
	}
	message := strays[0].advice()
	if more := len(strays) - 1; more > 0 {
		message += " There is more in " + text.Count(more, "other place") + "."
	}
	d.add(UnreadWork, message, strays[0].Next)
}

// RefuseRuling refuses a review while a blocker's code lies in stray work. The
// reviewer would find the problem gone, though nobody has mended it.
func (s *Session) RefuseRuling(strays []Stray) error {
	for _, u := range strays {
		for _, f := range s.Blockers() {
			mayHoldIt := u.Paths == nil || slices.Contains(u.Paths, f.File)
			if mayHoldIt && !u.Later {
				message := f.ID + " cannot be ruled on while its code is out of sight. " + u.advice()
				return &fault.Refusal{Code: UnreadWork, Message: message, Next: u.Next}
			}
		}
	}
	return nil
}

// Excused reports whether a person has waived the stray work with this id.
func (s *Session) Excused(id string) bool {
	return slices.ContainsFunc(s.Unread, func(u Stray) bool { return strings.EqualFold(u.ID, id) })
}

// Excuse waives the strays that ids name, on a person's word, and returns the other ids.
func (s *Session) Excuse(strays []Stray, ids []string, note string) (rest []string, err error) {
	if err := checkRequest(ids, note); err != nil {
		return nil, err
	}
	ids = unique(ids)
	for _, u := range strays {
		if slices.Contains(ids, u.ID) || slices.Contains(ids, allStrays) {
			s.emit(Event{Excuse: &Stray{ID: u.ID, What: u.What, Note: note, Paths: u.Paths, Folder: u.Folder}})
		}
	}
	return slices.DeleteFunc(ids, func(id string) bool { return s.Excused(id) || id == allStrays && len(strays) > 0 }), nil
}

// allStrays names to Excuse all the stray work that there is now.
const allStrays = "UNREAD"

// WaivedPaths names the stray work that a person has waived, for a verdict.
func (s *Session) WaivedPaths() (paths []diff.Skipped) {
	for _, u := range s.Unread {
		files := u.Paths
		if files == nil {
			files = []string{cmp.Or(u.Folder, ".") + "/"}
		}
		for _, file := range files {
			paths = append(paths, diff.Skipped{File: file, Reason: "work outside the change, waived: " + u.Note})
		}
	}
	return paths
}

// TakeInventory records what the gate is not to account for.
func (s *Session) TakeInventory(inventory Inventory) { s.emit(Event{Inventory: &inventory}) }

// Cover puts another worktree under the gate.
func (s *Session) Cover(worktree string) {
	if worktree != "" && !slices.Contains(s.Covered, worktree) {
		s.emit(Event{Cover: &worktree})
	}
}

// Cede records that another agent works in a worktree, or on a branch, which is given as a full ref.
func (s *Session) Cede(worktree string) {
	if !slices.Contains(s.Ceded, worktree) {
		s.emit(Event{Cede: &worktree})
	}
}

// SetSite records where the rounds from now on are held.
func (s *Session) SetSite(site Site) {
	s.Cover(site.Worktree)
	if site.Worktree != s.Worktree || site.Worktree == "" && site.Branch != s.Branch {
		s.emit(Event{Site: &site})
	}
}

// applyWhereabouts applies the events that say where the work is.
func (s *Session) applyWhereabouts(e Event) error {
	switch {
	case e.Inventory != nil:
		s.Inventory = *e.Inventory
	case e.Site != nil:
		if e.Site.Worktree != s.Worktree && len(s.Blockers()) > 0 {
			s.forgetRoundsIn(s.Worktree)
		}
		s.Worktree = e.Site.Worktree
		if s.Worktree == "" {
			s.Branch = e.Site.Branch
		}
	case e.Cover != nil:
		s.Covered = append(s.Covered, *e.Cover)
	case e.Cede != nil:
		s.Ceded = append(s.Ceded, *e.Cede)
	case e.Excuse != nil:
		s.Unread = append(s.Unread, *e.Excuse)
	default:
		return errors.New("an event is of no known kind")
	}
	return nil
}

// forgetRoundsIn makes a worktree need a new review. Its blockers are about to
// be ruled on in another, and a fix there does not mend the code here.
func (s *Session) forgetRoundsIn(worktree string) {
	for i := range s.heldIn {
		if s.heldIn[i] == worktree {
			s.heldIn[i] = "nowhere"
		}
	}
}

// ReviewedIn returns the last complete round in a worktree that still counts, or nil.
func (s *Session) ReviewedIn(worktree string) *Round {
	for i := len(s.Rounds) - 1; i >= s.valid; i-- {
		if s.Rounds[i].Complete() && s.heldIn[i] == worktree {
			return &s.Rounds[i]
		}
	}
	return nil
}

// SummaryIn is Summary, for a decision on the content of one worktree.
func (s *Session) SummaryIn(worktree string) Summary {
	st := s.Summary()
	st.Reviewed = Stamp{}
	if round := s.ReviewedIn(worktree); round != nil {
		st.Reviewed = round.Stamp
	}
	return st
}
