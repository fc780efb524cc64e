// Package mcp serves the builder's commands as Model Context Protocol tools. It
// is how an agent in a sandbox reaches the ledger and the reviewers. Each tool
// only writes a command line, so it does what the command does. No caller is a person.
package mcp

import (
	"cmp"
	"context"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/alecthomas/kong"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"gainsay/internal/caller"
)

const instructions = "gainsay has a second model review your change, and a gate that holds you until its blockers are closed. " +
	"When a message says to run `gainsay NAME`, call the tool NAME here instead of the shell. " +
	"The loop: start, work, review, fix, resolve, review, finalize. Only the user can waive, abandon or trust, in a terminal."

// exitIncomplete is the exit code of a command that could not complete.
const exitIncomplete = 3

// Invocation is one command line to run.
type Invocation struct {
	Args           []string
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	Caller         caller.Caller
}

// Server runs tools through Run, which returns the command's exit code.
type Server struct {
	Version string
	// Commands is the model of the command line, from which the tools take their arguments.
	Commands *kong.Node
	Run      func(context.Context, Invocation) int
	// Beat is the time between progress notifications.
	Beat time.Duration

	// life ends when the client goes away.
	life    context.Context
	running sync.WaitGroup
}

// Serve answers one client until it goes away. No command outlives it.
func (s *Server) Serve(ctx context.Context, in io.Reader, out io.Writer) error {
	server := sdk.NewServer(&sdk.Implementation{Name: "gainsay", Version: s.Version},
		&sdk.ServerOptions{Instructions: instructions, Capabilities: &sdk.ServerCapabilities{Tools: &sdk.ToolCapabilities{}}})
	if os.Getenv(caller.ReviewerEnv) == "" { // a reviewer gets no tools
		if err := s.addTools(server); err != nil {
			return err
		}
	}
	var end context.CancelFunc
	s.life, end = context.WithCancel(ctx)
	defer s.running.Wait()
	defer end()
	err := server.Run(ctx, &sdk.IOTransport{Reader: io.NopCloser(in), Writer: keptOpen{out}})
	if ctx.Err() != nil {
		return nil // a signal is how hosts end a server
	}
	return err
}

func (s *Server) addTools(server *sdk.Server) error {
	for _, t := range tools {
		args, err := t.arguments(s.Commands)
		if err != nil {
			return err
		}
		offer := &sdk.Tool{
			Name:        strings.ReplaceAll(t.command, " ", "_"),
			Description: t.description,
			Annotations: t.effect.hints(),
			InputSchema: schemaOf(args),
		}
		answer := func(ctx context.Context, req *sdk.CallToolRequest, in map[string]given) (*sdk.CallToolResult, any, error) {
			line, err := t.line(args, in)
			if err != nil {
				return nil, nil, err
			}
			result, err := s.call(ctx, req, line)
			return result, nil, err
		}
		sdk.AddTool(server, offer, answer)
	}
	return nil
}

type keptOpen struct{ io.Writer }

func (keptOpen) Close() error { return nil }

// call runs a tool's command. A command that its client has stopped waiting for
// runs on, so that a second call gets the result without a second model call.
func (s *Server) call(ctx context.Context, req *sdk.CallToolRequest, line commandLine) (*sdk.CallToolResult, error) {
	var stdout, stderr output
	done := make(chan int, 1)
	s.running.Go(func() {
		done <- s.Run(s.life, Invocation{
			Args:   line.words,
			Stdin:  strings.NewReader(line.stdin),
			Stdout: &stdout,
			Stderr: &stderr,
			Caller: callerOf(req),
		})
	})
	beat := time.NewTicker(s.Beat)
	defer beat.Stop()
	for n := 1.0; ; n++ {
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case code := <-done:
			// Findings and a shut gate are results. A refusal and a review that did not complete are not.
			refused := code != 0 && stdout.String() == ""
			unreviewed := code == exitIncomplete && (req.Params.Name == "review" || req.Params.Name == "wait")
			said := &sdk.TextContent{Text: stderr.String() + stdout.String()}
			return &sdk.CallToolResult{IsError: refused || unreviewed, Content: []sdk.Content{said}}, nil
		case <-beat.C:
			if token := req.Params.GetProgressToken(); token != nil {
				message := cmp.Or(stderr.lastLine(), "working")
				progress := &sdk.ProgressNotificationParams{ProgressToken: token, Progress: n, Message: message}
				_ = req.Session.NotifyProgress(ctx, progress) // if the client has gone, ctx says so next
			}
		}
	}
}

// callerOf names the agent behind a request. The session ids in this process's
// environment are no guide: a host keeps its servers across /clear.
func callerOf(req *sdk.CallToolRequest) caller.Caller {
	var client string
	if info := req.ClientInfo(); info != nil {
		client = info.Name
	}
	var owner caller.Agent
	switch {
	case strings.HasPrefix(client, "codex"):
		owner.Vendor = caller.OpenAI
		owner.ID, _ = req.Params.Meta["sessionId"].(string)
	case strings.HasPrefix(client, "claude"):
		owner.Vendor = caller.Anthropic
	case strings.HasPrefix(client, "gemini"):
		owner.Vendor = caller.Google
	}
	return caller.Caller{Agent: owner}
}

// output collects a stream that is read while it is written.
type output struct {
	mu sync.Mutex
	b  strings.Builder
}

func (o *output) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.b.Write(p)
}

func (o *output) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.b.String()
}

func (o *output) lastLine() string {
	all := strings.TrimSpace(o.String())
	return all[strings.LastIndex(all, "\n")+1:]
}
