package session

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"gainsay/internal/fault"
	"gainsay/internal/finding"
	"gainsay/internal/gate"
	"gainsay/internal/model/panel"
	"gainsay/internal/text"
	"gainsay/internal/worktree"
)

const (
	peerName     = "review-by-opp"
	peerFile     = "reviews/current.json"
	maxPeerBytes = 64 << 20
)

// peerSession is review-by-opp's ledger.
type peerSession struct {
	SessionID    string      `json:"session_id"`
	CurrentRound json.Number `json:"current_round"`
	Findings     []struct {
		ID             json.RawMessage `json:"id"`
		Title          string          `json:"title"`
		Severity       string          `json:"severity"`
		Category       string          `json:"category"`
		File           string          `json:"file"`
		Line           json.RawMessage `json:"line"`
		LineStart      json.RawMessage `json:"line_start"`
		Description    string          `json:"description"`
		SuggestedFix   string          `json:"suggested_fix"`
		Status         string          `json:"status"`
		ResolutionNote string          `json:"resolution_note"`
	} `json:"findings"`
}

// readPeer returns nil if review-by-opp left no session.
func readPeer(root string) (*peerSession, error) {
	f, err := os.OpenInRoot(root, peerFile)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer f.Close()
	data, err := io.ReadAll(io.LimitReader(f, maxPeerBytes))
	if err != nil {
		return nil, err
	}
	var peer peerSession
	if data, err = hujson.Standardize(text.Decode(data)); err != nil { // builders edit this file by hand
		return nil, err
	}
	if err := json.Unmarshal(data, &peer); err != nil {
		return nil, err
	}
	if peer.SessionID == "" && peer.Findings == nil {
		return nil, nil
	}
	return &peer, nil
}

// lineOf reads a line as the builder may have written it: 12, "12" or "12-14". Anything else is 0.
func lineOf(raw json.RawMessage) (line int) {
	_, _ = fmt.Sscanf(strings.Trim(string(raw), `"`), "%d", &line)
	return max(line, 0)
}

func (p *peerSession) findings() (out []finding.Finding) {
	const limit = 2000
	for _, in := range p.Findings {
		id := strings.Trim(string(in.ID), `"`)
		f := finding.Finding{
			Title:       panel.Clean(cmp.Or(in.Title, in.Description, id), 200),
			Severity:    finding.Severity(panel.Word(in.Severity)),
			Category:    panel.Clean(in.Category, 40),
			File:        panel.Clean(in.File, 300),
			Line:        cmp.Or(lineOf(in.Line), lineOf(in.LineStart)),
			Why:         panel.Clean(in.Description, limit),
			Fix:         panel.Clean(in.SuggestedFix, limit),
			Section:     finding.Issue,
			Source:      finding.Model,
			Reviewers:   []string{peerName},
			Fingerprint: panel.Clean(peerName+":"+p.SessionID+":"+id, 200),
		}
		if f.Severity.Rank() < 0 {
			f.Severity = finding.High
		}
		if as := finding.Resolution(panel.Word(in.Status)); slices.Contains(finding.Resolutions, as) {
			note := cmp.Or(panel.Clean(in.ResolutionNote, limit), "closed in "+peerName+" with no note")
			f.Resolution, f.ResolutionNote = as, finding.Note(note)
		}
		out = append(out, f)
	}
	return out
}

// takeOverPeer arms a gate with the findings of review-by-opp's session, once.
// Its verdict is not carried over, because the builder gave it.
func takeOverPeer(ctx context.Context, w *worktree.Worktree, current *gate.Session) error {
	peer, err := readPeer(w.Repo.Root)
	if err != nil {
		problem := fmt.Sprintf("%s cannot be read as a %s session (%v); mend it or move it away", peerFile, peerName, err)
		if current.Active() {
			w.Notify(problem)
			return nil
		}
		return fault.Usage(problem)
	}
	if peer == nil {
		return nil
	}
	source := panel.Clean(peerName+" "+peer.SessionID, 200)
	if current.Imported == source || slices.ContainsFunc(w.Ledger.Sessions(), func(id string) bool {
		s, err := w.Ledger.Archived(id)
		return err == nil && s.Imported == source
	}) {
		return nil
	}
	err = held(ctx, w, func(s *gate.Session) error {
		return start(ctx, w, s, StartOptions{}, func(s *gate.Session) { s.Import(source, peer.findings()) })
	})
	if err == nil {
		w.Notify(fmt.Sprintf("Took over %s from round %s of %s. "+
			"What its builder closed awaits a ruling. The file is left as it is.",
			text.Count(len(peer.Findings), "finding"), cmp.Or(peer.CurrentRound, "0"), peerFile))
	}
	return err
}
