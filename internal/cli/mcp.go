package cli

import (
	"context"
	"time"

	"gainsay/internal/command/ship"
	"gainsay/internal/mcp"
)

type mcpCmd struct {
	Dir string `arg:"" optional:"" type:"existingdir" help:"The repository, for a client that starts its servers elsewhere."`
}

func (c *mcpCmd) Run(a *app) error {
	run := func(ctx context.Context, call mcp.Invocation) int {
		env := Env{Dir: a.path(c.Dir), Stdin: call.Stdin, Stdout: call.Stdout, Stderr: call.Stderr, Caller: call.Caller}
		return Run(ship.Served(ctx, call.Stderr), call.Args, env)
	}
	server := mcp.Server{Version: version(), Commands: Model(), Run: run, Beat: 5 * time.Second}
	a.printed = true // stdout is the protocol's
	return server.Serve(a.ctx, a.Stdin, a.Stdout)
}
