package cli

import (
	"context"
	"os"
	"slices"

	"gainsay/internal/gate"
	"gainsay/internal/host"
)

type hostCommands struct {
	Hook hookCmd `cmd:"" group:"Set up:" help:"Answer a host's hook. Only a host calls this."`
}

// answerHook reports whether args are a hook's, and if so answers it. A hook
// runs at every turn, and must exit 0 whatever it is given, so it skips the parser.
func answerHook(args []string) bool {
	if len(args) == 0 || args[0] != "hook" || slices.Contains(args, "--help") || slices.Contains(args, "-h") {
		return false
	}
	host.Hook(context.Background(), append(args, "")[1], os.Stdin, os.Stdout)
	return true
}

// hookCmd exists for the help text.
type hookCmd struct {
	Event string `arg:"" help:"The event, such as stop."`
}

func (*hookCmd) Run() error {
	return gate.UsageError("`hook` must be the first argument, and only a host calls it")
}
