package worktree

import "gainsay/internal/ledger/memory"

// Memory returns what the repository remembers, which all its worktrees share.
func (w *Worktree) Memory() memory.Memory { return memory.At(w.Repo.CommonDir) }
