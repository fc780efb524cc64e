package main

import (
	"cmp"
	"fmt"
	"os"
	"slices"
)

// fakeGH answers at once, for a repository with no open pull request.
const fakeGH = `#!/bin/sh
case "$1 $2" in
"repo view") echo '{"name":"app","owner":{"login":"bench"},"defaultBranchRef":{"name":"main"}}' ;;
"pr list") echo '[]' ;;
"pr create") while read -r line; do :; done; echo https://example.com/bench/app/pull/1 ;;
*) exit 1 ;;
esac
`

const (
	startGate  = "start --owner " + owner
	assessStep = "assess step --target work --condition works --reason tested --verdict "
)

// gateScenes take a small change with no bug through the gate, and ship it.
func (r *repo) gateScenes() []scene {
	if !slices.Contains(r.changes, smallChange) {
		return nil
	}
	c := newChange(smallChange, 0)
	passes := all(reviewed(c.files, 0), calls(1))
	pass := steps(r.forget, r.step(startGate), r.step("review --json", passes))
	ok := func(text string) check { return all(exits(0), says(text)) }
	uncommit := r.gitting("reset -q main")
	unpublish := steps(uncommit, r.gitting("--git-dir=.git/origin.git update-ref -d refs/heads/topic",
		"update-ref -d refs/remotes/origin/topic"))
	session := slices.Concat(trial{
		{name: "start", before: steps(r.forget, r.revising(c)), cmd: r.cli(startGate + " --json"), check: ok(`"gated":true`)},
		{name: "review", before: r.applying(c), cmd: r.cli("review --json"), check: passes},
		{name: "hook stop, passing", cmd: r.hook("stop", stopEvent), check: silent, goals: when(r.about(mediumRepo), ratio(1.5))},
		{name: "hook stop, edited since", before: r.revising(c), cmd: r.hook("stop", stopEvent), check: blocks},
		{name: "status", before: r.applying(c), cmd: r.cli("status --json"), check: ok(`"verdict":"clean"`)},
	}, when(r.smallest,
		row{name: "assess step", cmd: r.cli(assessStep + "uncertain"),
			check: all(exits(exitIncomplete), calls(1), says("assess decide"))},
		row{name: "assess decide", cmd: r.cli("assess decide --verdict pass --reason agreed"), check: ok("PASS")},
	), trial{
		{name: "finalize", cmd: r.cli("finalize --json"), check: ok(`"ended":true`)},
	})
	throughMCP := when(r.smallest, trial{
		{name: "mcp start", before: r.forget, cmd: r.tool("start", `{"criteria": ["works"]}`), check: ok("works")},
		{name: "mcp assess_task", before: r.step("review"), cmd: r.tool("assess_task", `{"verdict": "pass", "reason": "tested"}`),
			check: all(ok("PASS"), calls(1))},
		{name: "mcp finalize", cmd: r.tool("finalize", `{}`), check: ok("clean")},
	})
	return []scene{
		{c.String() + ", gated", r.making(c), append([]trial{session}, throughMCP...)},
		{c.String() + ", passed", steps(r.making(c), r.addRemote, r.gitting("checkout -qB topic")), []trial{
			{{name: "commit", before: steps(uncommit, pass), cmd: r.cli("commit --json -m Work"),
				check: ok(`"outcome":"committed"`)}},
			{{name: "pr", before: steps(unpublish, pass), cmd: r.cli("pr --json -m Work"), check: ok(`"outcome":"created"`)}},
		}},
	}
}

// addRemote gives the repository a local origin that has only the base.
func (r *repo) addRemote() error {
	const origin = ".git/origin.git"
	return cmp.Or(os.RemoveAll(r.dir+"/"+origin), r.gitting("init -q --bare "+origin)(),
		r.write(origin+"/objects/info/alternates", []byte("../../objects\n")),
		r.gitting("config remote.origin.url "+origin, "config remote.origin.fetch +refs/heads/*:refs/remotes/origin/*",
			"push -q origin main")())
}

// ciRow reviews the branch that is checked out, as a pull request's job does.
func (r *repo) ciRow(before func() error) row {
	job := r.cli("ci")
	job.env = []string{"GITHUB_EVENT_NAME=pull_request", "GITHUB_EVENT_PATH=" + r.path("event.json")}
	describe := func() error {
		s, err := r.run(command{dir: r.dir, argv: []string{"git", "rev-parse", "main", "HEAD"}}, false)
		if err != nil {
			return err
		}
		var base, head string
		_, err = fmt.Sscan(s.stdout, &base, &head)
		return cmp.Or(err, writeFile(r.path("event.json"),
			fmt.Appendf(nil, `{"action": "opened", "pull_request": {"number": 1, `+
				`"base": {"ref": "main", "sha": %q}, "head": {"sha": %q}}}`, base, head)))
	}
	return row{name: "ci", before: steps(before, describe), cmd: job, check: all(exits(1), lists(1))}
}

// ledgerScenes have a gate with open blockers, all raised by one review.
func (r *repo) ledgerScenes() (scenes []scene) {
	for _, n := range r.findings {
		c := newChange(min(n, 200, len(r.editable())/2), n)
		arm, raise := steps(r.forget, r.step(startGate)), reviewed(c.files, n)
		name := count(n, "findings")
		scenes = append(scenes,
			scene{name, steps(r.making(c), arm, r.step("review --json", raise), r.peerLedger(n)), r.readingTrials(n)},
			scene{name, r.making(c), []trial{{
				{name: "review that raises them", before: arm, cmd: r.cli("review --json"), check: raise},
				{name: "resolve", cmd: r.cli("resolve F1 --json --as wont_fix --note intended"),
					check: all(exits(0), says(`"state":"awaiting_person"`))},
				{name: "waive", cmd: r.cli("waive F1 --json --note agreed").asPerson(),
					check: all(exits(0), says(`"state":"closed"`))},
				{name: "mcp resolve", cmd: r.tool("resolve", `{"ids": ["F2"], "as": "deferred", "note": "later"}`),
					check: all(exits(0), says("waive"))},
				{name: "resume", cmd: r.cli("resume"), check: all(exits(0), says("gainsay fix"))},
				{name: "abandon", cmd: r.cli("abandon --json").asPerson(), check: all(exits(0), says(`"ended":true`))},
			}}})
	}
	return scenes
}

// readingTrials leave a ledger of n findings as it is.
func (r *repo) readingTrials(n int) []trial {
	most := 10.0
	if n >= 10_000 {
		most = 30
	}
	// A block in mid-turn goes first, so that the timed one has a new count to store.
	midTurn := func() error { return r.do(r.hook("stop", event{Name: "Stop", Continuing: true})) }
	one := func(name string, cmd command, checks ...check) trial {
		return trial{{name: name, cmd: cmd, check: all(checks...)}}
	}
	trials := []trial{
		append(trial{{name: "hook stop, blocking", before: midTurn, cmd: r.hook("stop", stopEvent),
			check: blocks, goals: []goal{ms(most), beatsPeer}}}, r.peerBlockingStop(n)...),
		one("hook session-start", r.hook("session-start", startEvent("compact")), exits(0), says("gate holds this session")),
		one("status", r.cli("status"), exits(0), says(planted)),
		one("status F1", r.cli("status F1"), exits(0), says("F1"), says(planted)),
		one("fix", r.cli("fix"), exits(0), says(planted)),
		one("finalize, refused", r.cli("finalize"), exits(1), says("gainsay fix")),
		one("mcp status", r.tool("status", `{}`), exits(0), says(planted)),
	}
	for _, format := range []string{"markdown", "json", "sarif", "html", "github"} {
		line := "report --format " + format
		trials = append(trials, trial{{name: line, cmd: r.cli(line), check: all(exits(0), lists(n)),
			goals: when(n == 1000, ms(200))}})
	}
	return trials
}
