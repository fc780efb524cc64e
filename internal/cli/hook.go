package cli

import (
	"context"
	"os"
	"slices"
	"strings"
	"time"

	"gainsay/internal/caller"
	"gainsay/internal/command/detach"
	"gainsay/internal/fault"
	"gainsay/internal/hook"
)

// answerHook reports whether args are a hook's, and if so answers it. A hook
// runs at every turn, and must exit 0 whatever it is given, so it skips the parser.
func answerHook(args []string) bool {
	if len(args) == 0 || args[0] != "hook" || slices.Contains(args, "--help") || slices.Contains(args, "-h") {
		return false
	}
	if len(args) > 1 && args[1] == "post-commit" {
		// The commit stands, whatever becomes of its review, and git never waits long for it to be queued.
		time.AfterFunc(5*time.Second, func() { os.Exit(exitDone) })
		_ = detach.PostCommit(context.Background(), detachRequest{Agent: caller.Detect(os.Getenv, false).Agent})
		return true
	}
	hook.Hook(context.Background(), append(args, "")[1], os.Stdin, os.Stdout, hook.Program{Run: runForHook, Flags: flagsOf})
	return true
}

func runForHook(ctx context.Context, dir string, who caller.Caller, args ...string) (output string, ok bool) {
	var stdout, stderr strings.Builder
	code := Run(ctx, args, Env{Dir: dir, Stdin: strings.NewReader(""), Stdout: &stdout, Stderr: &stderr, Caller: who})
	return stderr.String() + stdout.String(), code == exitDone
}

// flagsOf returns the flags of a command, and whether each takes a value.
func flagsOf(command string) map[string]bool {
	flags := map[string]bool{"help": false}
	for _, node := range newParser(named(command), &commonFlags{}).Model.Children {
		for _, flag := range node.Flags {
			flags[flag.Name] = !flag.IsBool()
		}
	}
	return flags
}

// hookCmd exists for the help text.
type hookCmd struct {
	Event string `arg:"" help:"stop, session-start, session-end, guard, typed or post-commit."`
}

func (*hookCmd) Run(*app) error {
	return fault.Usage("`hook` must be the first argument, and only a host calls it")
}
