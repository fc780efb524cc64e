package review

import (
	"context"
	"strings"
	"time"

	"gainsay/internal/code/git"
	"gainsay/internal/gate"
	"gainsay/internal/model/prompt"
	"gainsay/internal/text"
)

// Purpose is the title and body of the pull request that a change belongs to.
type Purpose struct{ Title, Body string }

// The most bytes sent of each statement of purpose. A later round has less need of them.
const (
	maxPurposeBytes      = 4000
	maxLaterPurposeBytes = 1000
)

// commitMessages returns those of the change's commits. They are only context, so a failure gives none.
func (r *round) commitMessages(ctx context.Context) []string {
	var messages []string
	switch scope := r.job.Scope; {
	case scope.Kind == gate.ScopeCommit:
		messages, _ = r.job.Store.Messages(ctx, r.change.Base, scope.Rev)
	case scope.Kind == gate.ScopeRange, scope.Kind == gate.ScopePull:
		messages, _ = r.job.Store.Messages(ctx, scope.From, scope.To)
	case scope.Kind == gate.ScopePatch:
		messages = messageOf(r.opts.Input)
	case scope.Kind == gate.ScopeBase, r.job.Session.Gated():
		messages, _ = r.job.Store.Messages(ctx, r.change.Base, "HEAD")
	}
	return messages
}

// writePurpose says what the change is for, in at most limit bytes.
func (r *round) writePurpose(w *prompt.Writer, messages []string, limit int) {
	room := min(maxPurposeBytes, limit/3)
	if r.plan.later {
		room = min(room, maxLaterPurposeBytes)
	}
	var claims prompt.Writer
	mask := r.source.Masker()
	claim := func(name, words string) {
		if strings.TrimSpace(words) != "" {
			claims.Subheading("%s", name)
			claims.Quote(text.Clip(withoutBlankLines(mask(words)), room))
		}
	}
	if s := r.job.Session; s.Gated() {
		claim("The task", s.Gate.Task+"\n"+s.Gate.TaskText)
		if !r.judgesCriteria() {
			claim("Its criteria", strings.Join(s.Gate.Criteria, "\n"))
		}
	}
	claim("The pull request", r.opts.Purpose.Title+"\n"+r.opts.Purpose.Body)
	claim("Commit messages, newest first", joinMessages(messages, room, mask))
	if claims.Len() > 0 {
		w.Heading("What the change is for")
		w.WriteString(prompt.Text("purpose"))
		w.WriteString(claims.String())
	}
	w.Heading("Today is %s", time.Now().Format(time.DateOnly))
}

// joinMessages gives each message a fair share of room, and at least its subject.
func joinMessages(messages []string, room int, mask func(string) string) string {
	const subjectBytes = 100
	var b strings.Builder
	for i, message := range messages {
		share := max((room-b.Len())/(len(messages)-i), subjectBytes)
		b.WriteString(text.Clip(mask(message), share) + "\n")
	}
	return b.String()
}

func withoutBlankLines(s string) string {
	var b strings.Builder
	for line := range strings.Lines(s) {
		if strings.TrimSpace(line) != "" {
			b.WriteString(line)
		}
	}
	return b.String()
}

// messageOf returns the commit message in a patch that `git format-patch` wrote.
func messageOf(patch []byte) []string {
	mail, _, isMail := strings.Cut(string(patch), "\n---\n")
	if _, message, hasSubject := strings.Cut(mail, "\nSubject: "); isMail && hasSubject {
		return []string{git.WithoutCredits(message)}
	}
	return nil
}
