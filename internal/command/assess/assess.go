// Package assess asks a second model whether a step or a task is done, without
// showing it what the builder thinks, and records both opinions.
package assess

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"gainsay/internal/code/change"
	"gainsay/internal/code/diff"
	"gainsay/internal/code/git"
	"gainsay/internal/code/secret"
	"gainsay/internal/command/session"
	"gainsay/internal/fault"
	"gainsay/internal/gate"
	"gainsay/internal/model/backend"
	"gainsay/internal/text"
	"gainsay/internal/worktree"
)

// Options are the flags of an assessment.
type Options struct {
	Mode       string
	Target     string
	Conditions []string
	// TaskText is the start of the task as it was written, with secrets masked. A gate's own takes its place.
	TaskText string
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
	// Checks are the results that the reviewer was shown.
	Checks []gate.CheckResult
	// Decision is what `finalize` would say now. It is set only in a gated session.
	Decision *gate.Decision
}

// MaxTextBytes is the length of the longest target, condition, reason or fix item.
const MaxTextBytes = 4000

// Tidy masks and trims the conditions or items that a user gave, and drops repeats.
func Tidy(texts []string) ([]string, error) {
	var out []string
	for _, t := range texts {
		if len(t) > MaxTextBytes {
			const tooLong = "a text has %d bytes, and the limit is %d; shorten or divide it"
			return nil, fault.Usage(fmt.Sprintf(tooLong, len(t), MaxTextBytes))
		}
		if t = secret.Mask(strings.TrimSpace(t)); t != "" {
			out = append(out, t)
		}
	}
	out, err := gate.Join(out, nil)
	return append([]string{}, out...), err
}

func tidyOpinion(o gate.Opinion) (gate.Opinion, error) {
	reason, err := Tidy([]string{o.Reason})
	if err != nil {
		return o, err
	}
	if len(reason) == 0 {
		return o, fault.Usage("a verdict needs its grounds; add --reason TEXT")
	}
	o.Reason = reason[0]
	o.FixItems, err = Tidy(o.FixItems)
	if err == nil && o.Verdict == gate.VerdictPass && len(o.FixItems) > 0 {
		err = fault.Usage("a PASS leaves nothing to fix; drop --fix-item, or use --verdict fix")
	}
	return o, err
}

// Run makes an assessment. If the reviewer fails, the Result has a Failure, and holds a gate until one succeeds.
func Run(ctx context.Context, w *worktree.Worktree, opts Options) (*Result, error) {
	builder, err := tidyOpinion(opts.Builder)
	if err != nil {
		return nil, err
	}
	if builder.Verdict == gate.VerdictFix && len(builder.FixItems) == 0 {
		return nil, fault.Usage("a FIX needs something to fix; add --fix-item TEXT")
	}
	job, err := w.BeginJob(ctx, scopeOf(ctx, w, opts.Base), false)
	if err != nil {
		return nil, err
	}
	defer job.Close()
	a, err := frame(job.Session, opts)
	if err != nil {
		return nil, err
	}
	a.Builder, a.Deep = builder, opts.Deep || job.Policy.Deep
	for _, name := range opts.With {
		a.With = append(a.With, backend.Canonical(strings.TrimSpace(name)))
	}

	whole, err := job.Read(ctx)
	if err != nil {
		return nil, err
	}
	if whole.Empty() && !job.Session.Gated() && job.Scope.Kind == gate.ScopeWorktree {
		w.Notify("Nothing differs from HEAD. To assess work that is already committed, add --base REF.")
	}
	res := &Result{}
	limit := job.Session.AssessmentLimit()
	if limit == "" {
		if whole, res.Checks, err = job.RunChecks(ctx, whole, false); err != nil {
			return nil, err
		}
	}
	a.Stamp = worktree.StampOf(whole)
	switch old := job.Session.Answer(&a); {
	case old != nil:
		a.Cross = old.Cross
		a.Conditions = old.Conditions
		a.FollowUps = old.FollowUps
		res.Reused = true
	case limit != "":
		return nil, gate.LimitRefusal(limit)
	default:
		reviewers := examination{job: job, a: &a, change: since(ctx, job, &a, whole), checks: res.Checks, taskText: opts.TaskText}
		if err := reviewers.run(ctx); err != nil {
			return nil, err
		}
		res.Reused = a.Asked && a.Usage.Calls == 0
	}
	s, err := job.Commit(ctx, func(s *gate.Session) { res.Assessment = s.Assess(a) })
	if err != nil || !s.Gated() || ctx.Err() != nil {
		return res, err
	}
	d, err := job.Comparison.Inspect(ctx).Decide(s, false)
	res.Decision = &d
	return res, err
}

// scopeOf carries on a gated session, and an ungated one that has a base, so that its findings and steps are kept.
func scopeOf(ctx context.Context, w *worktree.Worktree, base string) gate.Scope {
	switch s, err := w.Ledger.Load(ctx); {
	case err != nil: // the job reports it
	case s.Gated() && base != "":
		w.Notify("--base is not used: a gated assessment covers everything since the gate's own base.")
	case base != "":
		return gate.Scope{Kind: gate.ScopeBase, Rev: base}
	case s.Active() && !s.Gated() && s.Scope.Kind == gate.ScopeBase && s.Scope.Paths == "":
		if now, err := worktree.BaseOf(ctx, w.Repo, s.Scope); err == nil && now == s.Base {
			return s.Scope
		}
	}
	return gate.Scope{Kind: gate.ScopeWorktree}
}

// frame settles what is asked. Frozen criteria come first, and in a gated
// session no condition of an assessment that has not passed can be dropped.
func frame(s *gate.Session, opts Options) (a gate.Assessment, err error) {
	target, err := Tidy([]string{opts.Target})
	if err != nil {
		return a, err
	}
	given, err := Tidy(opts.Conditions)
	if err != nil {
		return a, err
	}
	a = gate.Assessment{Mode: opts.Mode, Target: strings.Join(target, ""), FollowUps: []string{}}
	earlier := s.Earlier(a.Mode, a.Target, given)
	if opts.Again != "" {
		earlier = s.Assessment(opts.Again)
		if earlier == nil || earlier.Mode != a.Mode {
			id := text.Clip(opts.Again, 40)
			return a, fault.Usage(fmt.Sprintf("there is no %s assessment %q; `gainsay status` lists them", a.Mode, id))
		}
	}
	var kept []string
	var taskGate *gate.Gate
	switch {
	case a.Mode == gate.ModeStep:
		a.From = s.StepBase()
	case s.Gated():
		taskGate, kept, a.Target = s.Gate, s.Gate.Criteria, cmp.Or(s.Gate.Task, a.Target)
	}
	if earlier != nil {
		a.ID = earlier.ID
		a.Target = cmp.Or(a.Target, earlier.Target)
		a.From = earlier.From
		holdsGate := s.Gated() && earlier.Holds()
		if holdsGate || len(given) == 0 || opts.Again != "" {
			kept = slices.Concat(kept, earlier.Texts())
		}
	}
	if taskGate != nil {
		kept, given = taskGate.Undropped(kept), taskGate.Undropped(given)
	}
	texts, err := gate.Join(kept, given)
	switch {
	case err != nil:
		return a, err
	case a.Mode == gate.ModeStep && (a.Target == "" || len(texts) == 0):
		return a, fault.Usage("a step needs --target TEXT and at least one --condition TEXT")
	case len(texts) == 0:
		return a, fault.Usage("the task has no criteria; give --task FILE or --criterion TEXT, here or to `gainsay start`")
	}
	a.Target = cmp.Or(a.Target, gate.Untitled)
	a.Conditions = taskGate.Conditions(texts)
	return a, nil
}

// since returns the change that a covers: for a step, what came after the last
// one that passed. If that snapshot is lost, it is the whole change.
func since(ctx context.Context, job *worktree.Job, a *gate.Assessment, whole *change.Change) *change.Change {
	if a.From == "" {
		return whole
	}
	ch, err := change.Load(ctx, job.Store, a.From, git.Snapshot{Tree: whole.Tree.ID},
		change.Options{Filter: job.Filter, Keep: func(path string) bool { return whole.File(path) != nil }})
	if err != nil {
		return whole
	}
	if whole.Base != job.Session.Base { // what a pull brought in is no part of the step
		ch.Files = slices.DeleteFunc(ch.Files, func(f *diff.File) bool { return whole.File(f.Path) == nil })
	}
	return ch
}

// Decide gives the builder's final call on the assessment that awaits one.
func Decide(ctx context.Context, w *worktree.Worktree, call gate.Opinion) (*Result, error) {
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
