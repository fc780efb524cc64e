package git

import (
	"context"
	"strings"
)

// Present returns those of the objects with these ids that the store has. After a failure that is none.
func (s *Store) Present(ctx context.Context, ids []string) map[string]bool {
	present := map[string]bool{}
	cmd, err := s.command("cat-file", "--batch-check=%(objectname)")
	if err != nil {
		return present
	}
	cmd.Env = append(cmd.Env, "GIT_NO_LAZY_FETCH=1")
	cmd.Stdin = strings.NewReader(strings.Join(ids, "\n") + "\n")
	out, _ := output(ctx, cmd)
	for line := range strings.SplitSeq(out, "\n") { // the line of an absent one ends in "missing"
		present[line] = line != ""
	}
	return present
}
