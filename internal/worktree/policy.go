package worktree

import (
	"context"
	"errors"
	"slices"
	"strings"

	"gainsay/internal/code/change"
	"gainsay/internal/code/diff"
	"gainsay/internal/code/pattern"
	"gainsay/internal/config"
	"gainsay/internal/gate"
	"gainsay/internal/model/backend"
)

func filterOf(cfg *config.Config) (change.Filter, error) {
	exclude, err1 := pattern.Compile(cfg.Exclude)
	private, err2 := pattern.Compile(cfg.Private)
	return change.Filter{Exclude: exclude, Private: private, Settings: config.RepoFiles}, errors.Join(err1, err2)
}

// gaps returns what a verdict on the session would not vouch for, on the content that the inspection finds.
func (l *Inspection) gaps(s *gate.Session) (gaps gate.Gaps) {
	last := s.ReviewedIn(l.site())
	gaps = s.Gaps(last)
	if s.Gate != nil {
		gaps.ChecksNotRun = ChecksNotRun(&s.Gate.Policy.Config)
	}
	if snap, err := l.Snap(); err != nil || last != nil && last.Tree == snap.Tree && len(snap.Omitted) == 0 {
		return gaps
	}
	if ch, err := l.Change(); err == nil { // what cannot be read does not pass
		gaps.Unread = ch.Skipped
	}
	return gaps
}

// editsAreIn reports whether tree holds every edit of the inspected change. It may hold more, such as unstaged build output.
func (l *Inspection) editsAreIn(ctx context.Context, tree string) bool {
	ch, err := l.Change()
	if err != nil {
		return false
	}
	edits, err1 := l.Store.Compare(ctx, ch.Base, ch.Tree.ID)
	differences, err2 := l.Store.Compare(ctx, tree, ch.Tree.ID)
	edited := map[string]bool{}
	for _, f := range edits {
		edited[f.OldPath], edited[f.Path] = true, true
	}
	differs := slices.ContainsFunc(differences, func(f *diff.File) bool { return edited[f.OldPath] || edited[f.Path] })
	return err1 == nil && err2 == nil && !differs
}

// PolicyToFreeze returns the settings for a gate on base. Where an agent arms
// it, whatever the change itself would loosen waits for a person.
func (w *Worktree) PolicyToFreeze(ctx context.Context, base string) (config.Config, error) {
	now, err := w.Config(ctx)
	if err != nil {
		return config.Config{}, err
	}
	return w.holdBack(ctx, now, base)
}

// PolicyFromEarlier returns a gate's policy for when its base moves back, over commits that may have loosened it.
func (w *Worktree) PolicyFromEarlier(ctx context.Context, g *gate.Gate, base string) (config.Config, error) {
	now, err := w.settingsAt(ctx, g.Pin.Base)
	if err != nil {
		return config.Config{}, err
	}
	now.Config = g.Policy.Config
	return w.holdBack(ctx, now, base)
}

func (w *Worktree) holdBack(ctx context.Context, now *config.Loaded, base string) (config.Config, error) {
	if w.Caller.Person || w.PolicyFrom != "" {
		return now.Config, nil
	}
	was, err := w.settingsAt(ctx, base)
	if err != nil {
		return config.Config{}, err
	}
	if err := w.refuseOwnChoice(ctx, now, was); err != nil {
		return config.Config{}, err
	}
	if held := now.HoldBack(was); len(held) > 0 {
		w.Notify("A change cannot loosen its own review, so the gate leaves out its edits to these settings: " +
			strings.Join(held, ", ") + ". A person can apply them with: gainsay resume")
	}
	return now.Config, nil
}

// refuseOwnChoice refuses settings by which a change picks its own reviewer, unless the user has asked for the gate.
func (w *Worktree) refuseOwnChoice(ctx context.Context, now, was *config.Loaded) error {
	keys := now.OwnChoices(was)
	if len(keys) == 0 || w.Caller.Typed {
		return nil
	}
	usual, err := backend.NewSet(&was.Config, w.Repo.Root, w.Caller.Vendor).Choose(ctx)
	namesTheUsual := err == nil && len(usual) > 0 && usual[0].Name() == now.Backend
	if namesTheUsual && slices.Equal(keys, []string{"backend"}) {
		return nil
	}
	what := "let a change choose its own reviewer, as this one's settings do with " + strings.Join(keys, ", ")
	return w.Caller.NeedPerson(what, "/gainsay:trust", "gainsay trust")
}

func (w *Worktree) settingsAt(ctx context.Context, rev string) (*config.Loaded, error) {
	store := w.Repo.Scratch("")
	defer store.Close()
	settings, err := config.Load(w.Repo.Root, func(name string) ([]byte, error) { return readFile(ctx, store.Tree(rev), name) })
	if _, faulty := errors.AsType[*config.Error](err); faulty { // the change may be what mends the file
		return config.Load(w.Repo.Root, nil)
	}
	return settings, err
}
