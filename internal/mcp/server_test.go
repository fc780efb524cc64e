package mcp_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"gainsay/internal/caller"
	"gainsay/internal/cli"
	"gainsay/internal/mcp"
)

type runner = func(context.Context, mcp.Invocation) int

func connect(t *testing.T, client string, opts *sdk.ClientOptions, run runner) *sdk.ClientSession {
	t.Helper()
	requests, send := io.Pipe()
	replies, answer := io.Pipe()
	served := make(chan error, 1)
	go func() {
		defer answer.Close()
		server := &mcp.Server{Commands: cli.Model(), Run: run, Beat: time.Millisecond}
		served <- server.Serve(context.Background(), requests, answer)
	}()
	pipes := &sdk.IOTransport{Reader: replies, Writer: send}
	session, err := sdk.NewClient(&sdk.Implementation{Name: client}, opts).Connect(t.Context(), pipes, nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		session.Close()
		if err := <-served; err != nil && !errors.Is(err, io.ErrClosedPipe) {
			t.Error(err)
		}
	})
	return session
}

func TestToolsAreTheBuilders(t *testing.T) {
	names := func() (list []string) {
		for tool, err := range connect(t, "any", nil, nil).Tools(t.Context(), nil) {
			if err != nil {
				t.Fatal(err)
			}
			list = append(list, tool.Name)
		}
		return list
	}
	offered := names()
	const wanted = "assess_decide assess_step assess_task commit docs finalize fix pr resolve review start"
	for _, name := range strings.Fields(wanted) {
		if !slices.Contains(offered, name) {
			t.Errorf("there is no tool %s", name)
		}
	}
	for _, name := range strings.Fields("waive abandon trust setup hook report") {
		if slices.Contains(offered, name) {
			t.Errorf("an agent is offered %s", name)
		}
	}
	t.Setenv(caller.ReviewerEnv, "1")
	if got := names(); len(got) > 0 {
		t.Errorf("a reviewer gets %q", got)
	}
}

func TestCallerAndResult(t *testing.T) {
	var got mcp.Invocation
	session := connect(t, "codex-mcp-client", nil, func(_ context.Context, c mcp.Invocation) int {
		got = c
		fmt.Fprintln(c.Stderr, "notice")
		fmt.Fprint(c.Stdout, "findings")
		return 1
	})
	res, err := session.CallTool(t.Context(), &sdk.CallToolParams{Meta: sdk.Meta{"sessionId": "s1"}, Name: "review",
		Arguments: json.RawMessage(`{"focus": "--all", "base": "--json", "with": ["a", "b"],
			"deep": true, "all": false, "commit": ""}`)})
	if err != nil || res.IsError || res.Content[0].(*sdk.TextContent).Text != "notice\nfindings" {
		t.Errorf("got %+v, %v", res, err)
	}
	if !slices.Equal(got.Args, []string{"review", "--base=--json", "--with=a", "--with=b", "--deep=true", "--", "--all"}) {
		t.Errorf("ran %q", got.Args)
	}
	if got.Caller != (caller.Caller{Agent: caller.Agent{ID: "s1", Vendor: caller.OpenAI}}) {
		t.Errorf("the caller is %+v", got.Caller)
	}
}

func TestReviewOutlivesItsCallButNotItsClient(t *testing.T) {
	ctx, giveUp := context.WithCancel(t.Context())
	defer giveUp()
	running := make(chan context.Context, 1)
	onProgress := func(_ context.Context, r *sdk.ProgressNotificationClientRequest) {
		if r.Params.Message == "thinking" {
			giveUp()
		}
	}
	opts := &sdk.ClientOptions{ProgressNotificationHandler: onProgress}
	session := connect(t, "any", opts, func(ctx context.Context, c mcp.Invocation) int {
		if c.Args[0] == "review" {
			running <- ctx
			fmt.Fprintln(c.Stderr, "asking\nthinking")
			<-ctx.Done()
		}
		return 0
	})
	if _, err := session.CallTool(ctx, &sdk.CallToolParams{Meta: sdk.Meta{"progressToken": "p"}, Name: "review"}); err == nil {
		t.Fatal("the call ended by itself")
	}
	life := <-running
	if _, err := session.CallTool(t.Context(), &sdk.CallToolParams{Name: "status"}); err != nil || life.Err() != nil {
		t.Fatalf("status: %v; the review: %v", err, life.Err())
	}
	session.Close()
	<-life.Done()
}

// Whatever a tool is given, its command gets no file to open: a file's text goes in on stdin.
func TestNoArgumentNamesAFile(t *testing.T) {
	var got mcp.Invocation
	session := connect(t, "any", nil, func(_ context.Context, c mcp.Invocation) int {
		got = c
		return 0
	})
	_, err := session.CallTool(t.Context(), &sdk.CallToolParams{Name: "start", Arguments: json.RawMessage(`{"task": "plan.md"}`)})
	if err != nil {
		t.Fatal(err)
	}
	if stdin, _ := io.ReadAll(got.Stdin); string(stdin) != "plan.md" || !slices.Equal(got.Args, []string{"start", "--task=-"}) {
		t.Errorf("ran %q on %q", got.Args, stdin)
	}
	for name, value := range mcp.Allowed(cli.Model()) {
		takesText := value.Flag != nil && strings.Contains(value.Flag.PlaceHolder, "FILE")
		if takesText && !strings.Contains(value.Help, "stdin") {
			t.Errorf("%s takes a file that cannot be stdin", name)
		}
		if value.Tag.Type != "" || value.Flag != nil && slices.Contains([]string{"DIR", "COMMAND"}, value.Flag.PlaceHolder) {
			t.Errorf("%s takes a path or a command", name)
		}
	}
}

func TestAFlagOffTheListIsRefused(t *testing.T) {
	session := connect(t, "any", nil, func(_ context.Context, c mcp.Invocation) int {
		t.Errorf("ran %q", c.Args)
		return 0
	})
	for _, arguments := range []string{`{"policyFrom": "HEAD"}`, `{"focus": ["a"]}`, `{"deep": "yes"}`} {
		res, err := session.CallTool(t.Context(), &sdk.CallToolParams{Name: "review", Arguments: json.RawMessage(arguments)})
		if err == nil && !res.IsError {
			t.Errorf("%s was taken", arguments)
		}
	}
}
