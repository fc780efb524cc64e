// Package mock is a scripted model server on loopback. One server speaks the
// APIs behind Codex, Claude Code and Gemini CLI, and OpenAI's chat completions,
// so that a test can drive a real CLI as a reviewer or as a builder.
package mock

import (
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
)

// The tokens that every answer claims to have used.
const (
	InputTokens  = 120
	OutputTokens = 34
	// CachedTokens is the part of InputTokens that came from the cache.
	CachedTokens = 56
)

// API is one of the protocols that a Server speaks.
type API string

// The protocols.
const (
	Responses API = "responses" // Codex
	Messages  API = "messages"  // Claude Code
	Generate  API = "generate"  // Gemini CLI
	Chat      API = "chat"      // OpenAI-compatible servers
)

// Failure is a refusal, sent in each vendor's own form.
type Failure int

// The failures.
const (
	BadKey Failure = iota + 1
	UsageLimit
	TooLong
	ServerError
	// NotOnPlan is Google's refusal of a model that a free key may not use.
	NotOnPlan
)

// Turn is the model's answer to one request. The zero Turn is an empty answer.
type Turn struct {
	// Text is a final answer. JSON goes through Claude Code's StructuredOutput tool where that is offered.
	Text string
	// Thought is reasoning that comes before the answer, in the form that each vendor asks to be sent back.
	Thought string
	// Shell is a command line for the CLI's own shell tool, whether or not that is offered.
	Shell string
	// Tool calls the tool of this name with Input: a JSON object, or a script for Codex's exec.
	Tool, Input string
	Fail        Failure
	// Hang holds the request open until the client goes away.
	Hang bool
}

// Request is one call to the model.
type Request struct {
	// N counts the server's model requests from 0.
	N             int
	API           API
	Model, Effort string
	Stream        bool
	Header        http.Header
	Body          []byte
	// Text holds every string of the body, a line apart, with lists in their order.
	Text string
	// Tools names the tools on offer.
	Tools []string
}

// Script decides each answer. Calls may overlap.
type Script func(Request) Turn

// Sequence plays the turns in order, and then repeats the last.
func Sequence(turns ...Turn) Script {
	return func(r Request) Turn { return turns[min(r.N, len(turns)-1)] }
}

// Server is a running mock.
type Server struct {
	// URL has no path. Codex and chat clients add /v1 to it.
	URL string

	script   Script
	done     chan struct{}
	mu       sync.Mutex
	requests []Request
}

// New starts a server that stops when the test ends.
func New(t testing.TB, script Script) *Server {
	s := &Server{script: script, done: make(chan struct{})}
	server := httptest.NewServer(http.HandlerFunc(s.serve))
	t.Cleanup(func() {
		close(s.done)
		server.Close()
	})
	s.URL = server.URL
	return s
}

// Requests returns the model requests so far.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	var api API
	var answer func(http.ResponseWriter, Request, Turn)
	switch path := r.URL.Path; {
	case r.Header.Get("Upgrade") != "":
		w.WriteHeader(http.StatusUpgradeRequired) // Codex then drops WebSockets at once
		return
	case r.Method != http.MethodPost:
	case strings.HasSuffix(path, "/responses"):
		api, answer = Responses, answerResponses
	case strings.HasSuffix(path, "/messages"):
		api, answer = Messages, answerMessages
	case strings.HasSuffix(path, ":streamGenerateContent"):
		api, answer = Generate, answerGenerate
	case strings.HasSuffix(path, ":generateContent"):
		api, answer = Generate, answerGenerateWhole
	case strings.HasSuffix(path, "/chat/completions"):
		api, answer = Chat, answerChat
	}
	if answer == nil {
		http.NotFound(w, r)
		return
	}
	req, err := read(api, r)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	if awaitsLastWord(req) {
		sayLastWord(w, req)
		return
	}
	s.mu.Lock()
	req.N = len(s.requests)
	s.requests = append(s.requests, req)
	s.mu.Unlock()

	switch turn := s.script(req); {
	case turn.Hang:
		select {
		case <-r.Context().Done():
		case <-s.done:
		}
	case turn.Fail != 0:
		refuse(w, req, turn.Fail)
	default:
		answer(w, req, turn)
	}
}

// tool is a tool, or a group of them, in any vendor's form.
type tool struct {
	Name, Type           string
	Function             struct{ Name string }
	Tools                []tool
	FunctionDeclarations []tool
}

func toolNames(tools []tool) []string {
	var names []string
	for _, t := range tools {
		switch inner := slices.Concat(t.Tools, t.FunctionDeclarations); {
		case len(inner) > 0:
			names = append(names, toolNames(inner)...)
		case t.Name != "":
			names = append(names, t.Name)
		case t.Function.Name != "":
			names = append(names, t.Function.Name)
		case t.Type != "":
			names = append(names, t.Type)
		}
	}
	return names
}

func read(api API, r *http.Request) (Request, error) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return Request{}, err
	}
	var whole any
	if err := json.Unmarshal(body, &whole); err != nil {
		return Request{}, err
	}
	var known struct {
		Model           string
		Stream          bool
		Tools           []tool
		Input           []struct{ Tools []tool }
		Reasoning       struct{ Effort string }
		OutputConfig    struct{ Effort string } `json:"output_config"`
		ReasoningEffort string                  `json:"reasoning_effort"`
	}
	if err := json.Unmarshal(body, &known); err != nil {
		return Request{}, err
	}
	req := Request{
		API: api, Model: known.Model, Stream: known.Stream, Header: r.Header, Body: body, Tools: toolNames(known.Tools),
		Effort: known.Reasoning.Effort + known.OutputConfig.Effort + known.ReasoningEffort,
		Text:   strings.Join(Strings(whole), "\n"),
	}
	for _, item := range known.Input {
		req.Tools = append(req.Tools, toolNames(item.Tools)...)
	}
	if api == Generate {
		_, call, _ := strings.Cut(r.URL.Path, "/models/")
		req.Model, _, _ = strings.Cut(call, ":")
	}
	return req, nil
}

// Strings lists the strings in a decoded JSON value, with lists in their order.
func Strings(value any) []string {
	var all []string
	switch v := value.(type) {
	case string:
		return []string{v}
	case []any:
		for _, item := range v {
			all = append(all, Strings(item)...)
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(v)) {
			all = append(all, Strings(v[key])...)
		}
	}
	return all
}
