package git

import (
	"context"
	"strings"
)

// Messages returns those of the newest commits that tip has and base lacks, newest first.
// It leaves out trailers that name people, and gainsay's own.
func (r *Repo) Messages(ctx context.Context, base, tip string) (messages []string, err error) {
	args := []string{"log", "-z", "--max-count=40", "--format=%B", "--no-show-signature", "--end-of-options", tip}
	if base != r.EmptyTree() {
		args = append(args, "^"+base)
	}
	out, err := r.Output(ctx, append(args, "--")...)
	for message := range strings.SplitSeq(out, "\x00") {
		var kept strings.Builder
		for line := range strings.Lines(message) {
			if !isCredit(line) {
				kept.WriteString(line)
			}
		}
		if trimmed := strings.TrimSpace(kept.String()); trimmed != "" {
			messages = append(messages, trimmed)
		}
	}
	return messages, err
}

func isCredit(line string) bool {
	key, _, isTrailer := strings.Cut(strings.ToLower(line), ": ")
	return isTrailer && !strings.Contains(key, " ") && (strings.HasSuffix(key, "-by") || key == "gainsay-review")
}
