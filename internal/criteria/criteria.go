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

// Parse reads a task file. Its criteria are, of these, the first that it has: check boxes; sections of criteria and
// formal requirements; the steps of a plan; any list items. Scenarios, and sections of criteria, always count.
func Parse(data []byte) (Task, error) {
	if len(data) > MaxBytes {
		return Task{}, fmt.Errorf("the task is over the limit of %d KiB; keep only its acceptance criteria", MaxBytes>>10)
	}
	data = text.Decode(data)
	if !utf8.Valid(data) || bytes.IndexByte(data, 0) >= 0 {
		return Task{}, errors.New("the task is not UTF-8 text; save it as Markdown or plain text, in UTF-8")
	}
	plain := strings.NewReplacer("\r\n", "\n", "\r", "\n", "\u00a0", " ", "\u200b", "", "\ufeff", "").Replace(string(data))
	task, err := read(plain)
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
	task.Title, task.Text = cutFrontMatter(source)
	if patterns().featureFile.MatchString(source) && !patterns().markdown.MatchString(source) {
		if feature, list := scenarios(source); slices.ContainsFunc(list, isScenario) {
			return Task{Title: text.Clip(feature, maxLead), Criteria: list, Text: source}, nil
		}
	}
	blocks, err := split(task.Text)
	if err != nil {
		return task, err
	}
	task.Text = strings.TrimSpace(uncomment(task.Text))
	task.Title = cmp.Or(task.Title, findTitle(blocks))
	blocks = fold(blocks)
	markReporterBoxes(blocks)
	markSections(blocks)
	task.Criteria, task.Skipped = collect(blocks)
	if len(task.Criteria) == 0 && slices.ContainsFunc(blocks, func(b block) bool { return b.opens && roleOf(b) == wanted }) {
		return task, errors.New("the task's section of acceptance criteria is empty; list them under its heading")
	}
	return task, nil
}

// cutFrontMatter removes a leading YAML block, as issue templates have, and returns its title.
func cutFrontMatter(s string) (title, body string) {
	match := patterns().frontMatter.FindStringSubmatch(s)
	if match == nil || strings.Contains(strings.ToLower(match[1]), "criteria") {
		return "", s
	}
	for line := range strings.Lines(match[1]) {
		if value, ok := strings.CutPrefix(line, "title:"); ok {
			title = strings.Trim(value, " \n\"'")
		}
	}
	return title, s[len(match[0]):]
}

// findTitle returns the opening heading or line, unless it introduces a section.
func findTitle(blocks []block) string {
	for i, b := range blocks {
		opensFile := i == 0 && b.rank < itemRank && b.text != ""
		if (b.rank == 1 || opensFile) && roleOf(b) == ordinary {
			return text.Clip(b.text, maxLead)
		}
	}
	return ""
}
