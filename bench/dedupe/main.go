// Command dedupe measures how well finding/match tells that two review
// comments describe the same problem.
//
//	go run ./bench/dedupe -data FOLDER
//
// The folder holds dedupe-dev.jsonl and dedupe-dev-unmatched.jsonl, which are
// derived from Martian's Code Review Bench (MIT,
// github.com/withmartian/code-review-benchmark) and are model-labelled. Each
// line is a row as data.go describes it.
//
// A cross-validated figure judges each pull request with weights and a
// threshold fitted on all the others. The scorer's form and word lists are not
// refitted, and were chosen with this data in view, so expect a little less on other data.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"slices"
	"text/tabwriter"

	"gainsay/internal/finding/match"
	"gainsay/internal/text"
)

func main() {
	folder := flag.String("data", "", "the folder that holds dedupe-dev.jsonl and dedupe-dev-unmatched.jsonl")
	precision := flag.Float64("precision", 0.95, "the precision to fit thresholds for")
	flag.Parse()
	if err := run(os.Stdout, *folder, *precision); err != nil {
		fmt.Fprintln(os.Stderr, "dedupe:", err)
		os.Exit(1)
	}
}

func run(out io.Writer, folder string, precision float64) error {
	if folder == "" {
		return errors.New("name the data's folder with -data")
	}
	data, err := load(folder)
	if err != nil {
		return err
	}
	folds := data.pullRequests()
	if len(folds) < 2 {
		return errors.New("cross-validation needs pairs from two or more pull requests")
	}
	grid := weightGrid()
	var candidates []ranking
	for _, weights := range grid {
		candidates = append(candidates, data.wording(weights))
	}
	baseline := func(heldOut string) []ranking { return []ranking{data.tfidf(heldOut)} }
	shipped := data.wording(match.Fitted)

	all := shipped.count(0, everyPair)
	fmt.Fprintf(out, "%d pull requests, %d pairs of one problem, %d of different problems\n\n", len(folds), all.merged, all.wrong)
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "scorer\tmethod\tprecision\trecall\twrong merges")
	line := func(scorer, method string, t tally) {
		fmt.Fprintf(table, "%s\t%s\t%.1f%%\t%.1f%%\t%d\n", scorer, method, 100*t.precision(), 100*t.recall(), t.wrong)
	}
	line("TF-IDF", "cross-validated", sum(crossValidate(folds, precision, baseline)))
	results := crossValidate(folds, precision, func(string) []ranking { return candidates })
	line("gainsay", "cross-validated", sum(results))
	whole := data.tfidf("")
	line("TF-IDF", "fitted on all", whole.count(whole.fit(precision, everyPair).threshold, everyPair))
	best, fitted := choose(candidates, precision, everyPair)
	line("gainsay", "fitted on all", candidates[best].count(fitted.threshold, everyPair))
	line("gainsay", "shipped constants, on all", shipped.count(match.Threshold, everyPair))
	if err := table.Flush(); err != nil {
		return err
	}
	worst := slices.MaxFunc(results, func(a, b tally) int { return a.wrong - b.wrong })
	worstPR := folds[slices.Index(results, worst)]
	fmt.Fprintf(out, "\nmost wrong merges in cross-validation: %d, in %s\n", worst.wrong, text.Line(worstPR))
	_, err = fmt.Fprintf(out, "fitted on all: %+v, threshold %.3f\nshipped:       %+v, threshold %.3f\n",
		grid[best], fitted.threshold, match.Fitted, match.Threshold)
	return err
}

// weightGrid lists the weights that are tried.
func weightGrid() (grid []match.Weights) {
	for _, halfAt := range []float64{15, 30, 60} {
		for _, repeat := range []float64{0, 0.3, 0.6} {
			for _, part := range []float64{0.5, 0.75, 1} {
				for _, clash := range []float64{0.5, 0.75, 1} {
					grid = append(grid, match.Weights{HalfAt: halfAt, Repeat: repeat, Part: part, Clash: clash})
				}
			}
		}
	}
	return grid
}
