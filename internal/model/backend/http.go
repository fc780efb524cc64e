package backend

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"gainsay/internal/config"
)

const connectTimeout = 5 * time.Second

// client sends code to the address that the user wrote and to no other. It follows
// no redirect, and uses a proxy only for HTTPS, which the proxy cannot read.
var client = &http.Client{
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	Transport: &http.Transport{
		DialContext:         (&net.Dialer{Timeout: connectTimeout}).DialContext,
		TLSHandshakeTimeout: 2 * connectTimeout,
		ForceAttemptHTTP2:   true,
		Proxy: func(r *http.Request) (*url.URL, error) {
			if r.URL.Scheme != "https" {
				return nil, nil
			}
			return http.ProxyFromEnvironment(r)
		},
	},
}

// server is a model on a model server.
type server struct {
	set    config.Backend
	base   *url.URL
	header http.Header
	// timeout is the limit on a whole request. The limits on silence are shares of it.
	timeout time.Duration
	pacer   *pacer

	model string
	// window is the model's context in tokens, or 0 if the server does not say.
	window int
}

// locate takes the server's address, and reads the key and the headers from the environment.
func (s *server) locate(base *url.URL) error {
	s.base, s.timeout, s.pacer = base, time.Duration(s.set.Timeout), newPacer()
	s.header = http.Header{"Content-Type": {"application/json"}, "User-Agent": {"gainsay"}}
	for _, name := range secretNames(s.set) {
		switch {
		case secret(name) != "":
		case name == strings.ToUpper(name):
			return &Error{Cause: SignedOut, Detail: "no key", Cure: "set " + name}
		default: // a key that was written in place of its variable's name must not be shown
			return &Error{Cause: SignedOut, Detail: "no key", Cure: "apiKeyEnv and headersEnv must name set variables"}
		}
	}
	if s.set.APIKeyEnv != "" {
		s.header.Set("Authorization", "Bearer "+secret(s.set.APIKeyEnv))
	}
	for header, name := range s.set.HeadersEnv {
		s.header.Set(header, secret(name))
	}
	return nil
}

func secret(name string) string { return strings.TrimSpace(os.Getenv(name)) }

// chatMessage is a message as both Ollama and OpenAI write it.
type chatMessage struct {
	Role    string `json:"role"`
	Content string `json:"content"`
	reasoning
}

// reasoning is a model's thinking, under each name that servers give it.
// It goes back in a later turn under the name that it came with.
type reasoning struct {
	ReasoningContent string `json:"reasoning_content,omitempty"`
	Reasoning        string `json:"reasoning,omitempty"`
	Thinking         string `json:"thinking,omitempty"`
}

// messages returns the conversation with the request's turn at its end. It shows
// the model the schema too, since a server may only enforce it, or ignore it.
func messages(req Request) []chatMessage {
	earlier := req.Thread.messages
	if earlier == nil {
		earlier = []chatMessage{{Role: "system", Content: withSchema(req)}}
	}
	return append(earlier, chatMessage{Role: "user", Content: req.Prompt})
}

// estimate returns a high guess at the tokens in a conversation.
func estimate(conversation []chatMessage) int {
	size := 0
	for _, m := range conversation {
		size += len(m.Content) + len(m.ReasoningContent) + len(m.Reasoning) + len(m.Thinking)
	}
	return size / bytesPerToken
}

// send posts body, or makes a GET if it is nil, and returns the body of a successful response.
func (s *server) send(ctx context.Context, path string, body any) (io.ReadCloser, error) {
	method, payload := http.MethodGet, ""
	if body != nil {
		method, payload = http.MethodPost, encode(body)
	}
	req, err := http.NewRequestWithContext(ctx, method, s.base.JoinPath(path).String(), strings.NewReader(payload))
	if err != nil {
		return nil, err
	}
	req.Header = s.header.Clone()
	resp, err := client.Do(req)
	if err != nil {
		// The outer error repeats the whole address, which may hold a key.
		detail := s.base.Host + ": " + cmp.Or(errors.Unwrap(err), err).Error()
		return nil, &Error{Cause: Unreachable, Detail: detail, passing: dropped(err)}
	}
	if resp.StatusCode != http.StatusOK {
		defer resp.Body.Close()
		return nil, refusal(resp)
	}
	return resp.Body, nil
}

// dropped reports whether a connection was made and then lost.
func dropped(err error) bool {
	const windowsAborted, windowsReset = syscall.Errno(10053), syscall.Errno(10054)
	losses := []error{io.EOF, io.ErrUnexpectedEOF, syscall.ECONNRESET, syscall.EPIPE, windowsAborted, windowsReset}
	return slices.ContainsFunc(losses, func(loss error) bool { return errors.Is(err, loss) })
}

// call is send for a response that is one JSON value.
func (s *server) call(ctx context.Context, path string, body, into any) error {
	response, err := s.send(ctx, path, body)
	if err != nil {
		return err
	}
	defer response.Close()
	if data, _ := io.ReadAll(io.LimitReader(response, maxOutput)); !decode(data, into) {
		return notJSON()
	}
	return nil
}

func notJSON() error {
	return &Error{Cause: BadAnswer, Detail: "the response is not JSON", Cure: "check the server's address"}
}

// serverError is the error field of a response: a string, or an object with a message and often a status.
type serverError struct {
	Message string
	Code    int
}

func (e *serverError) UnmarshalJSON(data []byte) error {
	type plain serverError
	if none := string(data); none == "{}" || none == "false" {
		return nil
	}
	if json.Unmarshal(data, &e.Message) != nil && decode(data, (*plain)(e)) {
		e.Message = cmp.Or(e.Message, string(data))
	}
	return nil
}

// err returns the failure that arrived inside a successful response, or nil.
func (e serverError) err() error {
	if e.Message == "" {
		return nil
	}
	return serverFailure(e.Code, e.Message)
}

// serverFailure is failure for a server. It also says whether the failure may pass.
func serverFailure(status int, message string) *Error {
	e := failure(status, message)
	outOfCredit := status == http.StatusPaymentRequired || containsAny(message, "insufficient_quota", "credit balance")
	e.passing = e.Cause == Unreachable || e.Cause == UsageLimit && !outOfCredit
	return e.curing(Unreachable, "the fault is the server's: look at its log, or try again later")
}

func refusal(resp *http.Response) *Error {
	if target, err := resp.Location(); err == nil && resp.StatusCode/100 == 3 {
		return &Error{Cause: Misconfigured, Detail: "it redirects to " + target.Scheme + "://" + target.Host + target.Path,
			Cure: "code is not sent after a redirect: write the final address in the config"}
	}
	body, _ := io.ReadAll(io.LimitReader(resp.Body, 64<<10))
	var parsed struct{ Error serverError }
	decode(body, &parsed)
	e := serverFailure(resp.StatusCode, string(body))
	e.Detail = "HTTP " + strconv.Itoa(resp.StatusCode) + " " + cmp.Or(parsed.Error.Message, string(body))
	e.wait = retryAfter(resp.Header)
	if e.wait > 0 {
		return e.curing(UsageLimit, waitUntil(time.Now().Add(e.wait)))
	}
	return e
}

// retryAfter returns the wait that a response asks for, or 0.
func retryAfter(header http.Header) time.Duration {
	if when, err := http.ParseTime(header.Get("Retry-After")); err == nil {
		return max(0, time.Until(when))
	}
	wait, _ := time.ParseDuration(header.Get("Retry-After") + "s")
	return max(0, wait)
}
