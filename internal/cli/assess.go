package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"gainsay/internal/cli/term"
	"gainsay/internal/command/assess"
	"gainsay/internal/fault"
	"gainsay/internal/gate"
	"gainsay/internal/worktree"
)

type assessCmd struct {
	Step   assessStepCmd   `cmd:"" help:"Assess one step against its done conditions."`
	Task   assessTaskCmd   `cmd:"" help:"Assess the whole task against its acceptance criteria."`
	Decide assessDecideCmd `cmd:"" help:"Make the final call, after an uncertain verdict."`
}

// opinionFlags are the builder's own assessment. The reviewer sees only the fix items.
type opinionFlags struct {
	Verdict string   `required:"" placeholder:"pass|fix|uncertain" help:"Your own verdict."`
	Reason  string   `required:"" placeholder:"TEXT" help:"Your grounds. The reviewer does not see them."`
	FixItem []string `sep:"none" placeholder:"TEXT" help:"Something that you know is left to fix. Repeat it for more."`
}

func (o opinionFlags) opinion(mayBeUncertain bool) (gate.Opinion, error) {
	verdict := gate.AssessmentVerdict(strings.ToUpper(o.Verdict))
	allowed := []gate.AssessmentVerdict{gate.VerdictPass, gate.VerdictFix}
	if mayBeUncertain {
		allowed = append(allowed, gate.VerdictUncertain)
	}
	if !slices.Contains(allowed, verdict) {
		const advice = "use pass or fix, or uncertain for a step or a task"
		return gate.Opinion{}, fault.Usage(fmt.Sprintf("--verdict %q is not allowed here; %s", o.Verdict, advice))
	}
	return gate.Opinion{Verdict: verdict, Reason: o.Reason, FixItems: o.FixItem}, nil
}

// crossFlags say who assesses the work for the other side, and what they see.
type crossFlags struct {
	Base string   `placeholder:"REF" help:"With no gate, assess everything since the branch left REF."`
	With []string `placeholder:"A" help:"The reviewer. In a gated session, one more."`
	Deep bool     `help:"Use the reviewer's deepEffort."`
}

type assessStepCmd struct {
	Target    string   `placeholder:"TEXT" help:"What the step was to do."`
	Condition []string `sep:"none" placeholder:"TEXT" help:"A done condition. Repeat it for more."`
	Again     string   `placeholder:"ID" help:"Take the target and conditions from an earlier assessment."`
	opinionFlags
	crossFlags
}

func (c *assessStepCmd) Run(a *app, w *worktree.Worktree) error {
	opts := assess.Options{Mode: gate.ModeStep, Target: c.Target, Conditions: c.Condition, Again: c.Again}
	return a.assess(w, opts, c.opinionFlags, c.crossFlags)
}

type assessTaskCmd struct {
	Target string `placeholder:"TEXT" help:"What the task was to do. By default, the task file's title."`
	taskFlags
	opinionFlags
	crossFlags
}

func (c *assessTaskCmd) Run(a *app, w *worktree.Worktree) error {
	task, err := c.read(a)
	if err != nil {
		return err
	}
	target := cmp.Or(c.Target, task.Title)
	opts := assess.Options{Mode: gate.ModeTask, Target: target, Conditions: task.Criteria, TaskText: task.Text}
	return a.assess(w, opts, c.opinionFlags, c.crossFlags)
}

func (a *app) assess(w *worktree.Worktree, opts assess.Options, own opinionFlags, cross crossFlags) (err error) {
	opts.Base, opts.With, opts.Deep = cross.Base, cross.With, cross.Deep
	opts.Builder, err = own.opinion(true)
	if err != nil {
		return err
	}
	return a.showAssessment(assess.Run(a.ctx, w, opts))
}

type assessDecideCmd struct{ opinionFlags }

func (c *assessDecideCmd) Run(a *app, w *worktree.Worktree) error {
	opinion, err := c.opinion(false)
	if err != nil {
		return err
	}
	return a.showAssessment(assess.Decide(a.ctx, w, opinion))
}

func (a *app) showAssessment(res *assess.Result, err error) error {
	if err != nil {
		return err
	}
	doc := struct {
		*gate.Assessment
		Gate  *gate.Decision `json:"gate,omitempty"`
		Error *failure       `json:"error,omitempty"`
	}{Assessment: &res.Assessment, Gate: res.Decision}
	if res.Failure != "" {
		doc.Error = &failure{Code: gate.ReviewFailed, Message: res.Failure}
	}
	switch err := a.print(doc, func(p *term.Page) { p.Assessment(res) }); {
	case err != nil:
		return err
	case res.Verdict == gate.VerdictUncertain:
		return exit(exitIncomplete)
	case res.Verdict == gate.VerdictFix || res.Holds():
		return exit(exitBlocked)
	}
	return nil
}
