// Package criteria finds the acceptance criteria in an issue, a plan, a specification or a Gherkin file.
//
// A criterion keeps its words and inline marks as they were written, on one line.
package criteria

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"gainsay/internal/text"
	"gainsay/internal/text/markdown"
)

// The limits of a task.
const (
	MaxBytes    = 256 << 10
	MaxCriteria = 200
)

// Task is what a task file asks for. Its text is untrusted.
type Task struct {
	// Title is empty if the file has none.
	Title    string
	Criteria []string
	// Skipped holds the list items that were not taken.
	Skipped []string
	// Text is the task as it was written, without its front matter and comments.
	Text string
}

// Parse reads a task file. To lose a requirement is worse than to keep a doubtful one, so
// what the file lists counts unless its heading, or a section of criteria, says otherwise.
func Parse(data []byte) (Task, error) {
	if len(data) > MaxBytes {
		return Task{}, fmt.Errorf("the task is over the limit of %d KiB; keep only its acceptance criteria", MaxBytes>>10)
	}
	data = text.Decode(data)
	if !utf8.Valid(data) || bytes.IndexByte(data, 0) >= 0 {
		return Task{}, errors.New("the task is not UTF-8 text; save it as Markdown or plain text, in UTF-8")
	}
	plain := strings.NewReplacer("\r\n", "\n", "\r", "\n", "\u00a0", " ", "\u200b", "", "\ufeff", "").Replace(string(data))
	task, err := read(patterns().colour.ReplaceAllString(plain, ""))
	switch {
	case err != nil:
		return Task{}, err
	case len(task.Criteria) == 0:
		return Task{}, errors.New("the task has no acceptance criteria; expected check boxes, Gherkin scenarios, " +
			`or a list under an "Acceptance criteria" or "Done when" heading or on its own`)
	case len(task.Criteria) > MaxCriteria:
		return Task{}, fmt.Errorf("the task has over %d criteria; split it, and give one part at a time", MaxCriteria)
	}
	return task, nil
}

func read(source string) (task Task, err error) {
	if patterns().featureFile.MatchString(source) && !patterns().markdown.MatchString(source) {
		if feature, list := scenarios(source); slices.ContainsFunc(list, isScenario) {
			return Task{Title: text.Clip(feature, maxLead), Criteria: list, Text: source}, nil
		}
	}
	head, body := markdown.CutFrontMatter(source)
	if strings.Contains(strings.ToLower(strings.TrimSuffix(source, body)), "criteria") {
		head, body = nil, source // they may be listed there
	}
	blocks, err := split(body)
	if err != nil {
		return task, fmt.Errorf("the task's %w; flatten it", err)
	}
	task.Text = strings.TrimSpace(markdown.Uncomment(body))
	task.Title = cmp.Or(head.Text("title"), findTitle(blocks))
	blocks = fold(blocks)
	markReporterBoxes(blocks)
	markSections(blocks)
	task.Criteria, task.Skipped = collect(blocks)
	if len(task.Criteria) == 0 && hasSection(blocks, wanted) {
		return task, errors.New("the task's section of acceptance criteria is empty; list them under its heading")
	}
	return task, nil
}

// findTitle returns the opening heading or line, unless it introduces a section.
func findTitle(blocks []block) string {
	for i, b := range blocks {
		opensFile := i == 0 && b.rank < itemRank && b.text != "" && !b.isStep() && !opensForm(blocks)
		if (b.rank == 1 || opensFile) && roleOf(b) == ordinary {
			return text.Clip(b.text, maxLead)
		}
	}
	return ""
}

// opensForm reports whether the first block is an issue form's "Is there an existing issue for this?".
func opensForm(blocks []block) bool {
	return len(blocks) > 1 && blocks[0].rank > 2 && patterns().declaration.MatchString(blocks[1].text)
}
