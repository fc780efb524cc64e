package panel

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"gainsay/internal/code/secret"
	"gainsay/internal/text"
)

// envelope is what every answer has.
type envelope struct {
	Receipt *string  `json:"receipt"`
	Needs   []string `json:"needs"`
}

// maxStarts bounds the search for JSON in a long preamble.
const maxStarts = 2000

// extract returns the JSON object of a reply, which may sit in a code fence or
// after prose. If there are several, the last counts, so a finished draft
// never stands in for an answer that was cut off.
func extract(reply, receipt string) (raw json.RawMessage, needs []string, err error) {
	err = errors.New("it holds no JSON object with a receipt")
	for rest, starts := reply, 0; ; starts++ {
		i := strings.IndexByte(rest, '{')
		if i < 0 {
			return raw, needs, err
		}
		if starts == maxStarts {
			return nil, nil, errors.New("it holds too much besides the JSON")
		}
		var object json.RawMessage
		if json.NewDecoder(strings.NewReader(rest[i:])).Decode(&object) != nil {
			if rest = strings.TrimSpace(rest[i+1:]); rest == "" || rest[0] == '"' { // any other brace is prose
				raw, err = nil, errors.New("its JSON is cut off or malformed")
			}
			continue
		}
		rest = rest[i+len(object):]
		var e envelope
		switch decodeErr := json.Unmarshal(object, &e); {
		case e.Receipt == nil:
		case decodeErr != nil:
			raw, err = nil, describe(decodeErr)
		case !strings.EqualFold(strings.Join(strings.Fields(*e.Receipt), ""), receipt):
			raw, err = nil, errors.New("its receipt is wrong, so the prompt may not have arrived whole")
		default:
			raw, needs, err = object, e.Needs, nil
		}
	}
}

func describe(err error) error {
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("%q has the wrong type", wrong.Field)
	}
	return errors.New(text.Clip(text.Line(secret.Mask(err.Error())), 120))
}

// Clean makes a model's text fit to store: no secrets, and at most limit bytes.
func Clean(s string, limit int) string {
	return text.Clip(secret.Mask(strings.TrimSpace(s)), limit)
}

// Word makes a model's choice from a list comparable.
func Word(s string) string { return strings.ToLower(strings.TrimSpace(s)) }
