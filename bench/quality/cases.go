package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"

	"gainsay/internal/text"
)

// site is a range of lines in the new version of a file.
type site struct {
	Path string `json:"path"`
	From int    `json:"from_line"`
	To   int    `json:"to_line"`
}

// ordered mends a range that was written backwards.
func (s site) ordered() site { return site{s.Path, min(s.From, s.To), max(s.From, s.To)} }

func (s site) lines() int { return s.To - s.From + 1 }

func (s site) String() string { return fmt.Sprintf("%s:%d-%d", text.Path(s.Path), s.From, s.To) }

// change is one case: the commits after base up to head, and what is known to be wrong with them.
type change struct {
	name string
	// repo is "owner/name".
	repo string
	url  string
	// base is empty if it has to be worked out, as the merge base of target and head.
	base, target, head string
	problems           []site
	// evidence is the unchanged code that proves a problem.
	evidence []site
}

// commitRow is a line of a file of cases.
type commitRow struct {
	ID     string     `json:"id"`
	Repo   string     `json:"repo"`
	URL    string     `json:"url"`
	Parent string     `json:"parent"`
	Intro  string     `json:"intro"`
	Sites  []roleSite `json:"sites"`
}

type roleSite struct {
	site
	Role string `json:"role"`
}

// problemRow is a line of a file of problems.
type problemRow struct {
	Case string `json:"case"`
	File string `json:"file"`
	Line int    `json:"line"`
}

// aacrSample is a pull request as AACR-Bench publishes it.
type aacrSample struct {
	URL      string        `json:"githubPrUrl"`
	Target   string        `json:"source_commit"`
	Head     string        `json:"target_commit"`
	Comments []aacrComment `json:"comments"`
}

type aacrComment struct {
	site
	// Side is "left" for a comment on the old file.
	Side     string `json:"side"`
	Category string `json:"category"`
}

const github = "https://github.com/"

var (
	commitID = regexp.MustCompile(`^[0-9a-f]{40}$`)
	repoName = regexp.MustCompile(`^\w[\w-]*/[\w.-]*\w[\w.-]*$`)
)

// loadCases reads a file of one commitRow a line, or AACR-Bench's array of samples.
func loadCases(name string) ([]*change, error) {
	data, err := os.ReadFile(name)
	if err != nil {
		return nil, err
	}
	data = text.Decode(data)
	parse := parseCommits
	if bytes.HasPrefix(bytes.TrimSpace(data), []byte("[")) {
		parse = parseSamples
	}
	changes, err := parse(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	seen := map[string]bool{}
	for i, c := range changes {
		if err := c.validate(); err != nil {
			return nil, fmt.Errorf("%s: case %d: %w", name, i+1, err)
		}
		if seen[c.key()] {
			return nil, fmt.Errorf("%s: case %d repeats an earlier one; remove it", name, i+1)
		}
		seen[c.key()] = true
		c.name = text.Line(c.name)
		c.url = cmp.Or(c.url, github+c.repo+".git")
	}
	return changes, nil
}

// addProblems gives each case its rows from a file of problems. The file may also cover other cases.
func addProblems(name string, changes []*change) error {
	data, err := os.ReadFile(name)
	if err != nil {
		return err
	}
	rows, err := parseRows[problemRow](text.Decode(data))
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	added := false
	for _, c := range changes {
		for _, row := range rows {
			if row.Case == c.name {
				c.problems = append(c.problems, site{row.File, row.Line, row.Line})
				added = true
			}
		}
	}
	if !added {
		return fmt.Errorf(`no "case" in %s is the "id" of a case; check -problems`, name)
	}
	return nil
}

func parseRows[T any](data []byte) (rows []T, err error) {
	for i, line := range text.Lines(string(data)) {
		if strings.TrimSpace(line) == "" {
			continue
		}
		var row T
		if err := json.Unmarshal([]byte(line), &row); err != nil {
			return nil, fmt.Errorf("line %d: %w", i+1, err)
		}
		rows = append(rows, row)
	}
	return rows, nil
}

func parseCommits(data []byte) (changes []*change, err error) {
	rows, err := parseRows[commitRow](data)
	for _, row := range rows {
		c := &change{name: row.ID, repo: row.Repo, url: row.URL, base: row.Parent, head: row.Intro}
		for _, s := range row.Sites {
			if s.Role == "evidence" {
				c.evidence = append(c.evidence, s.ordered())
			}
		}
		changes = append(changes, c)
	}
	return changes, err
}

func parseSamples(data []byte) (changes []*change, err error) {
	var samples []aacrSample
	if err := json.Unmarshal(data, &samples); err != nil {
		return nil, err
	}
	for _, s := range samples {
		name := strings.TrimPrefix(s.URL, github)
		repo, _, _ := strings.Cut(name, "/pull/")
		c := &change{name: name, repo: repo, target: s.Target, head: s.Head}
		for _, comment := range s.Comments {
			if comment.isBugInNewCode() {
				c.problems = append(c.problems, comment.ordered())
			}
		}
		changes = append(changes, c)
	}
	return changes, nil
}

// isBugInNewCode leaves out maintainability, which gainsay does not try to report.
func (c aacrComment) isBugInNewCode() bool {
	hasNewLine := c.Path != "" && min(c.From, c.To) > 0 && !strings.EqualFold(c.Side, "left")
	return hasNewLine && c.Category != "Maintainability and Readability"
}

// validate checks everything that becomes a path or an argument of git.
func (c *change) validate() error {
	switch {
	case c.name == "":
		return errors.New(`it has no "id"`)
	case !repoName.MatchString(c.repo):
		return fmt.Errorf(`"repo" is %q, and must be owner/name`, c.repo)
	case !commitID.MatchString(c.head) || !commitID.MatchString(cmp.Or(c.base, c.target)):
		return errors.New(`"parent" and "intro" must be commit ids of 40 hex digits`)
	}
	return nil
}

// flatRepo is the repository's name as one folder.
func (c *change) flatRepo() string { return strings.ReplaceAll(c.repo, "/", "+") }

// key names the case's folder. It leaves out the problems, which can change without a new review.
func (c *change) key() string {
	return c.flatRepo() + "-" + text.Short(cmp.Or(c.base, c.target)) + "-" + text.Short(c.head)
}
