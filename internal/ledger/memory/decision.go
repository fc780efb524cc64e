package memory

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"gainsay/internal/code/diff"
	"gainsay/internal/disk"
	"gainsay/internal/finding"
)

// Decision is a person's dismissal of a finding. It holds for as long as the finding's code is the same.
type Decision struct {
	ID         string             `json:"id"`
	Time       time.Time          `json:"time"`
	Resolution finding.Resolution `json:"resolution"`
	Note       string             `json:"note"`

	File     string           `json:"file"`
	Line     int              `json:"line"`
	Title    string           `json:"title"`
	Severity finding.Severity `json:"severity"`
	Category string           `json:"category"`
	Why      string           `json:"why"`
	Quote    string           `json:"quote"`
	Source   finding.Source   `json:"source"`
	Rule     string           `json:"rule,omitempty"`
	// Removed is true if Quote is of lines that the change removed.
	Removed bool `json:"removed,omitempty"`
	// Distinct is true if another finding stood on the same line, which the decision must never be taken to cover.
	Distinct    bool   `json:"distinct,omitempty"`
	Fingerprint string `json:"fingerprint"`
	CodeID      string `json:"codeId"`

	// Revoked is true once a person has taken it back. That overrides a shared copy.
	Revoked bool `json:"revoked,omitempty"`
}

// DecisionID names the decision on a finding with its present code.
func DecisionID(f *finding.Finding) string {
	return "D" + keyOf(f.File, f.Fingerprint, f.CodeID)[:10]
}

// DecisionOn returns the decision that closed f.
func DecisionOn(f *finding.Finding) Decision {
	return Decision{
		ID:          DecisionID(f),
		Time:        f.Last().Time,
		Resolution:  f.Resolution,
		Note:        string(f.ResolutionNote),
		File:        f.File,
		Line:        f.Line,
		Title:       f.Title,
		Severity:    f.Severity,
		Category:    f.Category,
		Why:         f.Why,
		Quote:       f.Quote,
		Source:      f.Source,
		Rule:        f.Rule,
		Fingerprint: f.Fingerprint,
		CodeID:      f.CodeID,
	}
}

// Closed reports whether f was closed by d.
func (d Decision) Closed(f *finding.Finding) bool {
	return f.DismissedByPerson() && (f.Last().Decision == d.ID || f.Fingerprint == d.Fingerprint && f.Last().CodeID == d.CodeID)
}

// Finding returns the finding that d dismissed, as yet open.
func (d Decision) Finding() finding.Finding {
	f := finding.Finding{
		Title:       d.Title,
		Severity:    d.Severity,
		Category:    d.Category,
		File:        d.File,
		Line:        d.Line,
		Why:         d.Why,
		Quote:       d.Quote,
		Section:     finding.Issue,
		Source:      d.Source,
		Rule:        d.Rule,
		Distinct:    d.Distinct,
		Fingerprint: d.Fingerprint,
		CodeID:      d.CodeID,
	}
	if d.Removed {
		f.Code = []diff.Row{{Mark: "-", Number: d.Line, Text: d.Quote}}
	}
	return f
}

// ParseDecision reads one, and reports whether it is well formed.
func ParseDecision(data []byte) (d Decision, ok bool) {
	err := json.Unmarshal(data, &d)
	dismisses := d.Resolution.Exception() || d.Resolution == finding.FalsePositive
	wellNamed := len(d.ID) == 11 && d.ID[0] == 'D' && strings.Trim(d.ID[1:], "0123456789abcdef") == ""
	return d, err == nil && dismisses && wellNamed && d.CodeID != "" && d.Severity.Rank() >= 0
}

// maxDecisions bounds the memory's decisions. The oldest give way.
const maxDecisions = 10_000

func (m Memory) decisionsDir() string { return filepath.Join(m.dir, "decisions") }

// Decide stores decisions, in place of any with the same ids.
func (m Memory) Decide(ctx context.Context, decisions ...Decision) error {
	return m.write(ctx, func() error {
		err := os.MkdirAll(m.decisionsDir(), 0o700)
		for _, d := range decisions {
			data, _ := json.Marshal(d) // plain fields always encode
			err = errors.Join(err, disk.ReplaceSync(m.fileOf(d), append([]byte(checksum(data)+"\n"), data...)))
		}
		if entries, _ := os.ReadDir(m.decisionsDir()); len(entries) > maxDecisions {
			all := m.Decisions(nil)
			for _, d := range all[min(len(all), maxDecisions):] {
				err = errors.Join(err, os.Remove(m.fileOf(d)))
			}
		}
		return err
	})
}

// ForgetDecisions removes them all. Unlike taking them back, that leaves the shared ones in force.
func (m Memory) ForgetDecisions() error { return os.RemoveAll(m.decisionsDir()) }

// fileOf begins with the key of the decision's path, so that a review reads only those that it needs.
func (m Memory) fileOf(d Decision) string {
	return filepath.Join(m.decisionsDir(), keyOf(d.File)+d.ID)
}

// Decisions returns those about paths, or all if paths is nil, newest first. It includes the revoked ones.
func (m Memory) Decisions(paths []string) (decisions []Decision) {
	wanted := map[string]bool{}
	for _, path := range paths {
		wanted[keyOf(path)] = true
	}
	entries, _ := os.ReadDir(m.decisionsDir()) // most repositories have none
	for _, entry := range entries {
		key := entry.Name()[:min(len(entry.Name()), keyLength)]
		if paths != nil && !wanted[key] {
			continue
		}
		name := filepath.Join(m.decisionsDir(), entry.Name())
		stored, _ := os.ReadFile(name) // what cannot be read decides nothing
		sum, data, _ := bytes.Cut(stored, []byte("\n"))
		// Under another name it is what a killed writer left, which taking the decision back would not reach.
		if d, ok := ParseDecision(data); ok && string(sum) == checksum(data) && strings.HasSuffix(name, d.ID) {
			decisions = append(decisions, d)
		}
	}
	slices.SortFunc(decisions, func(a, b Decision) int { return cmp.Or(b.Time.Compare(a.Time), cmp.Compare(a.ID, b.ID)) })
	return decisions
}
