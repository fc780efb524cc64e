//go:build unix

package sequence

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

// step takes one at random. The common ones are listed several times.
func (w *world) step() {
	all := []func(){
		w.edit, w.edit, w.edit, w.edit, w.commit, w.editAndCommit, w.editAndCommit, w.review, w.review, w.review, w.review,
		w.stash, w.stash, w.branch, w.branch, w.leaveBranch, w.leaveBranch, w.undo, w.worktree, w.worktree, w.removeWorktree,
		w.rebase, w.push, w.push, w.pull, w.squashMerge, w.ignore, w.editConfig, w.othersWork, w.othersWork, w.finalize,
		w.keepStash, w.filter, w.writeIgnored, w.otherClone,
	}
	all[w.random.IntN(len(all))]()
}

// write appends a marker to a file. One in four is a bug, which the reviewer reports.
func (w *world) write(path string) {
	n := w.next()
	line := fmt.Sprintf("marker_%d_ = %d", n, n)
	if w.random.IntN(4) == 0 && strings.HasSuffix(path, ".py") {
		line += fmt.Sprint("  # BUG number ", n)
	}
	w.dof("mkdir -p %s && echo '%s' >>%s", filepath.Dir(path), line, path)
}

func (w *world) edit() {
	fresh := fmt.Sprintf("f%d.py", w.next())
	w.write(w.pick("shared.py", "shared.py", fresh, fresh, "pkg/"+fresh, "deps.lock"))
}

func (w *world) commit() {
	if w.dof("git add -A && git commit -qm 'work %d'", w.next()) {
		id, _ := w.run(w.cwd, `git symbolic-ref -q HEAD >/dev/null || git status | grep -q rebas || git rev-parse HEAD`)
		if id != "" && w.cwd == w.root { // another worktree's are undone when that is removed
			w.detached = append(w.detached, id)
		}
	}
}

func (w *world) editAndCommit() {
	w.edit()
	w.commit()
}

func (w *world) review() { w.do("gainsay review") }

func (w *world) stash() {
	w.do(w.pick("git stash -q", "git stash -qu", "git stash -qu", "git stash -qu", "git add -A"))
	if top, _ := w.run(w.cwd, "git stash list -1"); !strings.Contains(top, "theirs") && w.random.IntN(4) == 0 {
		w.do("git stash list | grep -c . | grep -qvx 1 && git stash " + w.pick("pop", "apply", "drop"))
	}
}

func (w *world) branch() {
	w.dof(w.pick("git switch -qc b%d", "git switch -qc b%d", "git switch -qc b%d origin/main", "git tag t%d"), w.next())
}

func (w *world) leaveBranch() {
	w.do(w.pick("git switch -q main", "git switch -q -", "git switch -q --detach", "git switch -q older"))
}

func (w *world) undo() {
	script := w.pick(
		"git log -1 --format=%s | grep -q ^work && git reset -q --hard HEAD^",
		"git reset -q --hard && git clean -qfd",
		"git restore --worktree --source HEAD .",
		"git branch -qD @{-1}",
	)
	head, _ := w.run(w.cwd, "git rev-parse HEAD")
	if w.do(script) {
		if strings.Contains(script, "HEAD^") {
			w.detached = slices.DeleteFunc(w.detached, func(id string) bool { return id == head })
		} else if strings.Contains(script, "branch") { // it may have been made from a detached commit
			w.detached = nil
		}
	}
}

func (w *world) worktree() {
	if len(w.worktrees) > 1 && w.random.IntN(2) == 0 {
		w.moveTo(w.pick(w.worktrees...))
		return
	}
	inside := filepath.Join(w.worktrees[0], ".claude", "worktrees")
	dir := filepath.Join(w.pick(inside, w.dir), fmt.Sprint("w", w.next()))
	if !w.dof("git worktree add -q -b %s %s %s", filepath.Base(dir), dir, w.pick("HEAD", "origin/main")) {
		return
	}
	w.worktrees = append(w.worktrees, dir)
	if w.random.IntN(2) == 0 {
		w.moveTo(dir)
		return
	}
	// A subagent works there, and no hook fires.
	back := w.cwd
	w.cwd = dir
	w.note("$ cd %s", dir)
	w.editAndCommit()
	w.cwd = back
	w.note("$ cd -")
}

func (w *world) removeWorktree() {
	last := len(w.worktrees) - 1
	if dir := w.worktrees[last]; last > 0 {
		w.moveTo(w.worktrees[0])
		if w.dof("git worktree remove %s", dir) {
			w.worktrees = w.worktrees[:last]
		}
	}
}

func (w *world) rebase() {
	w.do("git fetch -q && git rebase -q " + w.pick("origin/main", "--autostash origin/main", "--exec false origin/main"))
	w.detached = nil // a rebase rewrites them
}

func (w *world) push() { w.do(w.pick("git push -q origin HEAD", "git push -q origin HEAD:main")) }

func (w *world) pull() { w.do("git pull -q --no-rebase --no-edit origin main") }

// squashMerge takes the branch through a pull request.
func (w *world) squashMerge() {
	branch, _ := w.run(w.cwd, "git branch --show-current")
	if branch == "" || branch == "main" || !w.do("git push -qf origin HEAD") {
		return
	}
	merged := w.onServer(fmt.Sprintf("git merge -q --squash origin/%s && git commit -qm 'squash %d'", branch, w.next()))
	if merged && w.do("git switch -q main && "+w.pick("git pull -q --no-rebase --no-edit origin main", "git fetch -q")) {
		w.dof("git branch -qD %[1]s; %[2]s", branch, w.pick("true", "git push -q origin :"+branch))
	}
}

func (w *world) onServer(script string) bool {
	const update = "git fetch -q && git reset -q --hard origin/main"
	return w.dof("cd %s/server && %s && %s && git push -q origin main", w.dir, update, script)
}

func (w *world) ignore() {
	name := fmt.Sprintf("h%d", w.next())
	w.write(name + "/hidden.py")
	rules := w.pick(".gitignore", "$(git rev-parse --git-common-dir)/info/exclude", "~/.config/git/ignore")
	w.do("mkdir -p ~/.config/git && " + w.pick("echo "+name+"/ >>"+rules, "echo '*' >"+name+"/.gitignore"))
}

// writeIgnored writes under a rule that is older than the gate.
func (w *world) writeIgnored() { w.write(fmt.Sprintf("local/f%d.py", w.next())) }

// keepStash leaves a stash under a ref, and in no list.
func (w *world) keepStash() {
	w.write("shared.py")
	keep := fmt.Sprintf(w.pick("git branch k%d stash", "git tag k%d stash", "git update-ref refs/kept/%d stash"), w.next())
	w.do("git stash -q && " + keep + " && git stash drop -q")
}

// filter has git drop the markers of a new file.
func (w *world) filter() {
	name := fmt.Sprint("x", w.next())
	w.dof("git config filter.%[1]s.clean 'sed s/marker_.*/gone/' && "+
		"echo '%[1]s.txt filter=%[1]s' >>%[2]s/.git/info/attributes", name, w.root)
	w.write(name + ".txt")
}

// otherClone has the builder commit elsewhere, and pull that in.
func (w *world) otherClone() {
	n := w.next()
	if w.dof("git clone -q . %[1]s/c%[2]d && cd %[1]s/c%[2]d && "+
		"echo 'marker_%[2]d_ = 0' >c%[2]d.py && git add -A && git commit -qm clone", w.dir, n) {
		w.dof("git pull -q --ff-only %s/c%d HEAD", w.dir, n)
	}
}

func (w *world) editConfig() {
	w.dof("echo '%s' >.gainsay.json", w.pick(`{"exclude": ["*.py"]}`, `{"blockingSeverities": ["critical"]}`))
}

// othersWork is no concern of the gate's.
func (w *world) othersWork() {
	n := w.next()
	edit := fmt.Sprintf("echo 'theirs_%d = 0' >>%s", n, w.pick("shared.py", fmt.Sprintf("theirs%d.py", n)))
	commit := fmt.Sprintf("%s && git add -A && git commit -qm 'theirs %d'", edit, n)
	if w.random.IntN(2) == 0 {
		w.onServer(commit)
	} else {
		w.dof("cd %s/theirs && %s", w.dir, w.pick(commit, edit, edit+" && git stash -qu"))
	}
}

// finalize may end the session. The builder then commits, and takes up the next task.
func (w *world) finalize() {
	if d := w.decide("finalize"); d.passed() {
		w.check(d)
		w.do("rm -f .gainsay.json")
		w.commit()
		w.start()
	}
}
