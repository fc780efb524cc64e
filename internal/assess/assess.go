// Package assess asks a second model whether a step or a task is done, without
// showing it what the builder thinks, and records both opinions.
package assess

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"gainsay/internal/change"
	"gainsay/internal/gate"
	"gainsay/internal/git"
	"gainsay/internal/secret"
	"gainsay/internal/session"
	"gainsay/internal/workspace"
)

// Options are the flags of an assessment.
type Options struct {
	Mode       string
	Target     string
	Conditions []string
	// Again is the id of an earlier assessment whose target and conditions are to be used.
	Again   string
	Builder gate.Opinion
	// Base is the branch that an ungated change is measured from, in place of HEAD.
	Base string
	With []string
	Deep bool
}

// Result is a stored assessment.
type Result struct {
	gate.Assessment
	// Reused is true if the reviewer had already answered this on this content.
	Reused bool
	// Decision is what `finalize` would say now. It is set only in a gated session.
	Decision *gate.Decision
}

// Limits on what is asked.
const (
	MaxConditions = 200
	MaxTextBytes  = 4000
)

// Tidy masks and trims the conditions or items that a user gave, and drops repeats.
func Tidy(texts []string) ([]string, error) {
	out := []string{}
	for _, t := range texts {
		if len(t) > MaxTextBytes {
			return nil, gate.UsageError(fmt.Sprintf("a text has %d bytes, and the limit is %d; shorten or divide it", len(t), MaxTextBytes))
		}
		if t = secret.Mask(strings.TrimSpace(t)); t != "" && !slices.Contains(out, t) {
			out = append(out, t)
		}
		if len(out) > MaxConditions {
			return nil, gate.UsageError(fmt.Sprintf("the list has more than %d entries, which is the limit; divide the task", MaxConditions))
		}
	}
	return out, nil
}

func tidyOpinion(o gate.Opinion) (gate.Opinion, error) {
	reason, err := Tidy([]string{o.Reason})
	if err != nil {
		return o, err
	}
	if len(reason) == 0 {
		return o, gate.UsageError("a verdict needs its grounds; add --reason TEXT")
	}
	o.Reason = reason[0]
	if o.FixItems, err = Tidy(o.FixItems); err == nil && o.Verdict == gate.CallPass && len(o.FixItems) > 0 {
		err = gate.UsageError("a PASS leaves nothing to fix; drop --fix-item, or use --verdict fix")
	}
	return o, err
}

// Run makes an assessment. If the reviewer fails, the Result has a Failure, and holds a gate until one succeeds.
func Run(ctx context.Context, w *workspace.Workspace, opts Options) (*Result, error) {
	builder, err := tidyOpinion(opts.Builder)
	if err != nil {
		return nil, err
	}
	if builder.Verdict == gate.CallFix && len(builder.FixItems) == 0 {
		return nil, gate.UsageError("a FIX needs something to fix; add --fix-item TEXT")
	}
	sit, err := w.Sit(ctx, scopeOf(ctx, w, opts.Base), false)
	if err != nil {
		return nil, err
	}
	defer sit.Close()
	a, earlier, err := frame(sit.Session, opts)
	if err != nil {
		return nil, err
	}
	a.Builder = builder

	whole, err := sit.Read(ctx)
	if err != nil {
		return nil, err
	}
	res := &Result{Reused: answered(earlier, &a, whole)}
	if limit := sit.Session.AssessmentLimit(); limit != "" && !res.Reused {
		return nil, gate.LimitRefusal(limit)
	}
	whole, checks, err := sit.Check(ctx, whole, false)
	if err != nil {
		return nil, err
	}
	a.Stamp = workspace.StampOf(whole)
	if res.Reused = answered(earlier, &a, whole); res.Reused {
		a.Cross, a.Conditions, a.FollowUps = earlier.Cross, earlier.Conditions, earlier.FollowUps
	} else if err := crossExamine(ctx, sit, opts, &a, since(ctx, sit, &a, whole), checks); err != nil {
		return nil, err
	}
	s, err := sit.Commit(ctx, func(s *gate.Session) { res.Assessment = s.Assess(a) })
	if err != nil || !s.Gated() || ctx.Err() != nil {
		return res, err
	}
	d, err := sit.Subject.Look(ctx).Decide(s, false)
	res.Decision = &d
	return res, err
}

// scopeOf carries on an ungated session that has a base, so that its findings and steps are kept.
func scopeOf(ctx context.Context, w *workspace.Workspace, base string) gate.Scope {
	if base != "" {
		return gate.Scope{Kind: gate.ScopeBase, Rev: base}
	}
	if s, err := w.Ledger.Load(ctx); err == nil && s.Active() && !s.Gated() && s.Scope.Kind == gate.ScopeBase {
		if now, err := workspace.BaseOf(ctx, w.Repo, s.Scope); err == nil && now == s.Base {
			return s.Scope
		}
	}
	return gate.Scope{Kind: gate.ScopeWorktree}
}

// answered reports whether the reviewer has been asked exactly this before.
func answered(earlier, a *gate.Assessment, ch *change.Change) bool {
	return earlier != nil && earlier.Cross.Verdict != "" && earlier.Failure == "" &&
		earlier.Same(workspace.StampOf(ch)) && slices.Equal(earlier.Texts(), a.Texts())
}

// frame settles what is asked. Frozen criteria come first, and in a gated
// session no condition of an assessment that has not passed can be dropped.
func frame(s *gate.Session, opts Options) (a gate.Assessment, earlier *gate.Assessment, err error) {
	target, err := Tidy([]string{opts.Target})
	if err != nil {
		return a, nil, err
	}
	given, err := Tidy(opts.Conditions)
	if err != nil {
		return a, nil, err
	}
	a = gate.Assessment{Mode: opts.Mode, Target: strings.Join(target, ""), FollowUps: []string{}}
	if earlier = s.Earlier(a.Mode, a.Target, given); opts.Again != "" {
		if earlier = s.Assessment(opts.Again); earlier == nil || earlier.Mode != a.Mode {
			return a, nil, gate.UsageError(fmt.Sprintf("there is no %s assessment %q; `gainsay status` lists them", a.Mode, opts.Again))
		}
	}
	var kept []string
	if a.Mode == gate.ModeTask && s.Gated() {
		kept, a.Target = s.Gate.Criteria, cmp.Or(s.Gate.Task, a.Target)
	}
	if a.Mode == gate.ModeStep {
		a.From = s.StepBase()
	}
	if earlier != nil {
		a.ID, a.Target, a.From = earlier.ID, cmp.Or(a.Target, earlier.Target), earlier.From
		if s.Gated() && earlier.Holds() || len(given) == 0 || opts.Again != "" {
			kept = slices.Concat(kept, earlier.Texts())
		}
	}
	texts, err := Tidy(slices.Concat(kept, given))
	switch {
	case err != nil:
		return a, nil, err
	case a.Mode == gate.ModeStep && (a.Target == "" || len(texts) == 0):
		return a, nil, gate.UsageError("a step needs --target TEXT and at least one --condition TEXT")
	case len(texts) == 0:
		return a, nil, gate.UsageError("the task has no criteria; give --task FILE or --criterion TEXT, here or to `gainsay start`")
	}
	a.Target = cmp.Or(a.Target, "The task")
	for i, t := range texts {
		a.Conditions = append(a.Conditions, gate.Condition{ID: "C" + strconv.Itoa(i+1), Text: t, Met: unknown})
	}
	return a, earlier, nil
}

// since returns the change that a covers: for a step, what came after the last
// one that passed. If that snapshot is lost, it is the whole change.
func since(ctx context.Context, sit *workspace.Sitting, a *gate.Assessment, whole *change.Change) *change.Change {
	if a.From == "" {
		return whole
	}
	ch, err := change.Load(ctx, sit.Store, a.From, git.Snapshot{Tree: whole.Tree.ID},
		change.Options{Filter: sit.Filter, Keep: func(path string) bool { return whole.File(path) != nil }})
	if err != nil {
		return whole
	}
	return ch
}

// Decide gives the builder's final call on the assessment that awaits one.
func Decide(ctx context.Context, w *workspace.Workspace, call gate.Opinion) (*Result, error) {
	call, err := tidyOpinion(call)
	if err != nil {
		return nil, err
	}
	res := &Result{Reused: true}
	status, err := session.Act(ctx, w, func(s *gate.Session, now gate.Stamp) (err error) {
		res.Assessment, err = s.Decide(call, w.Caller.Actor(), now)
		return err
	})
	if err != nil {
		return nil, err
	}
	if status.Gated {
		res.Decision = &status.Decision
	}
	return res, nil
}
