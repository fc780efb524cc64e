// Package backend talks to the models. Each one gets a prompt and no tools,
// away from the repository, and returns text. What the text means is for the
// caller to decide.
package backend

import (
	"context"
	"time"
)

// Request is one question for a model.
type Request struct {
	// Task is "review", "verify" or "assess".
	Task string
	// System holds the instructions, which are the same from call to call. A
	// backend with no place for them puts them before Prompt.
	System string
	// Prompt is the material. Its last line must stay the last line sent.
	Prompt string
	// Thread, if set, is the conversation that this request belongs to.
	Thread *Thread
	// FollowUp is the new turn alone, in every request of a Thread but the first. A backend
	// that can carry the conversation on sends it in place of Prompt, which repeats all turns.
	FollowUp string
	// Schema is the JSON Schema of the answer, in the subset that every vendor takes.
	Schema []byte
	// Deep asks for the deepEffort setting.
	Deep bool
	// Progress, if set, is told in a few words what the model is doing.
	Progress func(note string)
}

// Reply is a model's whole answer.
type Reply struct {
	Text string
	// Model is the one that answered, if that is known.
	Model                     string
	InputTokens, OutputTokens int
	// CachedTokens is the part of InputTokens that the provider read from its cache, if it says.
	CachedTokens int
	// Continued reports that FollowUp was sent as the next turn of the conversation, and Prompt was not.
	Continued bool
}

// Info describes a backend that is ready for use.
type Info struct {
	// Model and Effort are what a request would use, if that is known.
	Model, Effort string
	// MaxPromptBytes bounds System and Prompt together: the smaller of the
	// maxPromptBytes setting and what fits the model's window beside an answer.
	MaxPromptBytes int
	// Parallel is how many requests may run at once.
	Parallel int
}

// Backend is one reviewer. Its methods are safe for concurrent use, and their
// errors are of type *Error unless the context ended.
type Backend interface {
	Name() string
	// Vendor is "openai", "anthropic" or "google" for their CLIs, and otherwise empty.
	Vendor() string
	// Ready checks, without calling a model, that the backend can be used.
	// Only the first call does any work.
	Ready(ctx context.Context) (Info, error)
	// Ask makes one request, within the backend's timeout.
	Ask(ctx context.Context, req Request) (Reply, error)
}

// Cause is a kind of failure.
type Cause string

// The causes.
const (
	NotInstalled  Cause = "not installed"
	SignedOut     Cause = "signed out"
	UsageLimit    Cause = "usage limit"
	TooLong       Cause = "prompt too long"
	TimedOut      Cause = "timed out"
	Unreachable   Cause = "unreachable"
	Misconfigured Cause = "misconfigured"
	// BadAnswer is an empty, cut-off or endless answer.
	BadAnswer Cause = "no usable answer"
	Crashed   Cause = "failed"
	// OutOfMemory is a server that cannot hold the model with this prompt.
	OutOfMemory Cause = "out of memory"
	// TooOld is a CLI that lacks what gainsay needs to isolate it.
	TooOld Cause = "too old"
	// Sandboxed is a reviewer that cannot work inside the sandbox of the agent that called gainsay.
	Sandboxed Cause = "blocked by a sandbox"
)

// Error is a backend's failure, with its cause and its cure.
type Error struct {
	Backend string
	Cause   Cause
	// Detail is untrusted text from the backend.
	Detail string
	// Cure is the next step for the user.
	Cure string

	// status is the HTTP status, if there was one.
	status int
	// passing is set if a server may take the same request later, and wait is how much later, if it says.
	passing bool
	wait    time.Duration
}

func (e *Error) Error() string {
	msg := e.Backend + ": " + string(e.Cause)
	if e.Detail != "" {
		msg += " (" + e.Detail + ")"
	}
	if e.Cure != "" {
		msg += "; " + e.Cure
	}
	return msg
}

// Retry reports whether the same request might succeed if it were made again at once.
func (e *Error) Retry() bool { return e.Cause == BadAnswer || e.Cause == Crashed }
