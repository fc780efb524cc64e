package cli

import (
	"strings"

	"gainsay/internal/cli/term"
	"gainsay/internal/command/session"
	"gainsay/internal/finding"
	"gainsay/internal/gate"
	"gainsay/internal/worktree"
)

type resolveCmd struct {
	IDs  []string `arg:"" name:"id" help:"The findings, such as F1."`
	As   string   `required:"" placeholder:"STATE" help:"fixed, false_positive, duplicate, wont_fix, accepted_risk or deferred."`
	Note string   `required:"" placeholder:"TEXT" help:"What was changed, or the evidence."`
	Of   string   `placeholder:"ID" help:"The finding that these duplicate."`
}

func (*resolveCmd) Help() string {
	return `The next review rules on a blocker that is claimed fixed, false_positive or duplicate.
The other three wait for a person's "gainsay waive". A finding that does not block closes at once.

Example:

  gainsay resolve F1 F2 --as fixed --note "both queries take parameters now"`
}

func resolution(s string) finding.Resolution {
	return finding.Resolution(strings.NewReplacer("-", "_", " ", "_", "'", "", "wontfix", "wont_fix").Replace(strings.ToLower(s)))
}

// splitIDs takes ids as people type them: with or without commas, and a finding's without its F.
func splitIDs(args []string) []string {
	ids := strings.FieldsFunc(strings.Join(args, " "), func(r rune) bool { return r == ',' || r == ' ' })
	for i, id := range ids {
		if strings.Trim(id, "0123456789") == "" {
			ids[i] = "F" + id
		}
	}
	return ids
}

func (c *resolveCmd) Run(a *app) error {
	ids := splitIDs(c.IDs)
	return a.onSession(func(w *worktree.Worktree) (*session.Status, error) {
		return session.Resolve(a.ctx, w, gate.Claim{IDs: ids, As: resolution(c.As), Note: c.Note, Of: c.Of})
	}, func(p *term.Page, st *session.Status) { p.Changed(st, ids) })
}
