package main

import (
	"fmt"
	"os"
	"slices"
)

// The sizes that targets are stated for.
const (
	smallRepo, mediumRepo                  = 600, 11_000
	smallChange, mediumChange, largeChange = 3, 50, 500
)

// newChange returns a change in which a file gains 1 KB, or from 500 files on 5 KB.
func newChange(files, bugs int) *change {
	c := &change{files: files, bugs: bugs, bytesEach: 1000}
	if files >= largeChange {
		c.bytesEach = 5000
	}
	return c
}

func (c *change) String() string {
	return fmt.Sprintf("%s (+%s KB)", count(c.files, "files"), thousands(c.files*c.bytesEach/1000))
}

// afresh returns a step after which the search cache knows the repository, but has never seen the changed files.
func (r *repo) afresh(c *change) func() error { return steps(r.forget, r.revising(c)) }

// reviewRow is a first round, which has to find the change's bugs.
func (r *repo) reviewRow(c *change, flags string, goals ...goal) row {
	return row{name: "review" + flags, before: r.afresh(c), cmd: r.cli("review --json" + flags),
		check: reviewed(c.files, c.bugs), goals: goals}
}

func (r *repo) reviewScenes() (scenes []scene) {
	for _, files := range r.changes {
		if c := newChange(files, 1); r.fits(files) {
			scenes = append(scenes, scene{c.String(), r.making(c), r.reviewTrials(c)})
		}
	}
	if slices.Contains(r.changes, smallChange) {
		scenes = append(scenes, r.scopeScene())
	}
	if slices.Contains(r.changes, mediumChange) && r.fits(mediumChange) && (r.smallest || r.about(mediumRepo)) {
		scenes = append(scenes, r.roundsScene())
	}
	if slices.Contains(r.changes, largeChange) && r.about(mediumRepo) && r.fits(10*largeChange) {
		scenes = append(scenes, r.tenfoldScene())
	}
	return scenes
}

func (r *repo) reviewTrials(c *change) []trial {
	small, medium := c.files == smallChange && r.about(smallRepo), c.files == smallChange && r.about(mediumRepo)
	common := slices.Concat(when(small, promptMs(80), mib(32)), when(c.files == largeChange, ms(1500), mib(128)),
		[]goal{beatsPeerToPrompt, beatsPeer})

	whole := r.reviewRow(c, "", slices.Concat(when(medium, promptRatio(6)), common)...)
	if r.generated { // whichever files were picked, their new code calls into others
		whole.check = all(whole.check, sent("# Related code"))
	}
	assess := row{name: "assess task", before: r.afresh(c),
		cmd:   r.cli("assess task --criterion works --verdict pass --reason tested"),
		check: all(exits(1), lists(1)), goals: []goal{timesRow(whole.name, 1.2)}}
	if c.files >= largeChange {
		return []trial{{whole, assess}}
	}
	trials := []trial{slices.Concat(trial{
		r.reviewRow(c, " --context diff", common...),
		r.reviewRow(c, " --context files", slices.Concat(when(medium, promptRatio(3)), common)...),
		whole, assess}, r.peerReview("--dirty"))}
	if c.files != smallChange {
		return trials
	}

	cold := whole
	cold.name, cold.goals = "review, cold cache", nil
	cold.before = steps(r.forget, func() error { return os.RemoveAll(r.cache()) })
	verified := r.reviewRow(c, "")
	verified.name = "review, with a verifier"
	verified.cmd = r.withConfig("verifier.json", verified.cmd)
	verified.check = all(verified.check, calls(2))
	rules := r.reviewRow(c, " --with rules")
	rules.check = all(reviewed(c.files, 0), calls(0))
	return append(append(trials, trial{cold}), when(r.smallest, trial{
		{name: "review, as text", before: r.afresh(c), cmd: r.cli("review"), check: all(exits(1), lists(1))},
		{name: "review, nothing new", cmd: r.cli("review --json"), check: all(reviewed(c.files, 1), calls(0))},
		{name: "mcp review", before: r.afresh(c), cmd: r.tool("review", `{}`), check: all(exits(0), lists(1), calls(1))},
		{name: "review --dry-run", before: r.afresh(c), cmd: r.cli("review --dry-run"), check: all(exits(0), lists(1), calls(0))},
		verified, r.reviewRow(c, " --with fake,second"), rules,
	}, r.otherReviews(c))...)
}

// otherReviews are the other ways to have a reviewer read uncommitted work, and what follows from them.
func (r *repo) otherReviews(c *change) trial {
	const plan, patch = "plan.md", "work.patch"
	writePlan := func() error {
		return writeFile(r.path(plan), fmt.Appendf(nil, "# Plan\n\n1. Add a retry to `%s`.\n2. Log each attempt. BUG %s 0\n",
			c.edits[0].path, planted))
	}
	onPath := r.cli("review --json --path PATH")
	choose := func() error { // the change is planned only when its scene begins
		onPath.argv[len(onPath.argv)-1] = c.edits[0].path
		return nil
	}
	writePatch := r.gitting("diff --output=" + r.path(patch))
	return trial{
		{name: "review --path, of one file", before: steps(r.afresh(c), choose), cmd: onPath,
			check: all(reviewed(c.files, 1), reads(1))},
		{name: "review --patch", before: steps(r.afresh(c), writePatch), cmd: r.cli("review --json --patch " + r.path(patch)),
			check: all(reviewed(c.files, 1), calls(1))},
		{name: "review --plan", before: steps(r.forget, writePlan), cmd: r.cli("review --json --plan " + r.path(plan)),
			check: all(sent("Log each attempt"), calls(1), exits(1))},
		{name: "review --detach", before: r.afresh(c), cmd: r.cli("review --json --detach"),
			check: all(exits(0), says("running")), after: r.step("wait --json", reviewed(c.files, 1))},
		{name: "wait, when it is done", cmd: r.cli("wait --json"), check: all(reviewed(c.files, 1), calls(0))},
		{name: "ask", cmd: r.cli("ask F1?"), check: all(exits(0), calls(1), sent(planted))},
		{name: "log", cmd: r.cli("log"), check: all(exits(0), says("main"))},
		{name: "decisions", before: r.waiving("F1"), cmd: r.cli("decisions"), check: all(exits(0), lists(1))},
	}
}

// scopeScene reviews a change that is staged, and then one that is committed on a branch.
func (r *repo) scopeScene() scene {
	c := newChange(smallChange, 1)
	staged := r.reviewRow(c, " --staged")
	staged.before = steps(r.forget, r.gitting("reset -q --soft main"))
	commit := r.reviewRow(c, " --commit HEAD", beatsPeerToPrompt, beatsPeer)
	commit.before = steps(r.forget, r.gitting("reset -q --soft work"))
	between := r.reviewRow(c, " --range main..work")
	between.before = commit.before
	base := r.reviewRow(c, " --base main", commit.goals...)
	base.before = commit.before
	trials := []trial{{staged}, {between}, append(trial{commit}, r.peerReview("HEAD")...),
		append(trial{base}, r.peerReview("--branch --base main")...)}
	if r.smallest {
		trials = append(trials, trial{{name: "review --all", before: commit.before, cmd: r.cli("review --json --all"),
			check: worksOrNames(all(exits(1), says(planted)), "maxCalls")}}, trial{r.ciRow(commit.before)})
	}
	commitWork := r.gitting("checkout -qB topic", "commit -qam Work", "tag -f work")
	return scene{c.String() + ", on a branch", steps(r.making(c), commitWork), trials}
}

// roundsScene is a gated session that ends in a pass. Each of the later rounds fixes two bugs of four.
func (r *repo) roundsScene() scene {
	c := newChange(mediumChange, 4)
	round := func(name string, open int, before ...func() error) row {
		return row{name: name, before: steps(before...), cmd: r.cli("review --json"),
			check: all(reviewed(c.files, open), sent(planted))}
	}
	fix := func(first int) func() error {
		return steps(r.mending(c, first, first+2), r.claiming(c, first, first+2))
	}
	third := round("review, round 3", 0, fix(2))
	third.goals = []goal{allRounds()}
	return scene{c.String() + ", three rounds", r.making(c), []trial{{
		round("review, round 1", 4, r.forget, r.applying(c), r.step("start")), round("review, round 2", 2, fix(0)), third,
		{name: "review, nothing new", cmd: r.cli("review --json"), check: all(reviewed(c.files, 0), calls(0))},
	}}}
}

// tenfoldScene compares a large change with one of ten times its size.
func (r *repo) tenfoldScene() scene {
	large, huge := newChange(largeChange, 1), newChange(10*largeChange, 1)
	one := r.reviewRow(large, "")
	one.name, one.before = "review of "+count(large.files, "files"), steps(r.reset, r.revising(large), r.settle)
	ten := r.reviewRow(huge, "", ifRefused(true, ms(2000)), ifRefused(false, timesRow(one.name, 10)))
	ten.before, ten.check = steps(r.reset, r.revising(huge), r.settle), worksOrNames(ten.check, `maxCalls.*largest paths`)
	allowed := r.reviewRow(huge, "", timesRow(one.name, 10))
	allowed.name, allowed.cmd = "review, maxCalls 600", r.withConfig("more-calls.json", allowed.cmd)
	return scene{huge.String(), steps(r.planning(huge), r.making(large)), []trial{{one, ten, allowed}}}
}
