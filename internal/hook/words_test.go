package hook

import (
	"slices"
	"testing"
)

func TestSplitFlags(t *testing.T) {
	known := map[string]bool{"base": true, "with": true, "all": false}
	for _, c := range []struct {
		line, text string
		flags      []string
	}{
		{"", "", nil},
		{"--base main focus on the SQL", "focus on the SQL", []string{"--base", "main"}},
		{"the SQL  --with=codex --all\n", "the SQL", []string{"--with", "codex", "--all"}},
		{"is --all handled?", "is --all handled?", nil},
		{"-rf and --force", "-rf and --force", nil},
		{"--all=no", "--all=no", nil},
		{"--all -- --base main", "--base main", []string{"--all"}},
		{`--base "a b" it's 'odd`, "it's 'odd", []string{"--base", "a b"}},
		{`--base='it's mine' x`, "x", []string{"--base", "it's mine"}},
		{"--base “a b”", "", []string{"--base", "a b"}},
		{`--base ""`, "", []string{"--base", ""}},
		{`"the SQL"`, "the SQL", nil},
		{`"a" and "b"`, `"a" and "b"`, nil},
		{"'tis $(x) `y`\nEOF\n\\", "'tis $(x) `y`\nEOF\n\\", nil},
		{"--base", "", []string{"--base"}},
	} {
		if flags, text := splitFlags(c.line, known); text != c.text || !slices.Equal(flags, c.flags) {
			t.Errorf("%q gives %q and %q", c.line, flags, text)
		}
	}
}

func TestTypedWaiver(t *testing.T) {
	known := map[string]bool{"as": true, "note": true}
	for line, want := range map[string][]string{
		"F1 it's fine":                    {"--note", "it's fine", "F1"},
		"f1, F2,F3 and A1: F4 covers it":  {"--note", "F4 covers it", "f1", "F2", "F3", "A1"},
		"F1 and nothing calls it":         {"--note", "and nothing calls it", "F1"},
		"F1 task is out of scope":         {"--note", "task is out of scope", "F1"},
		"task dropped":                    {"--note", "dropped", "task"},
		"F1 u32 cannot overflow":          {"--note", "u32 cannot overflow", "F1"},
		"F1, C2 C3 are misread":           {"--note", "are misread", "F1", "C2", "C3"},
		"F1 A rare case":                  {"--note", "A rare case", "F1"},
		"F1 --as wont_fix --json is fine": {"--as", "wont_fix", "--note", "--json is fine", "F1"},
		`--as deferred F1 "next week"`:    {"--as", "deferred", "--note", "next week", "F1"},
		`F1 --note "a b" --as deferred`:   {"--note", "a b", "--as", "deferred", "F1"},
		"F1 --note it is fine":            {"--note", "it is fine", "F1"},
		"F1 why --note":                   {"--note", "why", "F1"},
		"--note why F1":                   {"--note", "why", "F1"},
		"F1":                              {"F1"},
	} {
		if got := typedArgs("waive", line, known)[1:]; !slices.Equal(got, want) {
			t.Errorf("%q gives %q, want %q", line, got, want)
		}
	}
}

// Whatever is typed, no free text is left where the parser would take it for a flag.
func FuzzTypedArgs(f *testing.F) {
	f.Add("F1 --as 'a b' why --note=x")
	f.Fuzz(func(t *testing.T, line string) {
		args := typedArgs("waive", line, map[string]bool{"as": true, "note": true})[1:]
		for i := 0; i < len(args); i++ {
			if args[i] == "--as" || args[i] == "--note" {
				i++
			} else if args[i] == "" || args[i][0] == '-' {
				t.Errorf("%q gives %q", line, args)
			}
		}
	})
}
