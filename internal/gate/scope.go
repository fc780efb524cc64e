package gate

import (
	"strings"

	"gainsay/internal/text"
)

// Kinds of Scope. Each but the first is named after its flag.
const (
	ScopeWorktree = "worktree"
	ScopeStaged   = "staged"
	ScopeBase     = "base"
	ScopeCommit   = "commit"
	ScopeAll      = "all"
	ScopeRange    = "range"
	ScopePull     = "pr"
	ScopePatch    = "patch"
	ScopePlan     = "plan"
)

// Scope says what is reviewed.
type Scope struct {
	Kind string `json:"kind"`
	// Rev is the flag's value: a revision or range as the user gave it, a pull request's number, or a file.
	Rev string `json:"rev,omitempty"`
	// Paths narrows the scope. It holds paths from the root, a line each, so that scopes can be compared with ==.
	Paths string `json:"paths,omitempty"`
	// From and To are the ends of a change that was brought in. They lie among the session's snapshots.
	// From also makes a ScopeCommit cover all the commits after that one.
	From string `json:"from,omitempty"`
	To   string `json:"to,omitempty"`
}

// Stdin is the Rev of a patch or a plan that has no file.
const Stdin = "-"

// Live reports whether the scope reads the working tree.
func (s Scope) Live() bool { return s.Kind != ScopeStaged && s.Kind != ScopeCommit && !s.Brought() }

// Brought reports whether the change is one that is not checked out, and is worked out anew for each round.
func (s Scope) Brought() bool {
	return s.Kind == ScopeRange || s.Kind == ScopePull || s.Kind == ScopePatch || s.Kind == ScopePlan
}

// CanVouchForCommit reports whether a pass of this scope can be one of all that a commit would hold.
func (s Scope) CanVouchForCommit() bool { return s.Paths == "" && !s.Brought() }

// canSeeEdits reports whether an edit shows before the next round. One to a plan on stdin, say, does not.
func (s Scope) canSeeEdits() bool { return !s.Brought() || s.Kind == ScopePlan && s.Rev != Stdin }

// Only returns the paths that narrow the scope.
func (s Scope) Only() []string {
	return strings.FieldsFunc(s.Paths, func(r rune) bool { return r == '\n' })
}

// Review returns the command that reviews this scope again.
func (s Scope) Review() string {
	word := func(value string) string { return " " + text.ShellWord(text.Clip(text.Line(value), 200)) }
	if s.Kind == ScopeCommit && s.From != "" {
		return "gainsay review --range" + word(s.From+".."+s.Rev)
	}
	command := "gainsay review"
	if s.Kind != "" && s.Kind != ScopeWorktree {
		command += " --" + s.Kind
	}
	if s.Rev != "" {
		command += word(s.Rev)
	}
	for _, path := range s.Only() {
		command += " --path" + word(":/"+path)
	}
	return command
}
