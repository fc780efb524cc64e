package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"gainsay/internal/text"
)

// label is a known finding in a pull request.
type label struct {
	Path string `json:"path"`
	// Side is "left" for a label on the old file.
	Side     string `json:"side"`
	From     int    `json:"from_line"`
	To       int    `json:"to_line"`
	Category string `json:"category"`
	// Context says how much code it takes to see the problem.
	Context string `json:"context"`
}

// pull is one case.
type pull struct {
	// Name is "owner/name/pull/12".
	Name string `json:"pr"`
	Repo string `json:"repo"`
	URL  string `json:"url"`
	// Base is needed only to work out a missing MergeBase.
	Base      string  `json:"base"`
	MergeBase string  `json:"merge_base"`
	Head      string  `json:"head"`
	Labels    []label `json:"findings"`

	// unplaced counts the labels that were dropped for having no line in the new file.
	unplaced int
}

// sample is a case as AACR-Bench publishes it.
type sample struct {
	URL      string  `json:"githubPrUrl"`
	Base     string  `json:"source_commit"`
	Head     string  `json:"target_commit"`
	Comments []label `json:"comments"`
}

const github = "https://github.com/"

var (
	commitID = regexp.MustCompile(`^[0-9a-f]{40}$`)
	repoName = regexp.MustCompile(`^\w[\w-]*/[\w.-]*\w[\w.-]*$`)
)

// loadCases reads a file of one pull a line, or AACR-Bench's own array of samples.
func loadCases(name string) ([]*pull, error) {
	data, err := os.ReadFile(name)
	if err != nil {
		return nil, err
	}
	parse := parseLines
	if data = text.Decode(data); bytes.HasPrefix(bytes.TrimSpace(data), []byte("[")) {
		parse = parseSamples
	}
	pulls, err := parse(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	seen := map[string]bool{}
	for i, p := range pulls {
		if err := p.normalize(); err != nil {
			return nil, fmt.Errorf("%s: case %d: %w", name, i+1, err)
		}
		if seen[p.key()] {
			return nil, fmt.Errorf("%s: case %d repeats an earlier one; remove it", name, i+1)
		}
		seen[p.key()] = true
	}
	return pulls, nil
}

func parseLines(data []byte) (pulls []*pull, err error) {
	for i, line := range text.Lines(string(data)) {
		if strings.TrimSpace(line) == "" {
			continue
		}
		p := new(pull)
		if err := json.Unmarshal([]byte(line), p); err != nil {
			return nil, fmt.Errorf("line %d: %w", i+1, err)
		}
		pulls = append(pulls, p)
	}
	return pulls, nil
}

func parseSamples(data []byte) (pulls []*pull, err error) {
	var samples []sample
	if err := json.Unmarshal(data, &samples); err != nil {
		return nil, err
	}
	for _, s := range samples {
		name := strings.TrimPrefix(s.URL, github)
		repo, _, _ := strings.Cut(name, "/pull/")
		pulls = append(pulls, &pull{Name: name, Repo: repo, Base: s.Base, Head: s.Head, Labels: s.Comments})
	}
	return pulls, nil
}

// normalize checks all that becomes a path or an argument of git, and puts the labels in order.
func (p *pull) normalize() error {
	switch {
	case p.Name == "":
		return errors.New(`it has no "pr"`)
	case !repoName.MatchString(p.Repo):
		return fmt.Errorf(`"repo" is %q, and must be owner/name`, p.Repo)
	case !commitID.MatchString(p.Head) || !commitID.MatchString(cmp.Or(p.MergeBase, p.Base)):
		return errors.New(`"head", and "merge_base" or "base", must be commit ids of 40 hex digits`)
	}
	p.Name, p.URL = text.Line(p.Name), cmp.Or(p.URL, github+p.Repo+".git")
	for i, l := range p.Labels {
		if !slices.Contains(categories, l.Category) {
			return fmt.Errorf("the category %q is none of %q", l.Category, categories)
		}
		p.Labels[i].From, p.Labels[i].To = min(l.From, l.To), max(l.From, l.To)
	}
	all := len(p.Labels)
	p.Labels = slices.DeleteFunc(p.Labels, func(l label) bool { return strings.EqualFold(l.Side, "left") || l.From < 1 || l.Path == "" })
	p.unplaced = all - len(p.Labels)
	return nil
}

// key names the case's folder. It leaves out the labels, which can change without a new review.
func (p *pull) key() string {
	return strings.ReplaceAll(p.Repo, "/", "+") + "-" + text.Short(cmp.Or(p.MergeBase, p.Base)) + "-" + text.Short(p.Head)
}
