package report_test

import (
	"fmt"
	"net/url"
	"slices"
	"strings"
	"testing"

	"gainsay/internal/gate"
	"gainsay/internal/report"
	"gainsay/test/reporttest"
)

type sarifRun struct {
	Tool struct {
		Driver struct{ Rules []struct{ ID string } }
	}
	Invocations []struct{ ExecutionSuccessful bool }
	Results     []struct {
		RuleID, Level       string
		RuleIndex           int
		Message             struct{ Text string }
		PartialFingerprints map[string]string
		Suppressions        []struct{ Justification string }
		Properties          struct{ ID string }
		Locations           []struct {
			PhysicalLocation struct {
				ArtifactLocation struct{ URI string }
				Region           struct{ StartLine int }
			}
		}
	}
}

func sarif(t *testing.T, r report.Report) sarifRun {
	return decode[struct{ Runs []sarifRun }](t, write(t, "sarif", r)).Runs[0]
}

func TestSARIFHasWhatIsStillInTheCode(t *testing.T) {
	run := sarif(t, reporttest.Sample(t, false))
	var got []string
	for _, r := range run.Results {
		at := r.Locations[0].PhysicalLocation
		got = append(got, fmt.Sprint(r.Properties.ID, " ", r.Level, " ", run.Tool.Driver.Rules[r.RuleIndex].ID, " ",
			at.ArtifactLocation.URI, ":", at.Region.StartLine, " ", r.PartialFingerprints["gainsay/v1"], " ", r.Suppressions))
	}
	want := []string{
		"F2 error review/correctness billing/refund.go:46 correctness-46 []",
		"F4 error review/correctness web/refund%20form.ts:2 correctness-2 []",
		"F5 note review/security web/refund%20form.ts:3 security-3 []",
		"F3 warning review/reliability billing/refund.go:50 reliability-50 " +
			"[{accepted risk, waived by a person: Finance reconciles refunds daily.}]",
	}
	if !slices.Equal(got, want) || !run.Invocations[0].ExecutionSuccessful {
		t.Errorf("got %+v and\n%s", run.Invocations, strings.Join(got, "\n"))
	}
}

func TestSARIFOfUnreviewedCodeIsAFailedRun(t *testing.T) {
	r := reporttest.Sample(t, false)
	r.Decision = r.Session.Summary().Decide(gate.Facts{Is: gate.Stamp{Tree: "edited"}.Same})
	if sarif(t, r).Invocations[0].ExecutionSuccessful {
		t.Error("the run is called successful")
	}
}

func TestSARIFNamesAnyFile(t *testing.T) {
	for _, name := range []string{"a b/c#d?e", "c:/x", "100%25", "é/日本", `a\b`, "a\nb\xff", "javascript:x", "[a](b){0}"} {
		results := sarif(t, reporttest.Filled(t, name)).Results
		u, err := url.Parse(results[0].Locations[0].PhysicalLocation.ArtifactLocation.URI)
		if err != nil || u.IsAbs() || u.Path != name+".go" {
			t.Errorf("%q comes back as %#v (%v)", name, u, err)
		}
		outside := results[1].Locations[0].PhysicalLocation
		if outside.ArtifactLocation.URI != "." || outside.Region.StartLine != 0 {
			t.Errorf("a place outside the repository is %+v", outside)
		}
		if text := results[0].Message.Text; strings.Contains(text, "](") || strings.Contains(text, "){0}") {
			t.Errorf("%q has a link or a placeholder", text)
		}
	}
}
