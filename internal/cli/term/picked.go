package term

import (
	"gainsay/internal/command/session"
	"gainsay/internal/finding"
	"gainsay/internal/gate"
)

// Picked writes what a person chose in the picker.
func (p *Page) Picked(st *session.Status, apply []*finding.Finding, dismissed []string) {
	for _, id := range dismissed {
		p.item("%s is closed: %s.", id, st.Session.Finding(id).Status())
	}
	for _, f := range apply[:min(len(apply), mostInFull)] {
		p.Finding(f)
	}
	switch {
	case len(apply) > 0:
	case len(dismissed) == 0:
		p.line("Nothing was changed.")
	case st.Decision.Verdict.Passed() && !st.Gated:
		p.Next(commitCommand)
	default:
		p.gap()
		p.reasons(st.Decision)
	}
}

const commitCommand = `gainsay commit -m "what changed"`

// Applied says what follows edits that have not been reviewed.
func (p *Page) Applied(s *gate.Session) {
	switch {
	case s.Gated() || s.Scope.Kind == gate.ScopeCommit:
		p.Next("gainsay review")
	case s.Scope.Kind == gate.ScopeStaged:
		p.line("The review was of the index, so stage the edits with %s first.", p.name("git add"))
		p.Next(s.Scope.Review())
	default:
		p.line("The edits are unreviewed. %s reviews them, or commit them as they are.", p.name(s.Scope.Review()))
		p.Next(commitCommand)
	}
}
