package panel

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"gainsay/internal/code/secret"
	"gainsay/internal/text"
)

// reading is what could be made of one reply.
type reading struct {
	// final is the answer, unless err says why there is none.
	final json.RawMessage
	needs []string
	err   error
	// drafts are the other answers in the reply: earlier ones, and what is whole of a broken one.
	drafts []json.RawMessage
	// shown is the last answer or draft on one line, as it is quoted back to the model.
	shown string
}

var (
	errNoJSON  = errors.New("it holds no JSON object with a receipt")
	errCutOff  = errors.New("its JSON is cut off or malformed")
	errReceipt = errors.New("its receipt is wrong, so the prompt may not have arrived whole")
)

// maxStarts bounds the search for JSON in a long preamble.
const maxStarts = 2000

// read finds the answer in a reply, where it may sit in a code fence, after
// prose or after the model's thoughts. If there are several, the last counts,
// so a finished draft never stands in for an answer that was cut off.
func read(reply, receipt string, schema Schema) reading {
	r := reading{err: errNoJSON}
	keys := schema.keys()
	starts := 0
	for rest := reply; ; {
		i := strings.IndexAny(rest, "{<")
		if i < 0 {
			return r
		}
		rest = rest[i:]
		if rest[0] == '<' {
			var wasThinking bool
			rest, wasThinking = skipThoughts(rest)
			if wasThinking {
				r = reading{err: errNoJSON}
			}
			continue
		}
		starts++
		if starts > maxStarts {
			r.reject(errors.New("it holds too much besides the JSON"))
			return r
		}
		rest = rest[r.take(rest, receipt, keys):]
	}
}

// skipThoughts passes over the "<" at the start of s, and over the thoughts that it opens.
// Some servers leave the opening tag out. wasThinking then says that all before s were thoughts.
func skipThoughts(s string) (rest string, wasThinking bool) {
	for _, tag := range []string{"think", "thinking", "thought", "reasoning"} {
		if thoughts, ok := strings.CutPrefix(s, "<"+tag+">"); ok {
			_, rest, _ = strings.Cut(thoughts, "</"+tag+">")
			return rest, false
		}
		if rest, ok := strings.CutPrefix(s, "</"+tag+">"); ok {
			return rest, true
		}
	}
	return s[1:], false
}

// take reads what begins with the brace at the start of s, and returns how many bytes it has dealt with.
func (r *reading) take(s, receipt string, keys []string) int {
	var object json.RawMessage
	if err := json.NewDecoder(strings.NewReader(s)).Decode(&object); err != nil {
		runsToTheEnd := errors.Is(err, io.ErrUnexpectedEOF) && strings.Contains(s, `":`)
		if !runsToTheEnd && !beginsAnswer(s, keys) {
			return 1
		}
		r.reject(errCutOff)
		whole, length := wholeEntries(s)
		r.addDraft(whole)
		return max(length, 1)
	}
	var envelope struct {
		Receipt *Loose    `json:"receipt"`
		Needs   LooseList `json:"needs"`
	}
	_ = json.Unmarshal(object, &envelope) // both fields take any value
	switch {
	case envelope.Receipt == nil:
		if beginsAnswer(s, keys) {
			r.addDraft(object)
		}
	case !strings.EqualFold(strings.Join(strings.Fields(string(*envelope.Receipt)), ""), receipt):
		r.reject(errReceipt)
		r.addDraft(object)
	default:
		r.reject(nil)
		r.final = object
		r.needs = envelope.Needs
		r.shown = strings.Replace(oneLine(object), receipt, "…", 1)
	}
	return len(object)
}

// reject makes a draft of the answer so far.
func (r *reading) reject(why error) {
	r.addDraft(r.final)
	r.final = nil
	r.needs = nil
	r.err = why
}

func (r *reading) addDraft(draft json.RawMessage) {
	if draft != nil {
		r.drafts = append(r.drafts, draft)
		r.shown = oneLine(draft)
	}
}

func oneLine(object json.RawMessage) string {
	var b bytes.Buffer
	_ = json.Compact(&b, object) // it has been decoded
	return secret.Mask(b.String())
}

// beginsAnswer reports whether the object at the start of s opens with one of the
// answer's own keys, or ends part of the way into one. Any other brace is prose.
func beginsAnswer(s string, keys []string) bool {
	inside := strings.TrimSpace(s[1:])
	quoted, isKey := strings.CutPrefix(inside, `"`)
	key, _, closed := strings.Cut(quoted, `"`)
	if !closed {
		return inside == "" || isKey && slices.ContainsFunc(keys, func(k string) bool { return strings.HasPrefix(k, key) })
	}
	return isKey && slices.Contains(keys, key)
}

// wholeEntries cuts a broken object off after the last whole entry of one of its
// lists, and closes it there. It also returns how much of s that is.
func wholeEntries(s string) (object json.RawMessage, length int) {
	decoder := json.NewDecoder(strings.NewReader(s))
	var open []byte
	for token, err := decoder.Token(); err == nil; token, err = decoder.Token() {
		switch bracket, _ := token.(json.Delim); bracket {
		case '{', '[':
			open = append(open, byte(bracket))
		case '}', ']':
			open = open[:len(open)-1]
			if string(open) == "{[" {
				length = int(decoder.InputOffset())
			}
		}
	}
	if length == 0 {
		return nil, 0
	}
	return json.RawMessage(s[:length] + "]}"), length
}

// describe words a failure to decode an answer.
func describe(err error) error {
	if err == nil {
		return nil
	}
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("%q has the wrong type", wrong.Field)
	}
	return errors.New(text.Clip(text.Line(secret.Mask(err.Error())), 120))
}
