//go:build real

package realtest

import "testing"

func TestShipWaivesOneValueOnly(t *testing.T) {
	w := newShipWorld(t)
	key := func(end string) string {
		return "KEY = '" + "ghp" + "_" + "Zq7Rk2Lm9Xv4" + "Tb6Nc1Wd8Hs3" + end + "'\n"
	}
	w.git("checkout", "-qb", "work")
	w.commit("calc.py", key("Jf5Gy0PaUe2K"), "The live key")
	w.commit("calc.py", key("Mb3Ct8QoVi6D"), "A made-up one")
	w.gainsay(1, "review", "--base", "origin/main")
	p := w.openPane()
	defer p.close()
	p.enter("gainsay waive F1 --as false_positive --note 'made up'")
	p.see("F1 is closed", "exit=0")
	w.has(w.gainsay(1, "pr"), "1 secret")
	w.git("reset", "-q", "main")
	w.commit("calc.py", key("Hw4En7RsYk1B"), "Another live key")
	w.has(w.gainsay(1, "pr"), "1 secret")
	w.has(w.pushed(), "!work")
	w.git("reset", "-q", "main")
	w.commit("calc.py", key("Mb3Ct8QoVi6D"), "A made-up one")
	w.gainsay(0, "pr")
}

func TestShipKeepsWhatWasLeftUnstaged(t *testing.T) {
	w := newShipWorld(t)
	w.git("checkout", "-qb", "work")
	w.write("calc.py", soundCalc)
	w.write("notes.txt", "Not for others.\n")
	w.git("add", "calc.py")
	w.gainsay(0, "review", "--staged")
	w.has(w.gainsay(1, "pr", "-m", "Divide"), "notes.txt")
	w.gainsay(0, "commit", "-m", "Divide")
	w.has(w.gainsay(1, "pr", "--title", "Divide"), "notes.txt")
	w.has(w.pushed(), "!work")
	w.git("stash", "-qu")
	w.gainsay(0, "pr", "--title", "Divide")
}

func TestShipWaitsForGit(t *testing.T) {
	w := newShipWorld(t)
	w.git("checkout", "-qb", "side")
	w.commit("calc.py", soundCalc, "Divide")
	w.commit("more.py", "x = 1\n", "More")
	w.git("-c", "sequence.editor=sed -i.old 1s/pick/edit/", "rebase", "-qi", "main")
	w.has(w.gainsay(1, "pr", "--branch", "work"), "rebase is in progress")
	w.git("rebase", "--abort")
	w.git("checkout", "-q", "main")
	w.git("merge", "-q", "--no-ff", "--no-commit", "side")
	w.has(w.gainsay(1, "pr", "--branch", "work", "-m", "Merge"), "merge is in progress")
	w.gainsay(0, "commit", "-m", "Merge")
	w.gainsay(0, "pr", "--branch", "work")
	w.git("rev-parse", "--verify", "work^2")
}
