package backend

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"strings"
	"time"

	"gainsay/internal/proc"
)

// draft is an answer that is arriving from a server.
type draft struct {
	Reply
	progress func(string)
	// content and the kinds of reasoning grow with each piece.
	content, reasoningContent, reasoning, thinking strings.Builder
	// ended is set once the server has said that there is no more, and finish is its reason.
	ended           bool
	finish, refusal string
}

// add appends a piece of the answer, and keeps reasoning apart from it.
func (d *draft) add(content string, thought reasoning) {
	switch {
	case content != "" && d.content.Len() == 0:
		d.progress("answering")
	case thought != reasoning{} && !d.begun():
		d.progress("thinking")
	}
	d.content.WriteString(content)
	d.reasoningContent.WriteString(thought.ReasoningContent)
	d.reasoning.WriteString(thought.Reasoning)
	d.thinking.WriteString(thought.Thinking)
}

func (d *draft) begun() bool {
	return d.content.Len()+d.reasoningContent.Len()+d.reasoning.Len()+d.thinking.Len() > 0
}

// outOfTokens reports whether the model was stopped by a limit on tokens.
func (d *draft) outOfTokens() bool { return containsAny(d.finish, "length", "max_tokens") }

// accept returns the reply if it is whole, and then adds it to the conversation that was sent.
func (d *draft) accept(thread *Thread, sent []chatMessage) (Reply, error) {
	switch {
	case d.outOfTokens():
		return Reply{}, &Error{Cause: BadAnswer, Detail: "the model ran out of room before it finished",
			Cure: "raise maxOutputTokens or lower maxPromptBytes for this reviewer, or use a model with a larger window"}
	case d.refusal != "" || d.finish == "content_filter":
		return Reply{}, &Error{Cause: BadAnswer, Detail: "it refused: " + cmp.Or(d.refusal, "content filter")}
	case !d.ended || containsAny(d.finish, "error", "abort"):
		return Reply{}, &Error{Cause: BadAnswer, Detail: "it was cut off"}
	}
	d.Text = d.content.String()
	thought := reasoning{d.reasoningContent.String(), d.reasoning.String(), d.thinking.String()}
	thread.messages = append(sent, chatMessage{"assistant", d.Text, thought})
	return d.Reply, nil
}

// chunkReader adds one JSON value of a response to the draft.
type chunkReader func(d *draft, chunk []byte) error

// generate posts a request for an answer, and repeats it after a failure that may pass.
func (s *server) generate(ctx context.Context, req Request, path string, body any, read chunkReader) (*draft, error) {
	var d *draft
	err := s.pacer.persist(ctx, req.Progress, func() error {
		req.Progress("reading")
		d = &draft{progress: req.Progress}
		return s.receive(ctx, path, body, d, read)
	})
	return d, err
}

// receive makes one request, and gives up on a server that falls silent.
func (s *server) receive(ctx context.Context, path string, body any, d *draft, read chunkReader) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	watch := time.AfterFunc(s.patience(d), func() { stop(&Error{Cause: TimedOut, Detail: "the server fell silent"}) })
	defer watch.Stop()
	response, err := s.send(ctx, path, body)
	if err != nil {
		return cmp.Or(context.Cause(ctx), err)
	}
	defer response.Close()
	limited := &io.LimitedReader{R: response, N: maxOutput}
	heard := readerFunc(func(p []byte) (int, error) {
		watch.Reset(s.patience(d))
		return limited.Read(p)
	})
	err = readChunks(bufio.NewReader(heard), func(chunk []byte) error { return read(d, chunk) })
	named := failureIn(err).Cause != "" && !errors.Is(err, context.Cause(ctx))
	switch {
	case d.finish != "" && !named:
		return nil // the answer has ended, so it does not matter how the connection does
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case limited.N == 0:
		return proc.ErrTooMuchOutput
	case errors.Is(err, errDone):
		d.ended = true
		return nil
	case err == nil || named:
		return err
	}
	return &Error{Cause: BadAnswer, Detail: "it was cut off: " + err.Error()}
}

// patience is how long the server may send nothing. Before its first word a
// model reads and may think unseen, and only the request's own deadline ends that.
func (s *server) patience(d *draft) time.Duration {
	if d.begun() {
		return s.timeout / 5
	}
	return 2 * s.timeout
}

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }

// errDone marks the event that ends a stream.
var errDone = errors.New("done")

// readChunks passes on each JSON value of a response, which is either plain
// values or server-sent events. Gateways label these wrongly, so the first character decides.
func readChunks(body *bufio.Reader, each func([]byte) error) error {
	first, _, err := body.ReadRune()
	for err == nil && strings.ContainsRune("\ufeff \t\r\n", first) {
		first, _, err = body.ReadRune()
	}
	_ = body.UnreadRune()
	switch first {
	case '<':
		return notJSON()
	case '{':
		return readValues(json.NewDecoder(body), each)
	}
	return readEvents(body, each)
}

func readValues(values *json.Decoder, each func([]byte) error) error {
	for values.More() {
		var value json.RawMessage
		if err := values.Decode(&value); err != nil {
			return err
		}
		if err := each(value); err != nil {
			return err
		}
	}
	return nil
}

// readEvents joins data lines until they are one JSON value. A value that never becomes whole is a lost part of the answer.
func readEvents(body io.Reader, each func([]byte) error) error {
	lines := bufio.NewScanner(body)
	lines.Buffer(nil, maxOutput+1)
	var value []byte
	for lines.Scan() {
		data, isData := bytes.CutPrefix(lines.Bytes(), []byte("data:"))
		data = bytes.TrimSpace(data)
		isPing := len(value) == 0 && !bytes.ContainsAny(data, "{}[]")
		if isData && !isPing {
			value = append(value, data...)
		}
		switch {
		case len(value) == 0:
		case string(value) == "[DONE]":
			return errDone
		case isData && json.Valid(value):
			if err := each(value); err != nil {
				return err
			}
			value = value[:0]
		case len(lines.Bytes()) == 0:
			return io.ErrUnexpectedEOF
		}
	}
	return lines.Err()
}
