package prompt

import (
	"fmt"
	"slices"
	"strings"

	"gainsay/internal/code/diff"
	"gainsay/internal/code/outline"
	"gainsay/internal/code/snapshot"
	"gainsay/internal/text"
)

// pastLicence returns the index at which a file starts, less an unchanged licence comment.
func pastLicence(f *snapshot.File) int {
	end, licence := 0, false
	for ; end < len(f.New) && end < f.Hunks[0].New.Start; end++ {
		line := strings.TrimSpace(f.New[end])
		if !slices.ContainsFunc([]string{"// ", "/*", "*", "# "}, func(mark string) bool { return strings.HasPrefix(line+" ", mark) }) {
			break
		}
		licence = licence || strings.Contains(line, "Copyright") || strings.Contains(line, "License")
	}
	if licence && f.Blank(end) && end < f.Hunks[0].New.Start && outline.FamilyOf(f.Path) != "" {
		return end + 1
	}
	return 0
}

// maxOutlineNames bounds the outline of one file.
const maxOutlineNames = 60

// outlineOf names the functions and types that spans do not show, those nearest to the first of them if there are many.
func outlineOf(f *snapshot.File, spans []diff.Span) string {
	var names []string
	before := 0
	for _, sym := range f.Symbols() {
		if (sym.Kind == outline.Func || sym.Kind == outline.Type) && !sym.Local && !covers(spans, sym.Head) {
			names = append(names, fmt.Sprintf("%s:%d", text.Clip(text.Line(sym.Name), 40), sym.Head+1))
			if sym.Head < f.Hunks[0].New.Start {
				before++
			}
		}
	}
	if len(names) == 0 {
		return ""
	}
	label := "Also in this file"
	if len(names) > maxOutlineNames {
		label += fmt.Sprintf(", of %d", len(names))
		first := min(max(before-maxOutlineNames/2, 0), len(names)-maxOutlineNames)
		names = names[first : first+maxOutlineNames]
	}
	return label + ":\n> " + strings.Join(names, " ") + "\n"
}
