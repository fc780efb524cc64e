package backend

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"sync"
	"time"

	"gainsay/internal/proc"
)

const connectTimeout = 5 * time.Second

// client sends code to the address that the user wrote and to no other. It follows
// no redirect, and uses a proxy only for HTTPS, which the proxy cannot read.
var client = sync.OnceValue(func() *http.Client {
	return &http.Client{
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
})

// server is a model server's base address, and its key if it needs one.
type server struct {
	base *url.URL
	key  string
}

// chatMessage is a message as both Ollama and OpenAI write it.
type chatMessage struct {
	Role    string `json:"role"`
	Content string `json:"content"`
}

// messages shows the model the schema too, since a server may only enforce it, or ignore it.
func messages(req Request) []chatMessage {
	return []chatMessage{{"system", withSchema(req)}, {"user", req.Prompt}}
}

// send posts body, or makes a GET if it is nil, and copies a successful response to out.
// The status is 0 if there was no response.
func (s server) send(ctx context.Context, path string, body any, out io.Writer) (int, error) {
	method, payload := http.MethodGet, []byte(nil)
	if body != nil {
		var err error
		if payload, err = json.Marshal(body); err != nil {
			return 0, err
		}
		method = http.MethodPost
	}
	req, err := http.NewRequestWithContext(ctx, method, s.base.JoinPath(path).String(), bytes.NewReader(payload))
	if err != nil {
		return 0, err
	}
	req.Header.Set("Content-Type", "application/json")
	req.Header.Set("User-Agent", "gainsay")
	if s.key != "" {
		req.Header.Set("Authorization", "Bearer "+s.key)
	}
	resp, err := client().Do(req)
	if err != nil {
		// The outer error repeats the whole address, which may hold a key.
		return 0, &Error{Cause: Unreachable, Detail: s.base.Host + ": " + cmp.Or(errors.Unwrap(err), err).Error()}
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK {
		return resp.StatusCode, refusal(resp)
	}
	n, err := io.Copy(out, io.LimitReader(resp.Body, maxOutput))
	switch {
	case n == maxOutput:
		return resp.StatusCode, proc.ErrTooMuchOutput
	case err != nil:
		return resp.StatusCode, &Error{Cause: BadAnswer, Detail: "it was cut off: " + err.Error()}
	}
	return resp.StatusCode, nil
}

// call is send for a response that is one JSON value.
func (s server) call(ctx context.Context, path string, body, into any) (int, error) {
	var out bytes.Buffer
	status, err := s.send(ctx, path, body, &out)
	if err == nil && !decode(out.Bytes(), into) {
		err = &Error{Cause: BadAnswer, Detail: "the response is not JSON", Cure: "check the server's address"}
	}
	return status, err
}

// serverError is the error field of a response: a string, or an object with a message.
type serverError string

func (e *serverError) UnmarshalJSON(data []byte) error {
	var object struct{ Message string }
	if json.Unmarshal(data, (*string)(e)) != nil && decode(data, &object) {
		*e = serverError(cmp.Or(object.Message, string(data)))
	}
	return nil
}

func refusal(resp *http.Response) *Error {
	if target, err := resp.Location(); err == nil && resp.StatusCode/100 == 3 {
		return &Error{Cause: Misconfigured, Detail: "it redirects to " + target.Scheme + "://" + target.Host + target.Path,
			Cure: "code is not sent after a redirect: write the final address in the config"}
	}
	body, _ := io.ReadAll(io.LimitReader(resp.Body, 64<<10))
	var parsed struct{ Error serverError }
	decode(body, &parsed)
	e := failure(resp.StatusCode, string(body))
	e.Detail = "HTTP " + strconv.Itoa(resp.StatusCode) + " " + cmp.Or(string(parsed.Error), string(body))
	after := resp.Header.Get("Retry-After")
	if seconds, err := strconv.Atoi(after); err == nil {
		e = e.curing(UsageLimit, waitUntil(time.Now().Add(time.Duration(seconds)*time.Second)))
	} else if when, err := http.ParseTime(after); err == nil {
		e = e.curing(UsageLimit, waitUntil(when))
	}
	return e
}

// cutOff is the failure of a model that ran out of tokens before its answer ended.
func cutOff() error {
	return &Error{Cause: BadAnswer, Detail: "the model ran out of room before it finished",
		Cure: "lower maxPromptBytes for this reviewer, or use a model with a larger window"}
}
