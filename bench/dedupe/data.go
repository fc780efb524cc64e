package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gainsay/internal/text"
)

// row is one tool's comment on a pull request.
type row struct {
	PR   string `json:"pr"`
	Tool string `json:"tool"`
	Text string `json:"text"`
	// Group names the problem. A row with none is only known to differ from NotGroups.
	Group     string   `json:"group"`
	NotGroups []string `json:"not_groups"`
}

// pair is two tools' comments on one pull request, as indexes of rows.
type pair struct {
	a, b int
	pr   string
	same bool
}

type dataset struct {
	rows  []row
	pairs []pair
}

func load(folder string) (dataset, error) {
	var rows []row
	for _, name := range []string{"dedupe-dev.jsonl", "dedupe-dev-unmatched.jsonl"} {
		content, err := os.ReadFile(filepath.Join(folder, name))
		if err != nil {
			return dataset{}, err
		}
		for i, line := range text.Lines(string(text.Decode(content))) {
			if strings.TrimSpace(line) == "" {
				continue
			}
			var r row
			if err := json.Unmarshal([]byte(line), &r); err != nil {
				return dataset{}, fmt.Errorf("%s:%d: %w", name, i+1, err)
			}
			if r.PR == "" {
				return dataset{}, fmt.Errorf(`%s:%d: the row has no "pr"`, name, i+1)
			}
			rows = append(rows, r)
		}
	}
	return pairUp(rows), nil
}

// pairUp lists the pairs whose answer is known.
func pairUp(rows []row) dataset {
	data := dataset{rows: rows}
	for i, a := range rows {
		for j, b := range rows[:i] {
			if a.PR == b.PR && a.Tool != b.Tool && answerIsKnown(a, b) {
				data.pairs = append(data.pairs, pair{a: j, b: i, pr: a.PR, same: a.Group == b.Group})
			}
		}
	}
	return data
}

// answerIsKnown reports whether the data says if two rows describe the same problem.
func answerIsKnown(a, b row) bool {
	bothGrouped := a.Group != "" && b.Group != ""
	return bothGrouped || slices.Contains(a.NotGroups, b.Group) || slices.Contains(b.NotGroups, a.Group)
}

func (d dataset) pullRequests() []string {
	var prs []string
	for _, p := range d.pairs {
		prs = append(prs, p.pr)
	}
	slices.Sort(prs)
	return slices.Compact(prs)
}
