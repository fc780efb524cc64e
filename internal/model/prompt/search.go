package prompt

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"gainsay/internal/code/diff"
	"gainsay/internal/code/snapshot"
	"gainsay/internal/text"
)

const (
	// A search shows maxMatches lines. Up to fewMatches, a new one in source comes with matchReach lines on both sides.
	maxMatches = 40
	fewMatches = 10
	matchReach = 2
	// maxListBytes bounds the list of the files with more matches.
	maxListBytes = 1500
)

// searchReply completes a reply with the first matches, the number of the others, and what was not searched.
func (p *Part) searchReply(ctx context.Context, r reply, found []snapshot.Matches, coverage snapshot.Coverage) (reply, error) {
	p.sortNearestFirst(found)
	counts, total, shown := allot(found)
	var paths, others []string
	for i, m := range found {
		if counts[i] > 0 {
			paths = append(paths, m.Path)
		}
		if counts[i] < m.Count {
			others = append(others, fmt.Sprintf("%s (%d)", text.Path(m.Path), m.Count-counts[i]))
		}
	}
	if err := p.source.Fetch(ctx, paths); err != nil {
		return r, err
	}
	for i, m := range found[:len(paths)] { // the files with a match to show come first
		l := &listing{file: p.source.File(m.Path), reasons: []string{"search"}, sought: r.need.name}
		for _, line := range m.Lines[:counts[i]] {
			l.spans = append(l.spans, p.aroundMatch(l.file, line, total)...)
		}
		r.listings = append(r.listings, l)
	}
	if total == 0 {
		r.note += "no match."
	} else {
		r.note += fmt.Sprintf("%s in %s.", text.Count(total, "matching line"), text.Count(len(found), "file"))
	}
	r.note += describe(coverage)
	if shown < total {
		r.note += fmt.Sprintf(" Of the matches, %d are shown, and %d more are in these files:", shown, total-shown)
		r.list = text.Clip(strings.Join(others, " "), maxListBytes)
	}
	return r, nil
}

// sortNearestFirst puts source before tests and prose, and within each, the folders of the change before the others.
func (p *Part) sortNearestFirst(found []snapshot.Matches) {
	nearness := map[string]int{}
	for _, f := range p.source.Files {
		nearness[path.Dir(f.Path)] = 1
	}
	slices.SortFunc(found, func(a, b snapshot.Matches) int {
		return cmp.Or(
			cmp.Compare(rankOf(a.Path), rankOf(b.Path)),
			cmp.Compare(nearness[path.Dir(b.Path)], nearness[path.Dir(a.Path)]),
			cmp.Compare(a.Path, b.Path),
		)
	})
}

// allot returns how many matches to show of each of some sorted files. Source is
// served before the rest. Files take turns, so that a crowded one hides no other.
func allot(found []snapshot.Matches) (counts []int, total, shown int) {
	sources := 0
	for _, m := range found {
		total += m.Count
		if rankOf(m.Path) == rankSource {
			sources++
		}
	}
	counts = make([]int, len(found))
	for _, files := range [...][]snapshot.Matches{found[:sources], found} {
		for turn := range maxMatches {
			for i, m := range files {
				if counts[i] == turn && turn < m.Count && shown < maxMatches {
					counts[i]++
					shown++
				}
			}
		}
	}
	return counts, total, shown
}

func (p *Part) aroundMatch(f *snapshot.File, line, total int) []diff.Span {
	match := diff.Span{Start: line, End: line + 1}
	if total <= fewMatches && rankOf(f.Path) == rankSource && !p.Shows(f.Path, line) {
		return f.Near(match, matchReach)
	}
	return []diff.Span{match}
}

func describe(c snapshot.Coverage) string {
	var left []string
	if c.Withheld > 0 {
		left = append(left, text.Count(c.Withheld, "secret, excluded or machine-made file"))
	}
	if c.NotText > 0 {
		left = append(left, text.Count(c.NotText, "binary or oversized file"))
	}
	if len(left) == 0 {
		return " Every file was searched."
	}
	return " Not searched: " + strings.Join(left, ", and ") + "."
}
