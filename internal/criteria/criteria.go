// Package criteria finds the acceptance criteria in a Markdown issue or plan.
//
// A criterion keeps its words and inline marks as they were written, on one line.
package criteria

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"gainsay/internal/text"
)

// The limits of a task.
const (
	MaxBytes    = 256 << 10
	MaxCriteria = 200
)

// maxLead bounds the part of a parent that is repeated before each of its items.
const maxLead = 200

// Task is what a task file asks for. Its text is untrusted.
type Task struct {
	// Title is empty if the file has none.
	Title    string
	Criteria []string
	// Skipped holds the list items that were not taken: those outside the
	// criteria's section, under a heading such as "Out of scope", or struck out.
	Skipped []string
}

// Parse reads a task file. If it has sections of criteria, they are all that
// is in those sections; otherwise they are its list items.
func Parse(data []byte) (Task, error) {
	if len(data) > MaxBytes {
		return Task{}, fmt.Errorf("the task is over the limit of %d KiB; keep only its acceptance criteria", MaxBytes>>10)
	}
	data = text.Decode(data)
	if !utf8.Valid(data) || bytes.IndexByte(data, 0) >= 0 {
		return Task{}, errors.New("the task is not UTF-8 text; save it as Markdown or plain text, in UTF-8")
	}
	title, body := cutFrontMatter(strings.NewReplacer("\r\n", "\n", "\r", "\n", "\u00a0", " ", "\u200b", "", "\ufeff", "").Replace(string(data)))
	blocks, err := split(body)
	if err != nil {
		return Task{}, err
	}
	if title == "" {
		title = findTitle(blocks)
	}
	sectioned := markSections(blocks)
	task := collect(blocks, sectioned)
	task.Title = title
	switch n := len(task.Criteria); {
	case n == 0 && sectioned:
		return Task{}, errors.New("the task's section of acceptance criteria is empty; list them under its heading as check boxes, bullets or numbers")
	case n == 0:
		return Task{}, errors.New(`the task has no acceptance criteria; expected check boxes, bullets or numbered items, under an "Acceptance criteria" or "Done when" heading or on their own`)
	case n > MaxCriteria:
		return Task{}, fmt.Errorf(`the task has over %d criteria; put those that count under an "Acceptance criteria" heading, or split the task`, MaxCriteria)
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
		if b.rank == 1 && roleOf(b) == ordinary || i == 0 && b.rank < itemRank && b.text != "" && roleOf(b) == ordinary {
			return text.Clip(b.text, maxLead)
		}
	}
	return ""
}

// collect gathers the criteria from blocks whose sections are marked. An item
// is read with its parents before it, so that it makes sense alone.
func collect(blocks []block, sectioned bool) Task {
	var task Task
	var parents []block
	seen := map[string]bool{}
	for i, b := range blocks {
		for len(parents) > 0 && parents[len(parents)-1].rank >= b.rank {
			parents = parents[:len(parents)-1]
		}
		listed := b.rank >= itemRank && !b.row
		if b.text == "" || b.opens {
			continue
		}
		if b.within == aside || b.remark() || sectioned && b.within != wanted || !sectioned && !listed && !b.leadsList(blocks[i+1:]) {
			if listed || b.remark() && b.within == wanted {
				task.Skipped = append(task.Skipped, b.text)
			}
			continue
		}
		full := b.text
		for j := len(parents) - 1; j >= max(0, len(parents)-4); j-- {
			full = text.Clip(strings.TrimRight(parents[j].text, ":. "), maxLead) + ": " + full
		}
		if b.rank != proseRank || b.introduces() {
			parents = append(parents, b)
			if b.introduces() && i+1 < len(blocks) && blocks[i+1].belongsTo(b) {
				continue
			}
		}
		if !seen[full] {
			seen[full] = true
			task.Criteria = append(task.Criteria, full)
		}
		if len(task.Criteria) > MaxCriteria {
			break
		}
	}
	return task
}

// introduces reports whether b says nothing without the blocks under it, and is short enough to go before each.
func (b block) introduces() bool {
	return len(b.text) <= maxLead && (b.rank < proseRank || strings.HasSuffix(strings.TrimRight(b.text, "*_"), ":"))
}

// leadsList reports whether b is a sentence that the following items complete.
func (b block) leadsList(following []block) bool {
	return b.rank == proseRank && b.introduces() && len(strings.Fields(b.text)) > 2 && len(following) > 0 && following[0].belongsTo(b) && !following[0].row
}

func (b block) belongsTo(parent block) bool {
	return b.rank > parent.rank && b.text != "" && !b.opens && b.within == parent.within
}
