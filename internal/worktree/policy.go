package worktree

import (
	"context"
	"errors"
	"strings"

	"gainsay/internal/code/change"
	"gainsay/internal/code/pattern"
	"gainsay/internal/config"
)

func filterOf(cfg *config.Config) (change.Filter, error) {
	exclude, err1 := pattern.Compile(cfg.Exclude)
	private, err2 := pattern.Compile(cfg.Private)
	return change.Filter{Exclude: exclude, Private: private, Settings: config.RepoFiles}, errors.Join(err1, err2)
}

// PolicyToFreeze returns the settings for a gate on base. Where an agent arms
// it, whatever the change itself would loosen waits for a person.
func (w *Worktree) PolicyToFreeze(ctx context.Context, base string) (config.Config, error) {
	now, err := w.Config(ctx)
	if err != nil {
		return config.Config{}, err
	}
	if w.Caller.Person || w.PolicyFrom != "" {
		return now.Config, nil
	}
	store := w.Repo.Scratch("")
	defer store.Close()
	was, err := config.Load(w.Repo.Root, func(name string) ([]byte, error) { return readFile(ctx, store.Tree(base), name) })
	if _, faulty := errors.AsType[*config.Error](err); faulty { // the change may be what mends the file
		was, err = config.Load(w.Repo.Root, nil)
	}
	if err != nil {
		return config.Config{}, err
	}
	if held := now.HoldBack(was); len(held) > 0 {
		w.Notify("A change cannot loosen its own review, so the gate leaves out its edits to these settings: " +
			strings.Join(held, ", ") + ". A person can apply them with: gainsay resume")
	}
	return now.Config, nil
}
