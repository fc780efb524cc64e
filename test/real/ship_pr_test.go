//go:build real

package realtest

import (
	"fmt"
	"strings"
	"testing"
)

const (
	buggyCalc = "def div(a, b):\n    return a / b  # BUG divides by zero, says @octocat\n"
	soundCalc = "def div(a, b):\n    return a / b if b else 0\n"
)

func TestShipFromFindingToPullRequest(t *testing.T) {
	w := newShipWorld(t)
	w.gainsay(0, "start", "--criterion", "Division is safe")
	w.write("calc.py", buggyCalc)
	w.write(".env", "MODE=private\n")
	w.gainsay(1, "review")
	w.has(w.gainsay(1, "pr", "-m", "Divide"), "the gate is shut", "Next: gainsay fix")
	w.write("calc.py", soundCalc)
	w.gainsay(0, "resolve", "F1", "--as", "fixed", "--note", "guarded against zero")
	w.gainsay(0, "review")
	w.gainsay(0, "assess", "task", "--verdict", "PASS", "--reason", "it is guarded")

	before := w.pushed() + w.git("status", "--short", "--branch")
	w.has(w.gainsay(1, "pr", "-m", "Divide safely"), "Next: gainsay pr --branch divide-safely -m 'Divide safely'")
	w.has(w.gainsay(2, "pr", "--branch", "divide-safely"), "must be committed first")
	args := []string{"pr", "--branch", "divide-safely", "-m", "Divide safely", "--draft"}
	w.has(w.gainsay(0, append(args, "--dry-run")...), "would open a draft", "To commit: `calc.py`", "guarded against zero")
	if after := w.pushed() + w.git("status", "--short", "--branch"); after != before {
		t.Fatalf("a refusal or a dry run changed\n%s\ninto\n%s", before, after)
	}

	w.change(func(s *hubState) { s.Down = true })
	w.has(w.gainsay(3, args...), "the branch is pushed", "Next: gainsay pr --branch divide-safely")
	w.change(func(s *hubState) { s.Down = false })
	w.has(w.gainsay(0, append(args, "--json")...), `"outcome":"created"`, `"url":"http://github.localhost/o/r/pull/1"`)
	w.wantCalls(3)
	p := w.now().Pulls[0]
	if p.Title != "Divide safely" || p.Head != "divide-safely" || p.Base != "main" || !p.Draft {
		t.Errorf("the pull request is %+v", p)
	}
	w.has(p.Body, "The change edits some files.", "guarded against zero", "Division is safe", "`@octocat`", "!"+w.Repo)
	w.has(w.git("--git-dir", w.bare, "show", "--name-only", "divide-safely"), "Gainsay-Review: clean by fake", "calc.py", "!.env")
	w.has(w.git("--git-dir", w.bare, "log", "main"), "!Divide")

	// An update keeps what people wrote, and their title.
	w.change(func(s *hubState) {
		s.Pulls[0].Title, s.Pulls[0].Body = "Theirs", strings.ReplaceAll("Above.\n\n"+p.Body+"\n\nBelow.", "\n", "\r\n")
	})
	w.write("more.py", "x = 1\n")
	w.gainsay(0, "review")
	w.gainsay(0, "assess", "task", "--verdict", "PASS", "--reason", "it is guarded")
	w.gainsay(0, "finalize")
	w.has(w.gainsay(0, "pr", "-m", "Add more"), "Updated the draft pull request")
	w.wantCalls(5)
	now := w.now().Pulls
	body := now[0].Body
	if len(now) != 1 || now[0].Title != "Theirs" || body == p.Body || strings.Count(body, "## Review") != 1 ||
		!strings.HasPrefix(body, "Above.\n") || !strings.HasSuffix(body, "\nBelow.") {
		t.Errorf("after an update: %+v", now)
	}
}

func TestShipKeepsToTheBranchBelow(t *testing.T) {
	w := newShipWorld(t)
	w.git("checkout", "-qb", "lower")
	w.commit("calc.py", soundCalc, "Divide")
	w.gainsay(0, "pr")
	w.git("checkout", "-qb", "upper")
	w.commit("more.py", "x = 1\n", "More")
	w.change(func(s *hubState) { s.Pulls[0].State = "MERGED" })
	w.has(w.gainsay(0, "pr", "--dry-run", "--json"), `"base":"main"`)
	w.change(func(s *hubState) { s.Pulls[0].State = "OPEN" })
	w.gainsay(0, "pr", "--title", "--web $(false)")
	if p := w.now().Pulls[1]; p.Base != "lower" || p.Title != "--web $(false)" {
		t.Errorf("the pull request is %+v", p)
	}
}

func TestShipPushesNoSecret(t *testing.T) {
	w := newShipWorld(t)
	token := "ghp" + "_" + "Zq7Rk2Lm9Xv4" + "Tb6Nc1Wd8Hs3" + "Jf5Gy0PaUe2K"
	w.commit("old.py", fmt.Sprintf("KEY = %q\n", strings.ToLower(token)), "What the remote has is no news")
	w.git("push", "-q", "origin", "main")
	start := strings.TrimSpace(w.git("rev-parse", "HEAD"))
	w.git("checkout", "-qb", "work")
	for _, name := range []string{"calc.py", "vendor/lib/key.js", "yarn.lock", ".env"} {
		w.commit(name, fmt.Sprintf("TOKEN = %q\n", token), "Add")
		w.git("rm", "-q", name)
		w.commit("more.py", "x = 1\n", "Remove")
		w.has(w.gainsay(1, "pr"), name, "Next: git reset "+start[:10], "!"+token)
		w.git("reset", "-q", start)
	}
	w.commit("more.py", "x = 1\n", "Use "+token)
	w.has(w.gainsay(1, "pr", "--json"), "in its message", "!"+token)
	w.git("reset", "-q", start)
	w.write("yarn.lock", fmt.Sprintf("token %q\n", token))
	w.has(w.gainsay(1, "pr", "-m", "Lock"), "not yet committed, yarn.lock:1")
	w.has(w.pushed(), "!work")
	w.wantCalls(0)

	w.write("yarn.lock", "\n")
	w.write("old.py", fmt.Sprintf("# Moved down.\nKEY = %q\n", strings.ToLower(token)))
	w.gainsay(0, "pr", "-m", "Comment")
}

func TestShipReadsMerges(t *testing.T) {
	w := newShipWorld(t)
	key := "KEY = '" + "ghp" + "_" + "Zq7Rk2Lm9Xv4" + "Tb6Nc1Wd8Hs3" + "Jf5Gy0PaUe2K'\n"
	w.commit("theirs.py", key, "Theirs")
	w.git("push", "-q", "origin", "main")
	unfetched := w.git("--git-dir", w.bare, "commit-tree", "-m", "Not in this clone", "-p", "main", "main^{tree}")
	w.git("--git-dir", w.bare, "update-ref", "refs/heads/main", strings.TrimSpace(unfetched))
	w.git("checkout", "-qb", "work", "HEAD~1")
	w.commit("calc.py", soundCalc, "Divide")
	w.git("merge", "-q", "--no-commit", "main")
	w.commit("mine.py", key, "Merge")
	w.has(w.gainsay(1, "pr", "--dry-run"), "1 secret", "mine.py:1")
	w.git("rm", "-q", "mine.py")
	w.git("commit", "-q", "--amend", "--no-edit")
	w.gainsay(0, "pr")
}

func TestShipFromAFork(t *testing.T) {
	w := newShipWorld(t)
	fork := t.TempDir()
	w.git("init", "-q", "--bare", fork)
	w.git("remote", "rename", "origin", "upstream")
	w.git("remote", "add", "origin", "http://github.localhost/me/r.git")
	w.git("remote", "set-url", "--push", "origin", fork)
	w.commit("calc.py", soundCalc, "Divide")
	w.gainsay(0, "pr", "--branch", "work")
	w.gainsay(0, "pr")
	if pulls := w.now().Pulls; len(pulls) != 1 || pulls[0].HeadOwner.Login != "me" {
		t.Errorf("the pull requests are %+v", pulls)
	}
	w.has(w.pushed(), "!work")
}

func TestShipFindsGhSignedOut(t *testing.T) {
	w := newShipWorld(t)
	w.Env = append(w.Env, "GH_TOKEN=", "GH_HOST=")
	w.write("calc.py", soundCalc)
	w.has(w.gainsay(3, "pr", "--branch", "work", "-m", "Divide"), "Next: gh auth login")
	w.has(w.git("status", "--short", "--branch"), "## main", "?? calc.py")
	w.wantCalls(0)
}

func TestShipPostsEachFindingOnce(t *testing.T) {
	w := newShipWorld(t)
	w.write("calc.py", buggyCalc+"z = y  # BUG y is not defined\n")
	w.write("local.py", "open(name)  # BUG the file stays open\n")
	w.change(func(s *hubState) {
		s.Patch = "@@ -1,2 +1,3 @@\n def div(a, b):\n-    pass\n+" + strings.Split(buggyCalc, "\n")[1] +
			"\n+z = 'not what was reviewed'"
	})
	w.gainsay(1, "review")
	w.has(w.gainsay(2, "report", "--post", "http://github.localhost/other/r/pull/1"), "no pull request of o/r")
	w.has(w.gainsay(0, "report", "--post", "#1", "--json"), `"inline":["F1"],"inBody":["F2","F3"]`)
	review := w.now().Reviews[0]
	if len(review.Comments) != 1 || review.Comments[0].Line != 2 || review.Event != "COMMENT" {
		t.Fatalf("the review is %+v", review)
	}
	w.has(review.Comments[0].Body, "`@octocat`")
	w.has(review.Body, "`local.py:1`", "y is not defined")

	// Another session has other ids and lines, and one finding more. GitHub turns its inline comment down.
	w.write("calc.py", "a = b  # BUG b comes from nowhere\n"+buggyCalc)
	w.change(func(s *hubState) { s.Patch, s.Moved = "@@ -0,0 +1 @@\n+a = b  # BUG b comes from nowhere", true })
	w.gainsay(1, "review", "--base", "main")
	w.has(w.gainsay(0, "report", "--post", "http://github.localhost/o/r/pull/1/files", "--json"), `"inline":[]`)
	w.has(w.now().Reviews[1].Body, "1 finding", "b comes from nowhere")
	w.has(w.gainsay(0, "report", "--post", "1"), "Posted 0 findings")
	if n := len(w.now().Reviews); n != 2 {
		t.Errorf("%d reviews were posted, want 2", n)
	}
}

func TestShipKeepsADismissalFromAnEarlierCommit(t *testing.T) {
	w := newShipWorld(t)
	w.git("checkout", "-qb", "work")
	w.write("calc.py", buggyCalc)
	w.gainsay(1, "review")
	p := w.openPane()
	defer p.close()
	p.enter("gainsay waive F1 --note 'b is never zero'")
	p.see("F1 is closed", "exit=0")
	w.gainsay(0, "commit", "-m", "Divide")
	w.write("more.py", "x = 1\n")
	w.gainsay(0, "review")
	w.gainsay(0, "pr", "-m", "More")
	w.wantCalls(2) // the two reviews cover the branch between them
	w.has(w.now().Pulls[0].Body, "divides by zero", "b is never zero")
}
