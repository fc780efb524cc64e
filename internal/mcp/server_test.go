package mcp

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"gainsay/internal/caller"
)

func connect(t *testing.T, client string, opts *sdk.ClientOptions, run func(context.Context, Invocation) int) *sdk.ClientSession {
	t.Helper()
	requests, send := io.Pipe()
	replies, answer := io.Pipe()
	served := make(chan error, 1)
	go func() {
		defer answer.Close()
		served <- (&Server{Run: run, Beat: time.Millisecond}).Serve(context.Background(), requests, answer)
	}()
	session, err := sdk.NewClient(&sdk.Implementation{Name: client}, opts).Connect(t.Context(), &sdk.IOTransport{Reader: replies, Writer: send}, nil)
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
	if got := strings.Join(names(), " "); got != "assess_decide assess_step assess_task commit docs finalize fix pr resolve resume review start status" {
		t.Errorf("the tools are %s", got)
	}
	t.Setenv(caller.ReviewerEnv, "1")
	if got := names(); len(got) > 0 {
		t.Errorf("a reviewer gets %q", got)
	}
}

func TestCallerAndResult(t *testing.T) {
	var got Invocation
	session := connect(t, "codex-mcp-client", nil, func(_ context.Context, c Invocation) int {
		got = c
		fmt.Fprintln(c.Stderr, "notice")
		fmt.Fprint(c.Stdout, "findings")
		return 1
	})
	res, err := session.CallTool(t.Context(), &sdk.CallToolParams{Meta: sdk.Meta{"sessionId": "s1"}, Name: "review",
		Arguments: review{Focus: "--all", Base: "--json", With: []string{"a", "b"}}})
	if err != nil || res.IsError || res.Content[0].(*sdk.TextContent).Text != "notice\nfindings" {
		t.Errorf("got %+v, %v", res, err)
	}
	if !slices.Equal(got.Args, []string{"review", "--base=--json", "--with=a", "--with=b", "--", "--all"}) {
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
	session := connect(t, "any", &sdk.ClientOptions{ProgressNotificationHandler: func(_ context.Context, r *sdk.ProgressNotificationClientRequest) {
		if r.Params.Message == "thinking" {
			giveUp()
		}
	}}, func(ctx context.Context, c Invocation) int {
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
