package git

import (
	"context"
	"slices"
	"strings"
)

// Messages returns those of the newest commits that tip has and base lacks, newest first.
func (s *Store) Messages(ctx context.Context, base, tip string) (messages []string, err error) {
	if _, head := s.plainHead(); tip == "HEAD" && head == base {
		return nil, nil
	}
	args := []string{"log", "-z", "--max-count=40", "--format=%B", "--no-show-signature", "--end-of-options", tip}
	if base != s.EmptyTree() {
		args = append(args, "^"+base)
	}
	out, err := s.output(ctx, append(args, "--")...)
	for message := range strings.SplitSeq(out, "\x00") {
		if kept := WithoutCredits(message); kept != "" {
			messages = append(messages, kept)
		}
	}
	return messages, err
}

// WithoutCredits returns a commit message without the trailers that name people, and without gainsay's own.
func WithoutCredits(message string) string {
	subject, body, _ := strings.Cut(strings.TrimSpace(message), "\n")
	return strings.TrimSpace(subject + "\n" + strings.Join(slices.DeleteFunc(strings.Split(body, "\n"), isCredit), "\n"))
}

func isCredit(line string) bool {
	key, _, isTrailer := strings.Cut(strings.ToLower(line), ": ")
	return isTrailer && !strings.Contains(key, " ") && (strings.HasSuffix(key, "-by") || key == "gainsay-review")
}

// Position is a commit, with the branch that is checked out.
type Position struct{ Branch, Commit, Subject string }

// Position describes rev as far as it can. A detached HEAD has no branch, and a new branch no commit.
func (r *Repo) Position(ctx context.Context, rev string) (p Position) {
	p.Branch = ShortRef(r.checkedOut(ctx))
	commit, _ := r.Output(ctx, "log", "-1", "--format=%H %s", "--no-show-signature", "--end-of-options", rev, "--")
	p.Commit, p.Subject, _ = strings.Cut(commit, " ")
	return p
}
