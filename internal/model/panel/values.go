package panel

import (
	"encoding/json"
	"strings"

	"gainsay/internal/code/secret"
	"gainsay/internal/text"
)

// Loose is a value that a model may have given in any JSON type, as text.
// Null is empty, and the entries of a list are on a line each.
type Loose string

// UnmarshalJSON implements json.Unmarshaler, and takes any value.
func (l *Loose) UnmarshalJSON(data []byte) error {
	var s string
	var list LooseList
	switch {
	case json.Unmarshal(data, &s) == nil:
	case data[0] == '[' && json.Unmarshal(data, &list) == nil:
		s = strings.Join(list, "\n")
	default:
		s = string(data)
	}
	*l = Loose(s)
	return nil
}

// LooseList is a list of texts, for which a model may have given a single one. Blank entries are left out.
type LooseList []string

// UnmarshalJSON implements json.Unmarshaler, and takes any value.
func (l *LooseList) UnmarshalJSON(data []byte) error {
	entries := []json.RawMessage{data}
	if data[0] == '[' {
		entries = nil
		if err := json.Unmarshal(data, &entries); err != nil {
			return err
		}
	}
	*l = nil
	for _, entry := range entries {
		s := string(entry)
		_ = json.Unmarshal(entry, &s) // what is no string stays as it was written
		if strings.TrimSpace(s) != "" && s != "null" {
			*l = append(*l, s)
		}
	}
	return nil
}

// Clean makes a model's text fit to store: no secrets, and at most limit bytes.
func Clean[S ~string](s S, limit int) string {
	return text.Clip(secret.Mask(strings.TrimSpace(string(s))), limit)
}

// Word makes a model's choice from a list comparable.
func Word[S ~string](s S) string { return strings.ToLower(strings.TrimSpace(string(s))) }
