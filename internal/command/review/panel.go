package review

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"sync"

	"gainsay/internal/finding"
	"gainsay/internal/gate"
	"gainsay/internal/model/backend"
	"gainsay/internal/model/panel"
	"gainsay/internal/model/prompt"
	"gainsay/internal/text"
)

// maxParts shares maxCalls among the panel.
func (r *round) maxParts() int { return r.job.Policy.MaxCalls / len(r.panel) }

// askPanel puts the round to every seat at once, and adds what they say to
// result. It returns the backends that answered.
func (r *round) askPanel(ctx context.Context, result *gate.Result) ([]backend.Backend, error) {
	if err := r.gather(ctx); err != nil {
		return nil, err
	}
	splits := make([]panel.Split[answer], len(r.panel))
	for i, s := range r.panel { // a change that is too large for one seat is refused before any is called
		var err error
		if splits[i], err = prepared(r.split(s.name, r.maxParts()), s.limit); err != nil {
			result.Round.Failure = panel.Explain(err)
			return nil, nil
		}
	}
	replies, errs := make([][]panel.Reply[answer], len(r.panel)), make([]error, len(r.panel))
	var wg sync.WaitGroup
	for i, s := range r.panel {
		wg.Go(func() { replies[i], errs[i] = panel.Run(ctx, s.Seat, splits[i]) })
	}
	wg.Wait()
	if err := errors.Join(errs...); err != nil {
		result.Round.Failure = panel.Explain(err)
	}
	r.account(&result.Round, replies)
	result.Rulings = r.rulings(replies)

	var answered []backend.Backend
	for _, reviewer := range result.Round.Reviewers {
		if b, err := r.job.Backends.Get(reviewer.Name); err == nil {
			answered = append(answered, b)
		}
	}
	return answered, r.report(context.WithoutCancel(ctx), slices.Concat(replies...), result)
}

// prepared does a split now, and returns one that reuses it for the first try.
func prepared(split panel.Split[answer], expected int) (panel.Split[answer], error) {
	q, parts, err := split(expected, nil)
	return func(limit int, earlier []panel.Reply[answer]) (panel.Question[answer], []*prompt.Part, error) {
		if limit == expected && len(earlier) == 0 {
			return q, parts, nil
		}
		return split(limit, earlier)
	}, err
}

// account adds up who answered, at what cost, and which pieces need not be sent again.
func (r *round) account(round *gate.Round, replies [][]panel.Reply[answer]) {
	var summaries []string
	var risk string
	credit := func(by gate.Reviewer) {
		if !slices.ContainsFunc(round.Reviewers, func(have gate.Reviewer) bool { return have.Name == by.Name }) {
			round.Reviewers = append(round.Reviewers, by)
		}
	}
	for i, s := range r.panel {
		speaks := len(summaries) == 0 // one reviewer's walkthrough is enough
		for _, reply := range replies[i] {
			round.Usage.Add(reply.Usage)
			if reply.Answer == nil {
				continue
			}
			round.Answered = true
			credit(reply.By)
			if summary := reply.Answer.Summary; speaks && summary != "" && !slices.Contains(summaries, summary) {
				summaries = append(summaries, summary)
			}
			if slices.Index(risks, reply.Answer.Risk) > slices.Index(risks, risk) {
				risk = reply.Answer.Risk
			}
			// A ruling needs the code around it, so a part that lacks one is sent again whole.
			if reply.Err == nil && (len(reply.Part.Items) == 0 || len(r.panel) == 1 && rulesOnAll(reply)) {
				for _, key := range reply.Part.Keys {
					round.Done = append(round.Done, s.name+":"+key)
				}
			}
		}
	}
	for _, by := range r.credited {
		credit(by)
	}
	round.Summary = cmp.Or(text.Clip(strings.Join(summaries, " "), maxProse), round.Summary)
	round.Risk = cmp.Or(risk, round.Risk)
}

func rulesOnAll(reply panel.Reply[answer]) bool {
	ruled := map[string]bool{}
	for _, ruling := range reply.Answer.Rulings {
		ruled[ruling.ID] = ruling.Ruling == resolved || ruling.Ruling == stands
	}
	return !slices.ContainsFunc(reply.Part.Items, func(id string) bool { return !ruled[id] })
}

// rulings combines the panel's word. One "stands" is enough, and "resolved" needs every seat.
func (r *round) rulings(replies [][]panel.Reply[answer]) (out []gate.Ruling) {
	votes := make([]map[string]gate.Ruling, len(replies))
	for i := range replies {
		votes[i] = r.seatRulings(replies[i])
	}
	for _, f := range r.known {
		all := gate.Ruling{ID: f.ID, Resolved: true, Seen: len(f.History)}
		var names []string
		for _, seat := range votes {
			vote, ok := seat[f.ID]
			if ok && !vote.Resolved {
				all.Resolved, all.Reason, names = false, vote.Reason, []string{vote.By}
				break
			} else if ok {
				all.Reason, all.Exception, names = cmp.Or(all.Reason, vote.Reason), all.Exception || vote.Exception, append(names, vote.By)
			}
		}
		if all.By = strings.Join(names, ", "); !all.Resolved || len(names) == len(votes) {
			out = append(out, all)
		}
	}
	return out
}

// seatRulings takes a ruling on a blocker only from a final answer to the part that showed it.
func (r *round) seatRulings(replies []panel.Reply[answer]) map[string]gate.Ruling {
	votes := map[string]gate.Ruling{}
	for _, reply := range replies {
		if reply.Err != nil {
			continue
		}
		shown := map[string]bool{}
		for _, id := range reply.Part.Items {
			shown[id] = true
		}
		for _, ruling := range reply.Answer.Rulings {
			f := r.job.Session.Finding(ruling.ID)
			earlier, voted := votes[ruling.ID]
			if f == nil || f.Blocking && !shown[f.ID] || voted && !earlier.Resolved || ruling.Ruling != resolved && ruling.Ruling != stands {
				continue
			}
			votes[f.ID] = gate.Ruling{Resolved: ruling.Ruling == resolved, Reason: ruling.Reason, By: reply.By.Name,
				Exception: reply.By.FallbackFor != "" && reply.By.SameVendor}
		}
	}
	return votes
}

// report anchors the findings of all answers, merges them with each other and with the ledger's, and adds them to result.
func (r *round) report(ctx context.Context, replies []panel.Reply[answer], result *gate.Result) error {
	m := newMerger(r.known)
	for i, reply := range replies {
		if reply.Answer == nil {
			continue
		}
		if err := r.placer.fetch(ctx, *reply.Answer.Findings); err != nil {
			return err
		}
		for _, report := range *reply.Answer.Findings {
			p := r.placer.place(report, reply.By.Name, r.job.Policy.MinConfidence)
			if p.Section == finding.Issue && !r.job.Session.Gated() {
				p.Verification = finding.Unverified
			}
			m.add(p, i)
		}
	}
	result.Reported, result.Moves = m.findings(), append(result.Moves, m.moves()...)
	return nil
}
