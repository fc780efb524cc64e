package cli

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"gainsay/internal/cli/term"
	"gainsay/internal/code/git"
	"gainsay/internal/fault"
	"gainsay/internal/ledger/memory"
	"gainsay/internal/worktree"
)

type logCmd struct {
	Branch string `placeholder:"NAME" help:"Only the reviews of this branch."`
	Path   string `placeholder:"PATH" help:"Only those that covered this file, folder or glob."`
	Since  string `placeholder:"DATE" help:"Only those from this day (2027-01-31), or from so many days ago (7d)."`
	Until  string `placeholder:"DATE" help:"Only those up to the end of this day."`
	Limit  uint   `short:"n" default:"20" placeholder:"N" help:"List the newest N, by default 20, or with 0 all."`
}

func (c *logCmd) Run(a *app, w *worktree.Worktree) (err error) {
	filter := memory.Filter{Branch: git.ShortRef(c.Branch)}
	if filter.Since, _, err = period(c.Since); err != nil {
		return err
	}
	if _, filter.Until, err = period(c.Until); err != nil {
		return err
	}
	if c.Path != "" {
		if filter.Path, err = a.fromRoot(w.Repo.Root, []string{c.Path}); err != nil {
			return err
		}
	}
	entries := w.Memory().Log(filter)
	doc := struct {
		Reviews []memory.Entry `json:"reviews"`
		Totals  memory.Totals  `json:"totals"`
	}{entries, memory.Sum(entries)}
	if c.Limit > 0 {
		doc.Reviews = entries[:min(uint(len(entries)), c.Limit)]
	}
	return a.print(doc, func(p *term.Page) { p.Log(doc.Reviews, doc.Totals) })
}

// period returns the start and the end of a local day, or a moment twice.
func period(date string) (start, end time.Time, err error) {
	if days, err := strconv.ParseUint(strings.TrimSuffix(date, "d"), 10, 16); err == nil && strings.HasSuffix(date, "d") {
		date = time.Now().AddDate(0, 0, -int(days)).Format(time.DateOnly)
	}
	if day, err := time.ParseInLocation(time.DateOnly, date, time.Local); err == nil {
		return day, day.AddDate(0, 0, 1), nil
	}
	moment, err := time.Parse(time.RFC3339, date)
	if err != nil && date != "" {
		return start, end, fault.Usage(fmt.Sprintf("%.60q is no date; write 2027-01-31, 2027-01-31T09:00:00Z or 7d", date))
	}
	return moment, moment, nil
}
