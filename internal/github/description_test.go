package github

import (
	"strings"
	"testing"
)

func TestSpliceKeepsWhatPeopleWrote(t *testing.T) {
	old, fresh := fence("old"), fence("new")
	edited := strings.Replace(old, "old", "old, and a person's remark", 1)
	forged := fence("a\n" + old + "\nb")
	cut, _, _ := strings.Cut(old, endMark)
	for name, c := range map[string][2]string{
		"nothing":            {"", fresh},
		"only theirs":        {"Mine.", "Mine.\n\n" + fresh},
		"around ours":        {"A\n" + old + "\nB", "A\n" + fresh + "\nB"},
		"inside ours":        {edited, edited + "\n\n" + fresh},
		"inside, then ours":  {edited + "\n\n" + old, edited + "\n\n" + fresh},
		"no end mark":        {cut + "Mine.", cut + "Mine.\n\n" + fresh},
		"marks in a finding": {forged + " B", fresh + " B"},
	} {
		if got := Splice(c[0], func(int) string { return "new\n" }); got != c[1] {
			t.Errorf("%s: got\n%s\nwant\n%s", name, got, c[1])
		}
	}
}

func TestSpliceFitsTheLimit(t *testing.T) {
	for _, theirs := range []int{0, 60_000, MaxBody} {
		mine := strings.Repeat("m", theirs)
		got := Splice(mine, func(limit int) string { return strings.Repeat("x", max(limit, 0)) })
		if len(got) > MaxBody || !strings.HasPrefix(got, mine) {
			t.Errorf("with %d bytes of theirs, the description has %d", theirs, len(got))
		}
	}
}

func TestAuthorsPartPairsMarksByTheirDigest(t *testing.T) {
	cut, _, _ := strings.Cut(fence("old"), endMark)
	for description, want := range map[string]string{
		"A\n" + fence("a\n"+fence("old")+"\nb") + "\nB": "A\n\nB",
		cut + "Mine.\n\n" + fence("new"):                cut + "Mine.",
		cut + "Mine.\n\n" + fence("old"):                cut + "Mine.",
	} {
		if got := AuthorsPart(description); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
