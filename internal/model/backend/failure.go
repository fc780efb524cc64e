package backend

import (
	"cmp"
	"errors"
	"maps"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"gainsay/internal/config"
)

// signs are the words by which servers and CLIs name a cause, most specific first.
var signs = []struct {
	cause Cause
	words []string
}{
	{TooLong, []string{"context_length_exceeded", "ran out of room", "input_too_large", "prompt is too long", "prompt_too_long",
		"context length", "context window", "context size", "input token count", "request too large",
		"prompt as too long"}},
	{OutOfMemory, []string{"out of memory", "failed to allocate", "unable to allocate", "more system memory", "bad_alloc",
		"compute error", "kv cache"}},
	{UsageLimit, []string{"usage limit", "usage_limit", "rate limit", "rate_limit", "quota", "resource_exhausted",
		"too many requests", "credit balance"}},
	{SignedOut, []string{"unauthorized", "unauthenticated", "no_credential", "not logged in", "not signed in", "sign in again",
		"log in again", "api key not valid", "invalid api key", "incorrect api key", "authentication", "auth method"}},
	{Unreachable, []string{"connection_failed", "connection refused", "connection failed", "fetch failed",
		"error sending request", "stream disconnected", "high demand", "overloaded"}},
	{BadAnswer, []string{"no response was returned"}},
	{Misconfigured, []string{"model_not_found", "model is not supported", "does not exist", "missing environment variable"}},
}

// failure names the cause of a failed request from its HTTP status, which is 0 if unknown, and its message.
func failure(status int, message string) *Error {
	e := &Error{Cause: Crashed, Detail: message}
	lower := strings.ToLower(message)
	if m := regexp.MustCompile(`\bstatus:? ([45]\d\d)\b`).FindStringSubmatch(lower); m != nil && status == 0 {
		status, _ = strconv.Atoi(m[1])
	}
	e.status = status
	if status == http.StatusUnauthorized {
		e.Cause = SignedOut
		return e
	}
	for _, sign := range signs {
		// A server that throttles by tokens may mention the context, though the prompt fits it.
		misleading := sign.cause == TooLong && status == http.StatusTooManyRequests && !strings.Contains(lower, "too large")
		if containsAny(lower, sign.words...) && !misleading {
			e.Cause = sign.cause
			return e
		}
	}
	switch {
	case status == http.StatusForbidden:
		e.Cause = SignedOut
	case status == http.StatusTooManyRequests, status == http.StatusPaymentRequired:
		e.Cause = UsageLimit
	case status == http.StatusRequestEntityTooLarge:
		e.Cause = TooLong
	case status >= 500, status == http.StatusRequestTimeout:
		e.Cause = Unreachable
	case status >= 300:
		e.Cause = Misconfigured
	}
	return e
}

// failureIn returns the backend's failure in err, or else one with no cause.
func failureIn(err error) *Error {
	e, _ := errors.AsType[*Error](err)
	return cmp.Or(e, &Error{})
}

func failedBy(err error, causes ...Cause) bool { return slices.Contains(causes, failureIn(err).Cause) }

// unanswered reports whether no server was reached at all.
func (e *Error) unanswered() bool { return e.Cause == Unreachable && e.status == 0 }

// containsAny reports whether s holds one of the lower-case words, in any case.
func containsAny(s string, words ...string) bool {
	s = strings.ToLower(s)
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(s, word) })
}

// waitUntil is the cure for a usage limit that ends at a known time.
func waitUntil(reset time.Time) string {
	return "wait until " + reset.Local().Format("Mon 2 Jan 15:04 MST") + ", or choose another reviewer with --with"
}

// curing sets the cure for one cause.
func (e *Error) curing(cause Cause, cure string) *Error {
	if e.Cause == cause {
		e.Cure = cure
	}
	return e
}

const keyInText = `\b(?:sk-|AIza|eyJ|ya29\.)[\w.*-]{8,}|(?i:bearer) [\w.~+/=-]{16,}|` +
	`\b[^\s/:@]+:[^\s/@]+@|[?&][\w-]*(?i:key|token)=[^\s&"']+`

// secretNames lists the variables whose values a reviewer's settings send to its server.
func secretNames(set config.Backend) []string {
	names := slices.Sorted(maps.Values(set.HeadersEnv))
	if set.APIKeyEnv != "" {
		names = append(names, set.APIKeyEnv)
	}
	return names
}

// hideKeys removes credentials from a message: servers echo the key that they refuse.
func hideKeys(message string, set config.Backend) string {
	const mask, shortest = "[hidden]", 8
	for _, name := range secretNames(set) {
		if key := secret(name); key != "" {
			message = strings.ReplaceAll(message, key, mask)
		}
	}
	for _, pair := range os.Environ() {
		name, value, _ := strings.Cut(pair, "=")
		value = strings.TrimSpace(value)
		if len(value) >= shortest && containsAny(name, "key", "token", "secret", "password") {
			message = strings.ReplaceAll(message, value, mask)
		}
	}
	return regexp.MustCompile(keyInText).ReplaceAllString(message, mask)
}
