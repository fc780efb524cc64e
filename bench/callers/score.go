package main

import (
	"fmt"
	"io"
	"slices"

	"gainsay/internal/code/change"
	"gainsay/internal/code/diff"
	"gainsay/internal/code/related"
	"gainsay/internal/model/prompt"
)

const (
	// maxCalls is the most call sites that a function may have and still be scored.
	maxCalls = 10
)

const heading = "| Repository | Budget | Commits | Call sites | Shown | Outside changed lines | Shown | In other files | Shown " +
	"| Offered | True | Median KB | Largest KB |\n" +
	"|---|---|---|---|---|---|---|---|---|---|---|---|---|"

// ratio counts call sites, and those of them that were shown.
type ratio struct{ shown, all int }

func (r *ratio) add(shown bool) {
	r.all++
	if shown {
		r.shown++
	}
}

func (r ratio) String() string {
	return fmt.Sprintf("%d | %.1f%%", r.all, 100*float64(r.shown)/float64(max(r.all, 1)))
}

type score struct {
	// These count all call sites, those on unchanged lines, and those in unchanged files.
	all, unchangedLines, otherFiles ratio
	// offered counts the possible calls in excerpts, and those that the oracle confirms.
	offered ratio
	// sizes holds the bytes of each commit's prompts, less the instructions.
	sizes []int
}

func (s *score) row(name string, budget int) string {
	sizes := append(slices.Sorted(slices.Values(s.sizes)), 0)
	return fmt.Sprintf("| %s | %d | %d | %v | %v | %v | %v | %.1f | %.1f |",
		name, budget, len(s.sizes), s.all, s.unchangedLines, s.otherFiles, s.offered,
		float64(sizes[len(s.sizes)/2])/1000, float64(slices.Max(sizes))/1000)
}

// addCalls scores the call sites of the functions that a change edits, and returns those not in the prompt.
func (s *score) addCalls(ch *change.Change, functions []function, parts []*prompt.Part) (misses []string) {
	for _, fn := range functions {
		if len(fn.Calls) > maxCalls || !edits(ch.File(fn.File), diff.Span{Start: fn.First - 1, End: fn.Last}) {
			continue
		}
		for _, call := range fn.Calls {
			shown := slices.ContainsFunc(parts, func(p *prompt.Part) bool { return p.Shows(call.File, call.Line-1) })
			s.all.add(shown)
			f := ch.File(call.File)
			if f == nil || !diff.Covers(f.Around(0), call.Line-1) {
				s.unchangedLines.add(shown)
			}
			if f == nil {
				s.otherFiles.add(shown)
			}
			if !shown {
				misses = append(misses, fmt.Sprintf("missed: %s (%s) at %s:%d", fn.Name, fn.File, call.File, call.Line))
			}
		}
	}
	return misses
}

// addOffers scores the possible calls of the functions that the oracle knows, and returns the wrong ones.
func (s *score) addOffers(functions []function, excerpts []related.Excerpt) (wrong []string) {
	for _, e := range excerpts {
		for _, offer := range e.Calls {
			i := slices.IndexFunc(functions, func(fn function) bool { return fn.File == offer.Path && fn.Head == offer.Callee+1 })
			if i < 0 {
				continue
			}
			confirmed := slices.Contains(functions[i].Calls, call{e.Path, offer.Line + 1})
			s.offered.add(confirmed)
			if !confirmed {
				wrong = append(wrong, fmt.Sprintf("wrong: %s (%s) at %s:%d", functions[i].Name, offer.Path, e.Path, offer.Line+1))
			}
		}
	}
	return wrong
}

// edits reports whether a hunk changes a function without adding all of it.
func edits(f *diff.File, fn diff.Span) bool {
	return f != nil && slices.ContainsFunc(f.Hunks, func(h diff.Hunk) bool {
		added := h.Old.Len() == 0 && h.New.Start <= fn.Start && fn.End <= h.New.End
		return h.New.Start < fn.End && fn.Start < h.New.End && !added
	})
}

// addSize measures a commit's prompts, and writes them to out.
func (s *score) addSize(parts []*prompt.Part, out io.Writer) {
	size := 0
	for _, part := range parts {
		fmt.Fprint(out, part.Text())
		size += len(part.Text())
	}
	s.sizes = append(s.sizes, size)
}
