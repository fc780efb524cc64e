package main

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"gainsay/internal/code/change"
	"gainsay/internal/code/diff"
	"gainsay/internal/code/related"
	"gainsay/internal/text"
)

const (
	// maxCalls is the most call sites that a function may have and still be scored.
	maxCalls = 10
)

const heading = "| Repository | Budget | Commits | Call sites | In the prompt | Outside changed lines | In excerpts | Other files | In excerpts | Offered | True | Median KB | Largest KB |\n" +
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
	// prompt credits excerpts, changed lines and short changed files. The others
	// credit only excerpts: for sites on unchanged lines, and in unchanged files.
	prompt, unchangedLines, otherFiles ratio
	// offered counts the possible calls in excerpts, and those that the oracle confirms.
	offered ratio
	// sizes holds the bytes of each commit's excerpts.
	sizes []int
}

func (s *score) row(name string, budget int) string {
	sizes := append(slices.Sorted(slices.Values(s.sizes)), 0)
	return fmt.Sprintf("| %s | %d | %d | %v | %v | %v | %v | %.1f | %.1f |", name, budget, len(s.sizes), s.prompt, s.unchangedLines, s.otherFiles, s.offered,
		float64(sizes[len(s.sizes)/2])/1000, float64(slices.Max(sizes))/1000)
}

// addCalls scores the call sites of the functions that a change edits, and returns those not in the prompt.
func (s *score) addCalls(ch *change.Change, functions []function, excerpts []related.Excerpt) (misses []string) {
	whole := related.Whole(ch.Files)
	for _, fn := range functions {
		if len(fn.Calls) > maxCalls || !edits(ch.File(fn.File), diff.Span{Start: fn.First - 1, End: fn.Last}) {
			continue
		}
		for _, call := range fn.Calls {
			has := func(span diff.Span) bool { return span.Has(call.Line - 1) }
			excerpted := slices.ContainsFunc(excerpts, func(e related.Excerpt) bool {
				return e.Path == call.File && slices.ContainsFunc(e.Spans, has)
			})
			f := ch.File(call.File)
			inDiff := f != nil && slices.ContainsFunc(f.Around(0), has)
			shown := excerpted || inDiff || whole[call.File]
			s.prompt.add(shown)
			if !inDiff {
				s.unchangedLines.add(excerpted)
			}
			if f == nil {
				s.otherFiles.add(excerpted)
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
			if s.offered.add(confirmed); !confirmed {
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

// addSize measures a commit's excerpts, and writes them to out.
func (s *score) addSize(root string, excerpts []related.Excerpt, out io.Writer) error {
	size := 0
	for _, e := range excerpts {
		data, err := os.ReadFile(filepath.Join(root, e.Path))
		if err != nil {
			return err
		}
		lines := text.Lines(string(text.Decode(data)))
		fmt.Fprintf(out, "== %s: %s\n", text.Path(e.Path), text.Safe(e.Why))
		for _, span := range e.Spans {
			for i, line := range lines[span.Start:span.End] {
				fmt.Fprintf(out, "%5d %s\n", span.Start+i+1, text.Safe(line))
				size += len(line) + 1
			}
		}
	}
	s.sizes = append(s.sizes, size)
	return nil
}
