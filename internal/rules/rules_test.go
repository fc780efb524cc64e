package rules

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gainsay/internal/code/diff"
	"gainsay/internal/finding"
	"gainsay/internal/text"
)

// edit builds a changed file from lines that start with "+", "-" or a space.
func edit(path string, rows []string) *diff.File {
	f := &diff.File{Path: path, OldPath: path, Status: diff.Modified, OldMode: diff.ModeFile, NewMode: diff.ModeFile}
	for _, row := range rows {
		mark, line := (row + " ")[0], row[min(1, len(row)):]
		at := diff.Hunk{Old: diff.Span{Start: len(f.Old), End: len(f.Old)}, New: diff.Span{Start: len(f.New), End: len(f.New)}}
		if mark != '+' {
			f.Old = append(f.Old, line)
		}
		if mark != '-' {
			f.New = append(f.New, line)
		}
		if mark == ' ' {
			continue
		}
		if n := len(f.Hunks); n == 0 || f.Hunks[n-1].Old.End != at.Old.End || f.Hunks[n-1].New.End != at.New.End {
			f.Hunks = append(f.Hunks, at)
		}
		last := &f.Hunks[len(f.Hunks)-1]
		last.Old.End, last.New.End = len(f.Old), len(f.New)
	}
	if len(f.Old) == 0 {
		f.Status, f.OldMode = diff.Added, ""
	}
	return f
}

func idOf(value string) string { return fmt.Sprint(len(value)) }

func run(files ...*diff.File) []finding.Finding { return Run(Input{Files: files, SecretID: idOf}) }

func verdict(f finding.Finding) string {
	switch {
	case f.Section == finding.Question:
		return "question"
	case f.Severity == finding.Low:
		return "low"
	}
	return "block"
}

func generate(n int) string {
	const alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789"
	source, out := rand.New(rand.NewPCG(uint64(n), 1)), make([]byte, n)
	for i := range out {
		out[i] = alphabet[source.IntN(len(alphabet))]
	}
	return string(out)
}

// TestCases runs the cases in testdata. Each is "=== name", a line "want VERDICT RULE LINE"
// for each finding, and its files, each under "@@ path".
func TestCases(t *testing.T) {
	fill := strings.NewReplacer("«token»", "ghp_"+generate(36), "«random»", generate(64), "«short»", generate(32),
		"«begin»", "-----BEGIN PRIVATE"+" KEY-----", "«end»", "-----END PRIVATE"+" KEY-----")
	names, _ := filepath.Glob("testdata/*.txt")
	if len(names) == 0 {
		t.Fatal("no cases")
	}
	for _, name := range names {
		data, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		for _, c := range strings.Split("\n"+fill.Replace(string(data)), "\n=== ")[1:] {
			parts := strings.Split(c, "\n@@ ")
			head := text.Lines(parts[0])
			t.Run(head[0], func(t *testing.T) {
				var files []*diff.File
				for _, part := range parts[1:] {
					rows := text.Lines(part)
					files = append(files, edit(rows[0], rows[1:]))
				}
				var got []string
				for _, f := range run(files...) {
					got = append(got, fmt.Sprint("want ", verdict(f), " ", f.Rule, " ", f.Line))
					checkFilled(t, f)
				}
				if !slices.Equal(got, head[1:]) {
					t.Errorf("got %q, expected %q", got, head[1:])
				}
			})
		}
	}
}

func checkFilled(t *testing.T, f finding.Finding) {
	t.Helper()
	hasBlank := slices.Contains([]string{f.Title, f.Why, f.Fix, f.Category, f.File, f.Quote}, "")
	if hasBlank || f.Source != finding.Rules || (f.Doubt != "") != (f.Section == finding.Question) {
		t.Errorf("incomplete finding: %+v", f)
	}
	if all := fmt.Sprint(f); strings.Contains(all, generate(36)[:12]) || strings.Contains(all, generate(64)[:12]) {
		t.Errorf("the finding shows a secret: %+v", f)
	}
}

func TestSecretFiles(t *testing.T) {
	for name, want := range map[string]string{
		".env": "block", "api/.env.production": "block", ".env.development.local": "block", "deploy/id_rsa": "block",
		"tls/ca-key.pem": "block",
		".env.test":      "question", ".envrc": "question", "tls/cert.pem": "question", "testdata/server.key": "question",
		"app/debug.keystore": "question",
	} {
		if got := Run(Input{SecretFiles: []diff.Blob{{Path: name}},
			SecretID: idOf}); len(got) != 1 || verdict(got[0]) != want || got[0].File != name {
			t.Errorf("%s: got %+v, want %s", name, got, want)
		}
	}
}

func TestASecretIsKnownByItsWholeValue(t *testing.T) {
	ids := func(rows ...string) (all []string) {
		in := Input{Files: []*diff.File{edit("a.py", rows)}, SecretID: func(value string) string { return value }}
		for _, f := range Run(in) {
			all = append(all, f.CodeID)
		}
		return all
	}
	var rows, tokens []string
	for n := range 2 * maxPerRule {
		tokens = append(tokens, "ghp_"+generate(36+n))
		rows = append(rows, "+f("+strings.Repeat("x, ", maxQuote)+`"`+tokens[n]+`")`)
	}
	if got := ids(rows...); !slices.Equal(got, tokens) {
		t.Errorf("far along lines that mask alike: got %q", got)
	}
	got := ids(" -----BEGIN PRIVATE"+" KEY-----", " "+generate(64), "-"+generate(63), "+"+generate(65))
	if !slices.Equal(got, []string{generate(64) + "\n" + generate(65)}) {
		t.Errorf("a key whose second row was edited: got %q", got)
	}
}

func skippedTests(n int) []string {
	rows := []string{" package a"}
	for i := range n {
		rows = append(rows, fmt.Sprintf(" func Test%d(t *testing.T) {", i), "+\tt.Skip()", " }")
	}
	return rows
}

func TestFindingsAreCappedAndKeepTheirIdentity(t *testing.T) {
	quotes := func(rows []string) (all []string) {
		for _, f := range run(edit("a_test.go", rows)) {
			all = append(all, f.Quote)
		}
		return all
	}
	rows := skippedTests(20)
	before := quotes(rows)
	if len(slices.Compact(slices.Clone(before))) != maxPerRule {
		t.Fatalf("got %q, want %d different quotes", before, maxPerRule)
	}
	if after := quotes(slices.Delete(rows, 2, 3)); !slices.Equal(after[:maxPerRule-1], before[1:]) {
		t.Errorf("after the first was fixed: got %q, had %q", after, before)
	}
}

func TestOnlyRegularFilesAreRead(t *testing.T) {
	f := edit("link.json", []string{"+../real.json"})
	f.NewMode = diff.ModeSymlink
	if got := run(f); len(got) != 0 {
		t.Errorf("got %+v", got)
	}
}

func FuzzRun(f *testing.F) {
	names, _ := filepath.Glob("testdata/*.txt")
	for _, name := range names {
		data, err := os.ReadFile(name)
		if err != nil {
			f.Fatal(err)
		}
		for _, part := range strings.Split(string(data), "\n@@ ")[1:] {
			part, _, _ = strings.Cut(part, "\n=== ")
			path, rows, _ := strings.Cut(part, "\n")
			f.Add(path, rows)
		}
	}
	f.Fuzz(func(t *testing.T, path, rows string) {
		file := edit(path, text.Lines(rows))
		for _, found := range run(file) {
			if found.Line < 1 || found.Line > len(file.New) {
				t.Errorf("line %d is not in the file", found.Line)
			}
		}
	})
}

// BenchmarkRun reviews 500 new files of this project's own Go, 5 KB each on average.
func BenchmarkRun(b *testing.B) {
	names, _ := filepath.Glob("../*/*.go")
	var files []*diff.File
	size := 0
	for i := range 500 {
		data, err := os.ReadFile(names[i%len(names)])
		if err != nil {
			b.Fatal(err)
		}
		size += len(data)
		files = append(files, edit(names[i%len(names)], text.Lines("+"+strings.ReplaceAll(string(data), "\n", "\n+"))))
	}
	b.SetBytes(int64(size))
	for b.Loop() {
		run(files...)
	}
}

func TestUnsentFilesExcuseNothing(t *testing.T) {
	test := edit("cart_test.py", []string{" def test_total():", "     cart = Cart()", "-    assert cart.grand_total() == 3"})
	bundle := edit("client.py", []string{"-def grand_total():", "-    return 3", "+    assert cart.grand_total() == 3"})
	alone, got := run(test), Run(Input{Files: []*diff.File{test}, Unsent: []*diff.File{bundle}, SecretID: idOf})
	if len(alone) != 1 || len(got) != 1 || verdict(got[0]) != verdict(alone[0]) {
		t.Errorf("got %+v, and without the unsent file %+v", got, alone)
	}
}
