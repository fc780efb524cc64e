package main

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"gainsay/internal/finding"
	"gainsay/internal/ledger/memory"
)

// remembered is how many reviews a full memory holds in memoryScene.
const remembered = 5000

func (r *repo) memoryScenes() []scene {
	return slices.Concat(
		when(slices.Contains(r.changes, mediumChange) && r.fits(mediumChange), r.lifeScene(1000), r.lifeScene(500)),
		when(slices.Contains(r.changes, smallChange), r.memoryScene()),
	)
}

// lifeScene takes a task from its first review to its second pull request. Its reviewer also judges the criteria.
func (r *repo) lifeScene(bytesEach int) scene {
	c := &change{files: mediumChange, bugs: 4, bytesEach: bytesEach}
	cli := func(line string) command { return r.withConfig("assessing.json", r.cli(line)) }
	step := func(line string) func() error { return func() error { return r.do(cli(line)) } }
	round := func(name string, files, open int, before ...func() error) row {
		return row{name: name, before: steps(before...), cmd: cli("review --json"), check: reviewed(files, open)}
	}
	fix := func(first int) func() error {
		return steps(r.mending(c, first, first+2), r.claiming(c, first, first+2))
	}
	pr := func(name string, before func() error) row {
		return row{name: name, before: before, cmd: cli("pr --json -m Work"), check: all(exits(0), says(`"verdict":"clean"`))}
	}
	begin := steps(r.reset, r.addRemote, r.gitting("checkout -qB topic"),
		step("start --criterion works --criterion reads-well"), r.applying(c))
	moveOn := func() error { return r.write("moved_on.py", []byte("limit = 1\n")) }
	rebase := steps(step("finalize"), step("commit -m Work"), r.gitting("checkout -q main"), moveOn,
		r.gitting("add -A", "commit -qm Other", "push -q origin main", "rebase -q main topic"))
	followUp := func() error {
		return r.writeEdits(c.edits[len(c.edits)-1:], strings.NewReplacer(firstRevision, "Revision 00001."))
	}
	last := pr("pr again", nil)
	last.goals = []goal{allRounds(), allCalls(4)}
	return scene{c.String() + ", a task's life", r.making(c), []trial{{
		round("review, round 1", c.files, 4, begin),
		round("review, round 2", c.files, 2, fix(0)),
		round("review, round 3", c.files, 0, fix(2)),
		{name: "assess task", cmd: cli("assess task --verdict pass --reason tested"), check: all(exits(0), says("PASS"))},
		pr("pr, after a rebase", rebase),
		round("review of one more line", 1, 0, followUp),
		last,
	}}}
}

// allCalls counts the calls of a whole trial.
func allCalls(most float64) goal {
	return goal{"calls, in all", most, func(_ result, trial []result) (sum float64) {
		for _, r := range trial {
			if r.Failure != "" {
				return math.NaN()
			}
			sum += float64(r.Calls)
		}
		return sum
	}}
}

// memoryScene compares the start of a review with and without a full memory, which lies aside while it is not in use.
func (r *repo) memoryScene() scene {
	c := newChange(smallChange, 1)
	inUse, aside := filepath.Join(r.dir, ".git", "gainsay-memory"), filepath.Join(r.dir, ".git", "bench-memory")
	putAside := func() error {
		if _, err := os.Stat(aside); err == nil {
			return nil
		}
		return os.Rename(inUse, aside)
	}
	takeUp := func() error { return cmp.Or(os.RemoveAll(inUse), os.Rename(aside, inUse)) }
	none := r.reviewRow(c, "")
	none.before = steps(putAside, r.afresh(c))
	full := r.reviewRow(c, "", goal{"ms more to prompt", 20, func(r result, trial []result) float64 {
		return r.ToPromptMs - known(trial[0].ToPromptMs)
	}})
	full.name = "review, " + count(remembered, "remembered")
	full.before = steps(r.afresh(c), takeUp)
	log := row{name: "log", cmd: r.cli("log"), check: all(exits(0), says("more are in the totals"))}
	fill := steps(r.making(c), r.step("review", exits(1)), r.fillMemory, func() error { return os.RemoveAll(aside) })
	return scene{c.String() + ", with a memory", fill, []trial{{none, full, log}}}
}

// fillMemory adds reviews like the one that it holds, on the same terms and branch. Each edits five files from
// their present versions, so that the search meets it, and one in ten leaves a blocker on code that is gone.
func (r *repo) fillMemory() error {
	m := memory.At(filepath.Join(r.dir, ".git"))
	listing, err := r.run(command{dir: r.dir, argv: []string{"git", "ls-tree", "-rz", "HEAD"}}, false)
	if err != nil || len(m.IDs()) == 0 {
		return errors.Join(err, errors.New("no review was remembered"))
	}
	var versions []memory.Version
	for line := range strings.SplitSeq(strings.TrimSuffix(listing.stdout, "\x00"), "\x00") {
		object, path, _ := strings.Cut(line, "\t")
		fields := strings.Fields(object)
		versions = append(versions, memory.Version{Path: path, Mode: fields[0], ID: fields[2]})
	}
	rng := rand.New(rand.NewPCG(r.seed, remembered))
	model := *m.Read(m.IDs()[0])
	for i := range remembered - 1 {
		review := model
		review.Settled = when(i == 0, model.Blocking[0].Fingerprint) // or else the measured review would have more to rule on
		review.Time, review.Session = time.Now(), fmt.Sprint("session-", i)
		review.Edits, review.Open, review.Blocking = nil, nil, nil
		for range 5 {
			from := pick(rng, versions)
			to := memory.Version{Path: from.Path, Mode: from.Mode, ID: fmt.Sprintf("%040x", rng.Uint64())}
			review.Edits = append(review.Edits, memory.Edit{From: from, To: to, Patch: to.ID, Lines: 20})
		}
		if i%10 == 0 {
			f := model.Blocking[0]
			f.File, f.Quote, f.Fingerprint = review.Edits[0].To.Path, fmt.Sprint("gone = ", i), fmt.Sprint("old-", i)
			review.Open, review.Blocking = []finding.Finding{f}, []finding.Finding{f}
		}
		if err := m.Remember(r.ctx, review); err != nil {
			return err
		}
	}
	return nil
}
