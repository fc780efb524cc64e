package main

import (
	"math"
	"slices"
)

// goal is a most that a figure may be.
type goal struct {
	what string
	most float64
	// figure is NaN where the goal does not apply, or what it is compared with failed.
	figure figure
}

// figure reads a number off a row. trial is the rows that were measured with it, itself included.
type figure func(r result, trial []result) float64

// target is a goal as judged.
type target struct {
	What string  `json:"what"`
	Most float64 `json:"most"`
	Got  float64 `json:"got"`
	Met  bool    `json:"met"`
}

// judge gives the results of a trial their targets.
func judge(t trial, results []result) {
	for i, row := range t {
		for _, g := range row.goals {
			if got := g.figure(results[i], results); results[i].Failure == "" && !math.IsNaN(got) {
				results[i].Targets = append(results[i].Targets, target{g.what, g.most, got, got <= g.most})
			}
		}
	}
}

func wall(r result, _ []result) float64     { return r.WallMs }
func toPrompt(r result, _ []result) float64 { return r.ToPromptMs }

func ms(most float64) goal       { return goal{"ms", most, wall} }
func promptMs(most float64) goal { return goal{"ms to prompt", most, toPrompt} }

func ratio(most float64) goal {
	return goal{"× git status", most, func(r result, _ []result) float64 { return r.WallRatio }}
}

func promptRatio(most float64) goal {
	return goal{"× git status to prompt", most, func(r result, _ []result) float64 { return r.ToPromptRatio }}
}

func mib(most float64) goal {
	return goal{"MiB", most, func(r result, _ []result) float64 { return known(r.PeakMiB) }}
}

var noGit = goal{"git processes", 0, func(r result, _ []result) float64 { return float64(r.GitProcesses) }}

// known makes NaN of a figure that was not measured.
func known(x float64) float64 {
	if x == 0 {
		return math.NaN()
	}
	return x
}

// timesRow compares a row's time with that of the named one in its trial.
func timesRow(name string, most float64) goal {
	return goal{"× " + name, most, func(r result, trial []result) float64 {
		return r.WallMs / known(trial[slices.IndexFunc(trial, func(r result) bool { return r.Name == name })].WallMs)
	}}
}

// timesPeer compares a figure with that of the best peer in the trial, if there is one.
func timesPeer(what string, of figure) goal {
	return goal{what, 0.5, func(r result, trial []result) float64 {
		best := 0.0
		for _, other := range trial {
			if x := of(other, nil); other.Peer && x > 0 && (best == 0 || x < best) {
				best = x
			}
		}
		return of(r, nil) / known(best)
	}}
}

var (
	beatsPeer         = timesPeer("× best peer", wall)
	beatsPeerToPrompt = timesPeer("× best peer to prompt", toPrompt)
)

// allRounds compares the bytes of a whole trial with those of its first row.
func allRounds() goal {
	return goal{"× first round's bytes, in all", 1.3, func(_ result, trial []result) float64 {
		sum := 0
		for _, r := range trial {
			if sum += r.BytesSent; r.Failure != "" {
				return math.NaN()
			}
		}
		return float64(sum) / known(float64(trial[0].BytesSent))
	}}
}

// when returns items if they apply.
func when[T any](apply bool, items ...T) []T {
	if apply {
		return items
	}
	return nil
}

// ifRefused applies a goal only to a run that was refused, or only to one that was not.
func ifRefused(refused bool, g goal) goal {
	return goal{g.what, g.most, func(r result, trial []result) float64 {
		if refused != (r.Refusal != "") {
			return math.NaN()
		}
		return g.figure(r, trial)
	}}
}
