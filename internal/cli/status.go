package cli

import (
	"gainsay/internal/cli/term"
	"gainsay/internal/command/assess"
	"gainsay/internal/command/session"
	"gainsay/internal/finding"
	"gainsay/internal/gate"
	"gainsay/internal/worktree"
)

type statusCmd struct {
	ID string `arg:"" optional:"" help:"A finding or an assessment, such as F1 or A1."`
}

// statusJSON is the output of each command that shows or moves a session.
type statusJSON struct {
	Gated   bool   `json:"gated"`
	Session string `json:"session"`
	Ended   bool   `json:"ended"`
	Round   int    `json:"round"`
	Base    string `json:"base"`
	Owner   string `json:"owner,omitempty"`
	// Reviewer is the frozen one, or else the backend setting.
	Reviewer string `json:"reviewer"`
	gate.Decision
	Findings    []*finding.Finding `json:"findings"`
	Exceptions  []string           `json:"exceptions"`
	Criteria    []string           `json:"criteria,omitempty"`
	Assessments []*gate.Assessment `json:"assessments,omitempty"`
	LeftOpen    worktree.LeftOpen  `json:"leftOpen,omitzero"`
}

func newStatusJSON(st *session.Status) statusJSON {
	s := st.Session
	doc := statusJSON{
		Gated:       st.Gated,
		Session:     s.ID,
		Ended:       s.End != nil,
		Round:       s.RoundNumber(),
		Base:        s.Base,
		Owner:       s.Owner.ID,
		Reviewer:    st.Policy.Backend,
		Decision:    st.Decision,
		Findings:    finding.Sorted(s.Findings),
		Exceptions:  append([]string{}, s.Exceptions()...),
		Assessments: s.Assessments,
		LeftOpen:    st.LeftOpen,
	}
	if s.Gate != nil {
		doc.Reviewer, doc.Criteria = s.Gate.Chain[0], s.Gate.Criteria
	}
	return doc
}

// showStatus prints the status that a command has returned, unless it failed.
func (a *app) showStatus(st *session.Status, err error, draw func(*term.Page, *session.Status)) error {
	if err != nil {
		return err
	}
	return a.print(newStatusJSON(st), func(p *term.Page) { draw(p, st) })
}

func (c *statusCmd) Run(a *app, w *worktree.Worktree) error {
	st, err := session.Show(a.ctx, w)
	if err != nil {
		return err
	}
	doc := newStatusJSON(st)
	if c.ID == "" || st.Decision.Has(gate.LedgerDamaged) {
		return a.print(doc, func(p *term.Page) { p.Status(st) })
	}
	doc.Findings, doc.Assessments = []*finding.Finding{}, nil
	if f := st.Session.Finding(c.ID); f != nil {
		doc.Findings = append(doc.Findings, f)
		return a.print(doc, func(p *term.Page) { p.Story(f) })
	}
	if found := st.Session.Assessment(c.ID); found != nil {
		doc.Assessments = append(doc.Assessments, found)
		return a.print(doc, func(p *term.Page) { p.Assessment(&assess.Result{Assessment: *found}) })
	}
	return gate.UnknownID(c.ID)
}
