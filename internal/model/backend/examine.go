package backend

import (
	"context"
	"errors"
	"net/http"
)

// examiner is a driver with a check that is too slow or too strict to make before every review.
type examiner interface {
	examine(ctx context.Context) error
}

// ErrUnproven is Examine's answer where it found no fault, but nothing short of a question would show one.
var ErrUnproven = errors.New("untried until `gainsay doctor --call`")

// Examine makes every check of a ready backend that needs no model. It may start the backend's program.
func Examine(ctx context.Context, b Backend) error {
	r, ok := b.(*reviewer)
	if !ok {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, readyTimeout)
	defer cancel()
	var err error
	if r.cli != nil {
		err = r.cli.checkVersion(ctx)
	}
	if d, ok := r.driver.(examiner); ok && err == nil {
		err = d.examine(ctx)
	}
	if err != nil && !errors.Is(err, ErrUnproven) {
		return r.explain(err)
	}
	if needsNetwork := r.cli != nil || r.isServer; needsNetwork && sandboxCure() != "" {
		return r.explain(&Error{Cause: Unreachable, Detail: "only `gainsay doctor --call` can show that it gets through"})
	}
	return err
}

// blameVersion replaces a failure that an old program would explain, if the program is too old.
func (r *reviewer) blameVersion(ctx context.Context, err error) error {
	if r.cli != nil && failedBy(err, Misconfigured) {
		if old := r.cli.checkVersion(ctx); failedBy(old, TooOld) {
			return old
		}
	}
	return err
}

// sandboxCure says how to run gainsay outside the calling agent's sandbox. It is empty where there is none.
func sandboxCure() string {
	switch {
	case anyEnv("SANDBOX_RUNTIME"):
		return "Claude Code's Bash sandbox keeps reviewers from the network and their own folders: ask the user to add " +
			"`" + `"sandbox": {"excludedCommands": ["gainsay *"]}` + "` to `~/.claude/settings.json`"
	case anyEnv("CODEX_SANDBOX_NETWORK_DISABLED"):
		return "Codex's sandbox keeps reviewers from the network: use gainsay's MCP tools, or run the command outside the sandbox"
	}
	return ""
}

// blameSandbox names the sandbox as the cause of a failure that it would bring about.
// Its proxy refuses a host with status 403, which would otherwise read as a bad key.
func blameSandbox(e *Error) {
	denied := e.status == http.StatusForbidden ||
		containsAny(e.Detail, "allowlist", "read-only file", "erofs", "not permitted", "permission denied")
	if cure := sandboxCure(); cure != "" && (e.unanswered() || denied) {
		e.Cause, e.Cure = Sandboxed, cure
	}
}
