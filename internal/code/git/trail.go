package git

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
)

// Commit is a commit, or an entry of a reflog.
type Commit struct {
	ID, Tree string
	Parents  []string
	// Time is when it was committed, in seconds.
	Time    int64
	Author  string
	Subject string
	// Stamp is what a rebase or a cherry-pick keeps: the author, their time and the subject.
	Stamp string

	// log and action are the reflog's name and the entry's message.
	log, action string
}

// History lists the commits that revs name, children first. It passes over those that are gone.
func (r *Repo) History(ctx context.Context, revs ...string) ([]Commit, error) {
	if len(revs) == 0 {
		return nil, nil
	}
	objects := strings.Fields(strings.ReplaceAll(strings.Join(revs, " "), "^", ""))
	ask := func() (string, error) { return r.log(ctx, revs, "--topo-order") }
	return parseLog(r.once(fmt.Sprint("history ", revs), objects, ask))
}

// Remotes matches the refs of all remote branches.
const Remotes = "refs/remotes/*"

// Recent lists the commits of t or later that some working trees hold, or any ref that none of skip matches.
func (r *Repo) Recent(ctx context.Context, t time.Time, places []Place, skip []string) ([]Commit, error) {
	flags := []string{"--topo-order", "--single-worktree", fmt.Sprint("--max-age=", t.Unix())}
	for _, refs := range append(skip, "refs/notes/*", "refs/prefetch/*") {
		flags = append(flags, "--exclude="+refs)
	}
	return parseLog(r.log(ctx, heads(places), append(flags, "--all")...))
}

// Namesakes returns the commits outside HEAD that have the Stamp of one of commits: its copies, and its original.
func (r *Repo) Namesakes(ctx context.Context, commits []Commit) ([]Commit, error) {
	all, err := parseLog(r.log(ctx, []string{"^HEAD"}, "--reflog", "--remotes"))
	stamps := stampsOf(commits)
	return slices.DeleteFunc(all, func(c Commit) bool { return !stamps[c.Stamp] }), err
}

func stampsOf(commits []Commit) map[string]bool {
	stamps := map[string]bool{}
	for _, c := range commits {
		stamps[c.Stamp] = true
	}
	return stamps
}

func heads(places []Place) (revs []string) {
	for _, p := range places {
		revs = append(revs, p.Head())
	}
	return revs
}

func (r *Repo) log(ctx context.Context, revs []string, flags ...string) (string, error) {
	const format = "--format=%H %T %ct%x01%P%x01%gD%x01%gs%x01%ae%x01%at%x01%s"
	fixed := []string{"log", "-z", "--no-show-signature", "--no-follow", "--encoding=UTF-8", format, "--ignore-missing"}
	cmd := r.Command(slices.Concat(fixed, flags, []string{"--stdin", "--"})...)
	cmd.Stdin = strings.NewReader(strings.Join(revs, "\n") + "\n")
	return output(ctx, cmd)
}

func parseLog(out string, err error) ([]Commit, error) {
	var commits []Commit
	for _, record := range records(out) {
		f := strings.SplitN(record, "\x01", 7)
		if len(f) < 7 {
			continue
		}
		log, _, _ := strings.Cut(f[2], "@{")
		c := Commit{
			Parents: strings.Fields(f[1]),
			Author:  f[4],
			Subject: f[6],
			Stamp:   strings.Join(f[4:], " "),
			log:     log,
			action:  f[3],
		}
		_, _ = fmt.Sscan(f[0], &c.ID, &c.Tree, &c.Time) // git wrote them
		commits = append(commits, c)
	}
	return commits, err
}

// Log is one reflog, newest entry first.
type Log []Commit

// Trail is what the reflogs say was done in a repository.
type Trail struct {
	// Heads has the log of each working tree's HEAD, by Place.Name.
	Heads map[string]Log
	// Branches has the log of each branch, by its full name.
	Branches map[string]Log
	Stashes  Log
}

// Trail reads the reflogs.
func (r *Repo) Trail(ctx context.Context) (*Trail, error) {
	const stash = "refs/stash"
	heads := heads(append(r.Place().Others(), r.Place()))
	entries, err := parseLog(r.log(ctx, append(heads, stash), "--walk-reflogs", "--branches"))
	t := &Trail{Heads: map[string]Log{}, Branches: map[string]Log{}}
	for _, e := range entries {
		switch place, branch := strings.TrimSuffix(e.log, "/HEAD"), "refs/heads/"+ShortRef(e.log); {
		case e.log == stash:
			t.Stashes = append(t.Stashes, e)
		case slices.Contains(heads, e.log):
			t.Heads[place] = append(t.Heads[place], e)
		default:
			t.Branches[branch] = append(t.Branches[branch], e)
		}
	}
	return t, err
}

// Made returns all the commits that were made in the repository, stashes too.
func (t *Trail) Made() []Commit {
	made := slices.Clone(t.Stashes)
	for _, logs := range []map[string]Log{t.Heads, t.Branches} {
		for _, log := range logs {
			made = append(made, log.Made()...)
		}
	}
	return made
}

// MadeIn returns the commits that were made in some working trees.
func (t *Trail) MadeIn(places ...Place) (made []Commit) {
	for _, p := range places {
		made = append(made, t.Heads[p.Name()].Made()...)
	}
	return made
}

// Made returns the entries that made a commit.
func (l Log) Made() (made []Commit) {
	for i, e := range l {
		addsWorktree := e.action == "" && i == len(l)-1
		if !addsWorktree && !onlyMoves(e.action) {
			made = append(made, e)
		}
	}
	return made
}

// onlyMoves reports whether a reflog message is one that moves a ref and makes no commit.
func onlyMoves(message string) bool {
	action, detail, _ := strings.Cut(message, ": ")
	verb, _, _ := strings.Cut(action, " ")
	switch verb {
	case "checkout", "reset", "clone", "branch", "Branch", "fetch", "initial":
		return true
	case "pull", "merge", "rebase":
		return strings.HasSuffix(action, "(start)") || strings.HasSuffix(action, "(finish)") ||
			strings.HasSuffix(action, "(abort)") || strings.EqualFold(detail, "fast-forward")
	}
	return false
}

// Versions returns the stamps of commits, and of the earlier ones that were amended into them.
func (l Log) Versions(commits []Commit) map[string]bool {
	stamps := stampsOf(commits)
	for i := 0; i+1 < len(l); i++ {
		action, _, _ := strings.Cut(l[i].action, "): ")
		_, step, _ := strings.Cut(action, " (")
		if stamps[l[i].Stamp] && slices.Contains([]string{"amend", "reword", "squash", "fixup"}, step) {
			stamps[l[i+1].Stamp] = true
		}
	}
	return stamps
}

// Reaches reports whether the log goes back as far as a time at which it stood on the commit id.
func (l Log) Reaches(id string) bool {
	return slices.ContainsFunc(l, func(e Commit) bool { return e.ID == id })
}

// Visited reports whether HEAD's log shows a visit to a branch, by its short name, or to a commit.
func (l Log) Visited(name string) bool {
	return slices.ContainsFunc(l, func(e Commit) bool {
		words := strings.Fields(e.action)
		isNamed := slices.Contains(words, name) || slices.Contains(words, "refs/heads/"+name)
		return e.ID == name || isNamed && onlyMoves(e.action) // any other entry quotes a commit's subject
	})
}

// LeftDetached returns the commits that a detached HEAD came to by working, and was then moved away from for good.
func (l Log) LeftDetached() []string {
	left := map[string]bool{}
	for i := len(l) - 1; i > 0; i-- {
		from, next := l[i], l[i-1]
		switch {
		case !strings.HasPrefix(next.action, "checkout: moving from "+from.ID):
			delete(left, from.ID) // the work went on from there, or a branch held it
		case !strings.HasPrefix(from.action, "checkout: "):
			left[from.ID] = true
		}
	}
	return slices.Sorted(maps.Keys(left))
}

// IsStash reports whether a commit has the shape and the subject that `git stash` gives it.
func (c Commit) IsStash() bool {
	return len(c.Parents) > 1 && (strings.HasPrefix(c.Subject, "WIP on ") || strings.HasPrefix(c.Subject, "On "))
}

// HasPart reports whether part is the stash c, or the commit in which that keeps the index or the untracked files.
func (c Commit) HasPart(part Commit) bool {
	return part.ID == c.ID || slices.Index(c.Parents, part.ID) > 0
}

// StashedOn returns the short name of the branch on which a stash was made, or else the commit.
func (c Commit) StashedOn() string {
	_, rest, _ := strings.Cut(c.Subject, "n ") // "WIP on main: …" or "On main: …"
	if branch, _, _ := strings.Cut(rest, ": "); branch != "(no branch)" || len(c.Parents) == 0 {
		return branch
	}
	return c.Parents[0]
}

// Ref is a ref with the commit that it names.
type Ref struct{ Name, ID string }

// RefsWith returns the refs that hold any of the commits, in the order of their names, but not that of the stashes.
func (r *Repo) RefsWith(ctx context.Context, commits []Commit) (refs []Ref, err error) {
	const commit = "%(if)%(*objectname)%(then)%(*objectname)%(else)%(objectname)%(end)" // a tag may be an object of its own
	args := []string{"for-each-ref", "--format=%(refname) " + commit + " %(symref)"}
	for _, c := range oldest(commits) {
		args = append(args, "--contains="+c.ID)
	}
	out, err := r.Output(ctx, args...)
	for line := range strings.Lines(out) {
		if f := strings.Fields(line); len(f) == 2 && f[0] != "refs/stash" {
			refs = append(refs, Ref{f[0], f[1]})
		}
	}
	return refs, err
}

// oldest returns the commits whose first parent is not among them.
func oldest(commits []Commit) []Commit {
	isAmong := among(commits)
	return slices.DeleteFunc(slices.Clone(commits), func(c Commit) bool {
		return len(c.Parents) > 0 && isAmong(Commit{ID: c.Parents[0]})
	})
}

// among returns a test for being one of commits.
func among(commits []Commit) func(Commit) bool {
	ids := map[string]bool{}
	for _, c := range commits {
		ids[c.ID] = true
	}
	return func(c Commit) bool { return ids[c.ID] }
}

// Only returns those of commits that are among wanted.
func Only(commits, wanted []Commit) []Commit {
	isWanted := among(wanted)
	return slices.DeleteFunc(slices.Clone(commits), func(c Commit) bool { return !isWanted(c) })
}

// Except returns those of commits that are not among unwanted.
func Except(commits, unwanted []Commit) []Commit {
	return slices.DeleteFunc(slices.Clone(commits), among(unwanted))
}

// Before returns the last commit that comes before all of those commits that HEAD holds, or HEAD if it holds none.
func (r *Repo) Before(ctx context.Context, commits []Commit) (string, error) {
	head, err := r.Head(ctx)
	if err != nil || len(commits) == 0 || head == r.EmptyTree() {
		return head, err
	}
	elsewhere, err := r.History(ctx, append(IDs(commits), "^"+head)...)
	if err != nil {
		return "", err
	}
	args := []string{"merge-base", "--octopus", head}
	for _, c := range oldest(Except(commits, elsewhere)) {
		if len(c.Parents) == 0 {
			return r.EmptyTree(), nil
		}
		args = append(args, c.Parents[0])
	}
	return r.Output(ctx, args...)
}

// IDs returns the ids of commits, each once.
func IDs(commits []Commit) (ids []string) {
	for _, c := range commits {
		ids = append(ids, c.ID)
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}
