package main

import (
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// peers are the paths of other tools. Any may be empty.
type peers struct{ roborev, reviewByOpp, codexPlugin string }

func (p peers) oppHook() string { return filepath.Join(p.reviewByOpp, "scripts", "stop-gate.sh") }

func (p peers) codexScript(name string) string {
	return filepath.Join(p.codexPlugin, "plugins", "codex", "scripts", name)
}

// programs returns what the peers need on the PATH.
func (p peers) programs() (names []string) {
	if p.reviewByOpp != "" {
		names = []string{"bash", "grep"}
	}
	if p.reviewByOpp+p.codexPlugin != "" {
		names = append(names, "node")
	}
	return names
}

// check makes sure that the peers are there, and can reach no other machine.
func (p peers) check() error {
	if p == (peers{}) {
		return nil
	}
	for _, path := range []string{p.roborev, p.reviewByOpp, p.codexPlugin} {
		if _, err := os.Stat(path); path != "" && err != nil {
			return err
		}
	}
	links, err := net.Interfaces()
	if slices.ContainsFunc(links, func(l net.Interface) bool { return l.Flags&(net.FlagUp|net.FlagLoopback) == net.FlagUp }) {
		return errors.New("peers run only where there is no network but loopback; " +
			"use: unshare -rn sh -c 'ip link set lo up && go run ./bench/speed …'")
	}
	return err
}

// peerRow returns the row if its peer was given.
func peerRow(path string, r row) trial {
	r.peer = true
	return when(path != "", r)
}

// peerReview takes roborev's quickest route. With its daemon, a waiting client polls once a second.
// Its gemini agent is the fake, since with codex it first runs the program twice for its help.
func (r *repo) peerReview(scope string) trial {
	argv := append([]string{r.peers.roborev}, strings.Fields("review --local --agent gemini "+scope)...)
	cmd := command{dir: r.dir, path: r.path("peer-bin"), argv: argv}
	check := all(exits(0), calls(1), sent(planted), says("No issues found"))
	return peerRow(r.peers.roborev, row{name: "roborev review --local " + scope, cmd: cmd, check: check})
}

func (r *repo) oppStop(dir string, c check) trial {
	return peerRow(r.peers.reviewByOpp, row{name: "review-by-opp stop hook", script: true, check: c,
		cmd: stopEvent.sendTo(command{dir: dir, argv: []string{r.peers.oppHook()}})})
}

// codexHook is a hook of the Codex plugin. It keeps no findings, and with its gate on every stop is a model's review.
func (r *repo) codexHook(name, script string, e event) trial {
	return peerRow(r.peers.codexPlugin, row{name: "codex plugin " + name + " hook", check: silent,
		cmd: e.sendTo(command{dir: r.dir, argv: []string{"node", r.peers.codexScript(script)}})})
}

func (r *repo) peerIdleStops() trial {
	return slices.Concat(r.oppStop(r.dir, silent), r.codexHook("stop", "stop-review-gate-hook.mjs", stopEvent))
}

func (r *repo) peerSessionStart() trial {
	return r.codexHook("session-start", "session-lifecycle-hook.mjs", startEvent("startup"))
}

func (r *repo) peerBlockingStop(findings int) trial {
	return r.oppStop(r.path("opp"), all(exits(1), says(fmt.Sprintf(" %d blocking", min(findings, oppOpen)))))
}

// oppOpen is the most findings that are open in review-by-opp's ledger. Its hook exits 0
// when its list of blockers is more than a pipe holds, which cannot be timed as a block.
const oppOpen = 100

// peerLedger returns a step that writes review-by-opp's ledger.
func (r *repo) peerLedger(findings int) func() error {
	return func() error {
		list := make([]string, findings)
		for i := range list {
			status := "open"
			if i >= oppOpen {
				status = "wont_fix"
			}
			list[i] = fmt.Sprintf(`{"id": "F%d", "round": 1, "severity": "high", "category": "bug", `+
				`"title": "%s %[1]d: the total is divided by zero", `+
				`"description": "It goes wrong: the total is divided by zero.", `+
				`"file": %[3]q, "line_start": 12, "suggested_fix": "Mend it.", "status": %q}`,
				i, planted, r.paths[i%len(r.paths)], status)
		}
		return writeFile(r.path("opp", "reviews", "current.json"),
			[]byte(`{"current_round": 1, "final_verdict": null, "findings": [`+strings.Join(list, ",\n")+"]}"))
	}
}
