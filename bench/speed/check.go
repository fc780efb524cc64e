package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// check says why a run was not the one that its row stands for.
type check func(*sample) error

func all(checks ...check) check {
	return func(s *sample) error {
		for _, c := range checks {
			if err := c(s); err != nil {
				return err
			}
		}
		return nil
	}
}

// verify applies checks, and adds the start of the output to a failure.
func (s *sample) verify(checks ...check) error {
	if err := all(checks...)(s); err != nil {
		return fmt.Errorf("%w; it said %.300q", err, strings.TrimSpace(s.stderr+"\n"+s.stdout))
	}
	return nil
}

func want[T comparable](what string, got, want T) error {
	if got != want {
		return fmt.Errorf("%s: %v, want %v", what, got, want)
	}
	return nil
}

func exits(code int) check { return func(s *sample) error { return want("exit code", s.code, code) } }

func calls(n int) check {
	return func(s *sample) error { return want("model calls", len(s.prompts), n) }
}

func silent(s *sample) error {
	return cmp.Or(exits(0)(s), want("bytes printed", len(s.stdout)+len(s.stderr), 0))
}

func says(text string) check {
	return func(s *sample) error {
		return want(fmt.Sprintf("%q printed", text), strings.Contains(s.stdout, text) || strings.Contains(s.stderr, text), true)
	}
}

func sent(text string) check {
	return func(s *sample) error {
		found := slices.ContainsFunc(s.prompts, func(p string) bool { return strings.Contains(p, text) })
		return want(fmt.Sprintf("%q sent", text), found, true)
	}
}

var plantedTitle = regexp.MustCompile(planted + ` \d+`)

// lists checks how many different planted bugs are named.
func lists(bugs int) check {
	return func(s *sample) error {
		titles := slices.Compact(slices.Sorted(slices.Values(plantedTitle.FindAllString(s.stdout, -1))))
		return want("planted bugs listed", len(titles), bugs)
	}
}

// document is what is checked of the output of --json.
type document struct {
	Files    []string
	Skipped  []struct{ File string }
	Findings []struct{ ID, File, Title, State string }
	Error    struct{ Message string }
}

func parse(s *sample) (doc document, err error) {
	err = json.Unmarshal([]byte(s.stdout), &doc)
	return doc, err
}

// reviewed checks a review with --json: that it covered these files, and leaves these planted bugs open.
func reviewed(files, open int) check {
	return func(s *sample) error {
		doc, err := parse(s)
		found := 0
		for _, f := range doc.Findings {
			if strings.HasPrefix(f.Title, planted) && f.State != "closed" {
				found++
			}
		}
		paths := map[string]bool{} // a file that is read in part is in both lists
		for _, path := range doc.Files {
			paths[path] = true
		}
		for _, skipped := range doc.Skipped {
			paths[skipped.File] = true
		}
		return cmp.Or(exits(min(open, 1))(s), err, want("files", len(paths), files), want("open planted bugs", found, open))
	}
}

// reads checks how many of its files a review with --json did not skip.
func reads(files int) check {
	return func(s *sample) error {
		doc, err := parse(s)
		return cmp.Or(err, want("files read", len(doc.Files), files))
	}
}

const exitIncomplete = 3

// worksOrNames accepts a run that works, or that is refused in words that match limit.
func worksOrNames(works check, limit string) check {
	named := regexp.MustCompile(limit)
	return func(s *sample) error {
		if s.code != exitIncomplete {
			return works(s)
		}
		if !named.MatchString(refusal(s)) {
			return errors.New("it was refused, and the limit was not named")
		}
		return nil
	}
}

// refusal returns why a command with --json could not complete, or "".
func refusal(s *sample) string {
	if s.code != exitIncomplete {
		return ""
	}
	doc, _ := parse(s) // with no document there is no message
	return doc.Error.Message
}
