package bundle

import (
	"slices"
	"strings"
	"testing"

	"gainsay/internal/code/diff"
	"gainsay/internal/code/outline"
	"gainsay/internal/text"
)

func TestANewMethodDoesNotBringItsWholeClass(t *testing.T) {
	other := strings.Repeat("  other() {\n    return 0;\n  }\n\n", 20)
	f := newFile(&diff.File{Path: "a.ts", New: text.Lines("class A {\n" + other + "  added() {\n    return 1;\n  }\n\n" + other + "}\n")})
	if got := f.Function(diff.Span{Start: 81, End: 85}); !slices.Equal(got, []diff.Span{{Start: 81, End: 84}}) {
		t.Errorf("got %v", got)
	}
}

func TestEnclosingAgreesWithTheWholeOutline(t *testing.T) {
	method := "  m() {\n" + strings.Repeat("    step();\n", stretch/3) + "  }\n"
	f := newFile(&diff.File{Path: "a.ts", New: text.Lines(strings.Repeat("class A {\n"+strings.Repeat(method, 7)+"}\n\n", 3))})
	for line := -1; line <= len(f.New); line++ {
		got, _ := f.Enclosing(line)
		if want, _ := outline.Enclosing(f.Symbols(), line); got.Span != want.Span {
			t.Fatalf("line %d is in %v, want %v", line, got.Span, want.Span)
		}
	}
}

func TestOnlyAnUnchangedLicenceIsLeftOut(t *testing.T) {
	const licence = "// Copyright 2020 A.\n// All rights reserved.\n\npackage a\n"
	for _, c := range []struct {
		source        string
		changed, want int
	}{{licence, 3, 3}, {licence, 1, 0}, {licence, 2, 0}, {"// Package a adds.\n\npackage a\n", 2, 0}} {
		f := newFile(&diff.File{Path: "a.go", New: text.Lines(c.source), Hunks: []diff.Hunk{{New: diff.Span{Start: c.changed, End: c.changed + 1}}}})
		if got := f.pastLicence(); got != c.want {
			t.Errorf("%+v starts at %d", c, got)
		}
	}
}

func TestContributingKeepsWhatIsAboutCode(t *testing.T) {
	process := strings.Repeat("Fork it, and sign the agreement.\n", 50)
	style := "## Coding style\nNo globals.\n```sh\n# not a heading\n```\n### Imports\nSorted.\n"
	if got := aboutCode("# Contributing\n" + process + "## Code of conduct\nBe kind.\n" + style + "## Releases\nMonthly.\n"); got != style {
		t.Errorf("got %q", got)
	}
	for _, whole := range []string{process, "# Contributing\n## Anything\nKeep it small.\n"} {
		if got := aboutCode(whole); got != whole {
			t.Errorf("got %q", got)
		}
	}
}
