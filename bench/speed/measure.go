package main

import (
	"cmp"
	"slices"
	"time"
)

// scene is a state of a repository, and what is measured in it.
type scene struct {
	name string
	// setup starts from the base, with no session.
	setup  func() error
	trials []trial
}

// trial is rows that take turns: each pass runs `git status` and then a row, for
// every row in order. So a row can be compared with the others, or build on them.
type trial []row

// row is one line of the table.
type row struct {
	name string
	// before and after go with every run, and are not timed.
	before, after func() error
	cmd           command
	check         check
	goals         []goal
	peer          bool
	// script marks a program whose work is done by its children, so that its own memory says nothing.
	script bool
}

// result is a row as measured. Times are medians. One that failed has no figures.
type result struct {
	Repo  string `json:"repo"`
	Scene string `json:"scene"`
	Name  string `json:"name"`
	Peer  bool   `json:"peer,omitempty"`

	Runs        int     `json:"runs"`
	WallMs      float64 `json:"wallMs"`
	ToPromptMs  float64 `json:"toPromptMs,omitempty"`
	GitStatusMs float64 `json:"gitStatusMs"`
	// WallRatio and ToPromptRatio are to GitStatusMs.
	WallRatio     float64 `json:"wallRatio"`
	ToPromptRatio float64 `json:"toPromptRatio,omitempty"`
	PeakMiB       float64 `json:"peakMiB,omitempty"`
	GitProcesses  int     `json:"gitProcesses"`
	BytesSent     int     `json:"bytesSent"`
	Calls         int     `json:"calls"`

	Targets []target `json:"targets,omitempty"`
	Refusal string   `json:"refusal,omitempty"`
	Failure string   `json:"failure,omitempty"`
}

// tally is the runs of one row.
type tally struct {
	probe                  *sample
	wall, toPrompt, status []time.Duration
	err                    error
}

// enough reports whether a trial can end after these timed passes, short of -runs.
func enough(passes int, spent time.Duration) bool {
	return passes >= 5 && spent > 2*time.Second || passes >= 3 && spent > 4*time.Second || passes >= 1 && spent > 8*time.Second
}

// measure runs a trial. Its first pass is a probe, which also warms the system's caches.
func (r *repo) measure(t trial) []result {
	tallies := make([]tally, len(t))
	var start time.Time
	for pass := 0; pass <= r.runs && !enough(pass-1, time.Since(start)); pass++ {
		for i := range t {
			if tallies[i].err == nil {
				tallies[i].err = r.once(t[i], &tallies[i])
			}
		}
		if pass == 0 {
			start = time.Now()
		}
	}
	results := make([]result, len(t))
	for i := range t {
		results[i] = tallies[i].result(t[i])
	}
	return results
}

func (r *repo) once(row row, t *tally) error {
	if row.before != nil {
		if err := row.before(); err != nil {
			return err
		}
	}
	status, err := r.run(command{dir: r.dir, argv: []string{"git", "status"}}, false)
	if err != nil {
		return err
	}
	s, err := r.run(row.cmd, t.probe == nil)
	if err != nil {
		return err
	}
	if row.after != nil {
		if err := row.after(); err != nil {
			return err
		}
	}
	if t.probe == nil {
		t.probe = s
	} else {
		t.wall, t.toPrompt, t.status = append(t.wall, s.wall), append(t.toPrompt, s.toPrompt), append(t.status, status.wall)
	}
	return cmp.Or(want("exit code of git status", status.code, 0), s.verify(row.check))
}

func (t tally) result(row row) result {
	res := result{Name: row.name, Peer: row.peer}
	if t.err != nil {
		res.Failure = t.err.Error()
		return res
	}
	res.Runs = len(t.wall)
	res.WallMs = medianMs(t.wall)
	res.ToPromptMs = medianMs(t.toPrompt)
	res.GitStatusMs = medianMs(t.status)
	res.WallRatio, res.ToPromptRatio = res.WallMs/res.GitStatusMs, res.ToPromptMs/res.GitStatusMs
	res.GitProcesses, res.Calls, res.Refusal = t.probe.gits, len(t.probe.prompts), refusal(t.probe)
	for _, p := range t.probe.prompts {
		res.BytesSent += len(p)
	}
	if !row.script {
		res.PeakMiB = float64(t.probe.peakBytes) / (1 << 20)
	}
	return res
}

func medianMs(times []time.Duration) float64 {
	sorted := slices.Sorted(slices.Values(times))
	return float64(sorted[(len(sorted)-1)/2]+sorted[len(sorted)/2]) / 2 / float64(time.Millisecond)
}
