package change

import (
	"bytes"
	"encoding/json"
	"fmt"
	"path"
	"strings"

	"gainsay/internal/code/lang"
)

// A longer line is taken for data. Source code gets more room, so that little of it goes unread.
const (
	maxLineBytes     = 20_000
	maxCodeLineBytes = 100_000
)

// Readable returns what a reviewer is shown of a file's text: of a notebook its
// cells' source, and in place of each huge line a note of its size.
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
			shown = append(shown, data[copied:offset]...)
			shown = fmt.Appendf(shown, "[a line of %d bytes, not shown]\n", len(bytes.TrimRight(line, "\r\n")))
			copied = offset + len(line)
		}
		offset += len(line)
	}
	if shown == nil {
		return data
	}
	return append(shown, data[copied:]...)
}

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

// notebookSource returns the cells of a Jupyter notebook, each under a line that gives its type.
func notebookSource(file string, data []byte) (source []byte, ok bool) {
	var notebook struct {
		Cells []struct {
			Type   string     `json:"cell_type"`
			Source cellSource `json:"source"`
		} `json:"cells"`
	}
	if !isNotebook(file) || json.Unmarshal(data, &notebook) != nil || notebook.Cells == nil {
		return nil, false
	}
	for _, cell := range notebook.Cells {
		source = fmt.Appendf(source, "# %%%% [%s]\n%s\n", cell.Type, strings.TrimSuffix(string(cell.Source), "\n"))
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
		return shown[line] || quoted && shown[strings.TrimSuffix(source, "\n")]
	}
}
