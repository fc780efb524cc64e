package prompt

import (
	"testing"

	"gainsay/internal/code/diff"
	"gainsay/internal/code/snapshot"
	"gainsay/internal/text"
)

func TestOnlyAnUnchangedLicenceIsLeftOut(t *testing.T) {
	const licence = "// Copyright 2020 A.\n// All rights reserved.\n\npackage a\n"
	for _, c := range []struct {
		source        string
		changed, want int
	}{{licence, 3, 3}, {licence, 1, 0}, {licence, 2, 0}, {"// Package a adds.\n\npackage a\n", 2, 0}} {
		hunk := diff.Hunk{New: diff.Span{Start: c.changed, End: c.changed + 1}}
		f := snapshot.Mask(&diff.File{Path: "a.go", New: text.Lines(c.source), Hunks: []diff.Hunk{hunk}})
		if got := pastLicence(f); got != c.want {
			t.Errorf("%+v starts at %d", c, got)
		}
	}
}
