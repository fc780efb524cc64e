package report_test

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"gainsay/internal/caller"
	"gainsay/internal/finding"
	"gainsay/internal/gate"
	"gainsay/internal/report"
	"gainsay/internal/text"
	"gainsay/test/reporttest"
)

var update = flag.Bool("update", false, "rewrite the golden files")

func write(t testing.TB, format string, r report.Report) string {
	t.Helper()
	var b strings.Builder
	if err := report.Write(&b, format, r); err != nil {
		t.Fatal(err)
	}
	return b.String()
}

// everything returns all that can be written of r, by name.
func everything(t *testing.T, r report.Report) map[string]string {
	all := map[string]string{"pull request": report.PullRequestBody(r, 60000)}
	for _, format := range report.Formats {
		all[format] = write(t, format, r)
	}
	return all
}

func decode[T any](t *testing.T, s string) (v T) {
	t.Helper()
	if err := json.Unmarshal([]byte(s), &v); err != nil {
		t.Fatal(err)
	}
	return v
}

func wantAll(t *testing.T, got string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(got, part) {
			t.Errorf("no %q in:\n%s", part, got)
		}
	}
}

func TestGolden(t *testing.T) {
	open, passed := reporttest.Sample(t, false), reporttest.Sample(t, true)
	for name, got := range map[string]string{
		"report.md":           write(t, "markdown", open),
		"annotations.txt":     write(t, "github", open),
		"pull-request.md":     report.PullRequestBody(passed, 60000),
		"pull-request-cut.md": report.PullRequestBody(passed, 1200),
		"comment.md":          report.Comment(open.Session.Finding("F2"), ""),
	} {
		path := filepath.Join("testdata", name)
		if *update {
			if err := os.WriteFile(path, []byte(got), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		if want, err := os.ReadFile(path); err != nil || !slices.Equal(text.Lines(string(want)), text.Lines(got)) {
			t.Errorf("%s differs (%v); if that is meant, run with -update:\n%s", name, err, got)
		}
	}
}

func TestJSON(t *testing.T) {
	type document struct {
		Gated       bool
		Round       int
		Verdict     gate.Verdict
		Reasons     []gate.Reason
		Findings    []finding.Finding
		Rounds      []gate.Round
		Assessments []gate.Assessment
		Usage       gate.Usage
	}
	doc := decode[document](t, write(t, "json", reporttest.Sample(t, false)))
	if !doc.Gated || doc.Round != 2 || doc.Verdict != gate.Unresolved || doc.Reasons[0].Code != gate.OpenFindings ||
		len(doc.Findings) != 6 || doc.Findings[0].ID != "F2" || len(doc.Rounds) != 2 || len(doc.Assessments) != 1 ||
		doc.Usage.Calls != 3 || doc.Usage.InputTokens != 18400+9200+7300 {
		t.Errorf("got %+v", doc)
	}
	const odd = "a\u009b\u202e\U000e0041\x7f<é"
	if got := decode[document](t, write(t, "json", reporttest.Filled(t, odd))).Findings[0].Title; got != odd {
		t.Errorf("the title came back as %q", got)
	}
}

func TestNoSession(t *testing.T) {
	r := report.Report{Decision: gate.Summary{}.Decide(gate.Facts{})}
	for name, got := range everything(t, r) {
		if !strings.Contains(got, "The change has not been reviewed.") || name == "json" && strings.Contains(got, "null") {
			t.Errorf("%s:\n%s", name, got)
		}
	}
}

func TestErrors(t *testing.T) {
	if err := report.Write(io.Discard, "pdf", report.Report{}); err == nil || !strings.Contains(err.Error(), "markdown, json") {
		t.Errorf("an unknown format gives %v", err)
	}
	closed, w := io.Pipe()
	closed.Close()
	for _, format := range report.Formats {
		if err := report.Write(w, format, reporttest.Sample(t, false)); !errors.Is(err, io.ErrClosedPipe) {
			t.Errorf("%s to a closed pipe gives %v", format, err)
		}
	}
}

func TestNitpicksAreCountedUnlessAskedFor(t *testing.T) {
	r := reporttest.Sample(t, false)
	for _, r.Nitpicks = range []bool{false, true} {
		for name, got := range everything(t, r) {
			shown, counted := strings.Contains(got, "says little"), strings.Contains(got, "1 nitpick not shown")
			hasProse := name != "sarif" && name != "gitlab"
			if shown != (r.Nitpicks || name == "json") || hasProse && shown == counted {
				t.Errorf("%s with Nitpicks %v: shown %v, counted %v", name, r.Nitpicks, shown, counted)
			}
		}
	}
}

func TestTheMachineStaysOut(t *testing.T) {
	r := reporttest.Sample(t, false)
	s := r.Session
	r.Root = "/srv/private-dir/shop"
	stamp := gate.Stamp{Tree: "t", Content: "c"}
	failure := `corp: unreachable (Post "` + reporttest.PolicyURL + `": dial tcp 10.1.2.3:8000: ` +
		`lookup models.corp.example); see /opt/private-dir/run.sh or D:\private-dir\run.cmd`
	s.SetOwner(caller.Agent{ID: "private-owner"})
	reviewer := gate.Reviewer{Name: "corp", Model: "/data/private-dir/q4.gguf"}
	s.Record(gate.Result{
		Round: gate.Round{Stamp: stamp, Failure: failure, Reviewers: []gate.Reviewer{reviewer}},
		Firing: []finding.Finding{{
			Source:   finding.Check,
			Section:  finding.Issue,
			Severity: finding.High,
			Title:    "/opt/private-dir/lint fails",
			Quote:    "/srv/private-dir/shop/a_test.go:12: no\n\t/home/private-user/go/x.go:3",
		}},
	})
	partial := []gate.SeatOpinion{{Seat: reviewer.Model}}
	s.Assess(gate.Assessment{Mode: gate.ModeStep, Target: "x", Failure: failure, Partial: partial})
	const note = `Ran in /srv/private-dir/shop, /Users/private-user/a.md and C:\Users\private user\b.md; /api/v1/refunds is fine.`
	if err := s.Waive([]string{"F2"}, "", note, "c"); err != nil {
		t.Fatal(err)
	}
	r.Decision = s.Summary().Decide(gate.Facts{Is: stamp.Same})
	r.Decision.Unsent = []string{"/home/private-user/a.go"}
	s.Rounds[0].Unsent = r.Decision.Unsent
	before, _ := json.Marshal(s)
	all := everything(t, r)
	all["comment"] = report.Comment(s.Finding("F7"), r.Root)
	waived := report.Comment(s.Finding("F2"), r.Root)
	if strings.Contains(waived, "private") {
		t.Errorf("a comment names the machine:\n%s", waived)
	}
	leak := regexp.MustCompile(`.{0,40}(private|corp\.example|10\.1\.2).{0,40}`)
	for name, got := range all {
		if found := leak.FindString(got); found != "" {
			t.Errorf("%s has %q", name, found)
		}
	}
	wantAll(t, all["markdown"], "./a_test.go:12", "/api/v1/refunds", "corp: unreachable", "…/run.sh")
	for name, got := range all {
		if name != "pull request" && !strings.Contains(got, "a_test.go:12: no") {
			t.Errorf("%s lacks the check's output", name)
		}
	}
	if after, _ := json.Marshal(s); string(after) != string(before) {
		t.Error("writing changed the session")
	}
}

func TestNothingActsOnATerminal(t *testing.T) {
	for name, got := range everything(t, reporttest.Filled(t, reporttest.Attack)) {
		if text.Safe(got) != got {
			t.Errorf("%s has a control character", name)
		}
	}
}

func TestAnnotationsCannotBeForged(t *testing.T) {
	command := regexp.MustCompile(`^::(?:error|warning|notice) (?:file=([^:,]+),(?:line=\d+,)?)?title=[^:,]+::.+$`)
	undo := strings.NewReplacer("%25", "%", "%0A", "\n", "%3A", ":", "%2C", ",")
	const name = "a,line=9::b%0A\n::error::c"
	for _, x := range []string{reporttest.Attack, name} {
		lines := text.Lines(write(t, "github", reporttest.Filled(t, x)))
		if len(lines) != 5 {
			t.Fatalf("want the verdict and 4 unclosed findings, got %q", lines)
		}
		for _, line := range lines {
			if !command.MatchString(line) {
				t.Fatalf("%q is not one command", line)
			}
		}
		if file := undo.Replace(command.FindStringSubmatch(lines[1])[1]); x == name && file != name+".go" {
			t.Errorf("the runner would read the file as %q", file)
		}
	}
}

func TestCriteriaMetOnEarlierCodeSaySo(t *testing.T) {
	r := reporttest.Sample(t, false)
	r.Session.Now = r.Session.Now.Add(time.Minute)
	r.Session.Record(gate.Result{Round: gate.Round{Stamp: gate.Stamp{Tree: "new", Content: "new"}}})
	wantAll(t, report.PullRequestBody(r, 60000), "| met on earlier code |", "Adds partial refunds")
}

func TestDroppedCriteriaAreListedOnceAndKeepTheirIDs(t *testing.T) {
	r := reporttest.Sample(t, false)
	first := r.Session.Gate.Criteria[0]
	if err := r.Session.Waive([]string{"C1", "C2"}, "", "misread", "c"); err != nil {
		t.Fatal(err)
	}
	if n := strings.Count(report.PullRequestBody(r, 60000), "| "+first); n != 1 {
		t.Errorf("the criterion is in %d rows", n)
	}
	type document struct {
		Session struct{ DroppedCriteria []gate.DroppedCriterion }
	}
	if dropped := decode[document](t, write(t, "json", r)).Session.DroppedCriteria; dropped[1].ID != "C2" {
		t.Errorf("got %+v", dropped)
	}
}

func TestTreesThatMayHoldASecretAreHidden(t *testing.T) {
	const tree = "0123456789abcdef"
	r := reporttest.Sample(t, false)
	step := r.Session.Assess(gate.Assessment{Mode: gate.ModeStep, From: tree, Stamp: gate.Stamp{Tree: tree, Content: "c"}})
	printed, _ := json.Marshal(step)
	for _, got := range []string{write(t, "json", r), report.WithoutDigests(string(printed), true)} {
		if strings.Contains(got, tree) {
			t.Errorf("the tree is in:\n%s", got)
		}
	}
}

func TestUnreadWorkIsNoCleanBill(t *testing.T) {
	r := reporttest.Sample(t, true)
	r.Decision.Reasons = []gate.Reason{{Code: gate.UnreadWork, Message: "A stash was not read."}}
	wantAll(t, write(t, "gitlab", r), "A stash was not read.")
	wantAll(t, write(t, "sarif", r), `"executionSuccessful": false`)
}

func TestPageShowsEachFindingOnce(t *testing.T) {
	r := reporttest.Sample(t, false)
	for _, want := range []int{1, 5} { // with the diff, only the fixed finding's code is gone from it
		page := write(t, "html", r)
		cards, own := strings.Count(page, `<details class="finding`), strings.Count(page, "<h4>As found")
		if cards != 5 || own != want {
			t.Errorf("%d findings, %d with their own code; want 5 and %d", cards, own, want)
		}
		r.Patches = nil
	}
}

func TestTokensThatNobodyCountedAreNotZero(t *testing.T) {
	r := reporttest.Sample(t, false)
	r.Session.Rounds[0].Usage = gate.Usage{Calls: 1}
	wantAll(t, write(t, "markdown", r), "| 1 | not reported | not reported |", "| 3 | 16,500+ | 1,495+ |")

	r.Session.Rounds, r.Session.Assessments = r.Session.Rounds[:1], nil
	page := write(t, "html", r)
	wantAll(t, page, "<td>not reported</td>")
	if strings.Contains(page, "<dt>Tokens") {
		t.Error("the page's figures have tokens")
	}
}

func TestGitLab(t *testing.T) {
	type issue struct {
		Description, Fingerprint, Severity string
		Check                              string `json:"check_name"`
		Location                           struct {
			Path  string
			Lines struct{ Begin int }
		}
	}
	var got []string
	for _, i := range decode[[]issue](t, write(t, "gitlab", reporttest.Sample(t, false))) {
		got = append(got, fmt.Sprintf("%s %s %s:%d", i.Severity, i.Check, i.Location.Path, i.Location.Lines.Begin))
	}
	want := []string{
		"blocker review/correctness billing/refund.go:46",
		"blocker review/correctness web/refund form.ts:2",
		"info review/security web/refund form.ts:3",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}

	// GitLab drops an entry that lacks a place or repeats a fingerprint.
	r := reporttest.Filled(t, "x")
	for _, f := range r.Session.Findings {
		f.Fingerprint = "same"
	}
	seen := map[string]bool{}
	for _, i := range decode[[]issue](t, write(t, "gitlab", r)) {
		placed := filepath.IsLocal(i.Location.Path) && i.Location.Lines.Begin > 0
		if seen[i.Fingerprint] || !placed {
			t.Errorf("GitLab would drop %+v", i)
		}
		seen[i.Fingerprint] = true
	}
	if len(seen) < 4 {
		t.Errorf("only %d entries", len(seen))
	}
}

func BenchmarkThousandFindings(b *testing.B) {
	r := reporttest.Large(b, 1000)
	r.Root = "/srv/shop"
	for _, format := range report.Formats {
		b.Run(format, func(b *testing.B) {
			for b.Loop() {
				write(b, format, r)
			}
		})
	}
	b.Run("pull request", func(b *testing.B) {
		for b.Loop() {
			report.PullRequestBody(r, 60000)
		}
	})
}

func TestTokensOfAPanelInWhichOneReviewerDoesNotCount(t *testing.T) {
	usage := gate.Usage{Calls: 1, InputTokens: 1200, OutputTokens: 30}
	usage.Add(gate.Usage{Calls: 1, Uncounted: 1})
	s := &gate.Session{Rounds: []gate.Round{{Number: 1, Usage: usage}, {Number: 2}}}
	r := report.Report{Session: s}
	if rows := strings.Count(write(t, "markdown", r), "| 2 | 1,200+ | 30+ |"); rows != 2 {
		t.Errorf("%d rows have a plus, want the round's and the total", rows)
	}
	wantAll(t, write(t, "html", r), "<dd>1,200&#43;</dd>")
}
