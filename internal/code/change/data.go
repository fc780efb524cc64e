package change

import (
	"bytes"
	"encoding/json"
	"fmt"
	"path"
	"strings"

	"gainsay/internal/code/diff"
	"gainsay/internal/code/lang"
)

// A longer line is taken for data. Source code gets more room, so that little of it goes unread.
const (
	maxLineBytes     = 20_000
	maxCodeLineBytes = 100_000
)

// Readable returns what a reviewer is shown of a file's text: of a notebook its
// cells' source, and in place of each huge line a note of its size. Padding makes no line huge.
func Readable(file string, data []byte) []byte {
	if source, ok := notebookSource(file, data); ok {
		data = source
	}
	limit := maxLineBytes
	if lang.Of(file).Program() {
		limit = maxCodeLineBytes
	}
	var shown []byte
	offset, copied := 0, 0
	for line := range bytes.Lines(data) {
		if len(line) > limit {
			short := unpadded(string(line))
			if len(short) > limit {
				short = fmt.Sprintf("[a line of %d bytes, not shown]", len(bytes.TrimRight(line, "\r\n")))
			}
			shown = append(shown, data[copied:offset]...)
			shown = append(shown, short+"\n"...)
			copied = offset + len(line)
		}
		offset += len(line)
	}
	if shown == nil {
		return data
	}
	return append(shown, data[copied:]...)
}

// unpadded returns a line with each run of blanks after its indentation cut to one.
// It stops once the result is too long to be shown.
func unpadded(line string) string {
	const deepest = 200
	indent := len(line) - len(strings.TrimLeft(line, " \t"))
	var words strings.Builder
	for word := range strings.FieldsSeq(line) {
		if words.Len() > maxCodeLineBytes+len(" ") {
			break
		}
		words.WriteString(word + " ")
	}
	return line[:min(indent, deepest)] + strings.TrimSuffix(words.String(), " ")
}

// ReadInPart reports whether only the data in a file is left out, and the rest of it is reviewed.
func ReadInPart(s diff.Skipped) bool { return s.Reason == reasonNotebook || s.Reason == reasonHugeLine }

func isNotebook(file string) bool { return strings.EqualFold(path.Ext(file), ".ipynb") }

// cellSource is stored as one string, or as a list of lines.
type cellSource string

func (s *cellSource) UnmarshalJSON(data []byte) error {
	var lines []string
	if json.Unmarshal(data, &lines) == nil {
		*s = cellSource(strings.Join(lines, ""))
		return nil
	}
	return json.Unmarshal(data, (*string)(s))
}

// object matches keys exactly, as Jupyter does. A struct would take "Source" for "source".
type object map[string]json.RawMessage

// get decodes the value of key, if there is one. It reports false for a value of another type.
func (o object) get(key string, into any) bool {
	return o[key] == nil || json.Unmarshal(o[key], into) == nil
}

// notebookSource returns the cells of a Jupyter notebook, each under a line that gives its type.
func notebookSource(file string, data []byte) (source []byte, ok bool) {
	var notebook object
	var cells []object
	if !isNotebook(file) || json.Unmarshal(data, &notebook) != nil || !notebook.get("cells", &cells) || cells == nil {
		return nil, false
	}
	for _, cell := range cells {
		var kind string
		var code cellSource
		if !cell.get("cell_type", &kind) || !cell.get("source", &code) {
			return nil, false
		}
		source = fmt.Appendf(source, "# %%%% [%s]\n%s\n", kind, strings.TrimSuffix(string(code), "\n"))
	}
	return source, true
}

// shownIn returns a test for whether a line of a file is among the lines that Readable gave.
func shownIn(readable []string) func(line string) bool {
	shown := map[string]bool{}
	for _, line := range readable {
		shown[line] = true
	}
	return func(line string) bool {
		var source string // a notebook holds each line of source as a string in a list
		quoted := json.Unmarshal([]byte(strings.TrimSuffix(line, ",")), &source) == nil
		padded := len(line) > maxLineBytes && shown[unpadded(line)]
		return shown[line] || padded || quoted && shown[strings.TrimSuffix(source, "\n")]
	}
}
