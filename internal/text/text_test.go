package text

import (
	"encoding/json"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestLinesOfDecodedText(t *testing.T) {
	for _, saved := range []string{"é\nb\n", "é\r\nb", "\ufeffé\nb\n", "\xff\xfe\xe9\x00\r\x00\n\x00b\x00"} {
		if got := Lines(string(Decode([]byte(saved)))); !slices.Equal(got, []string{"é", "b"}) {
			t.Errorf("%q gave %q", saved, got)
		}
	}
}

func TestSafe(t *testing.T) {
	for in, want := range map[string]string{
		"plain\ttext\n": "plain\ttext\n", "a\r\nb\rc": "a\nb\\rc", "\x1b[2J": `\x1b[2J`, "caf\xe9": `caf\xe9`,
		"\u202eevil": `\u202eevil`, "\u009b": `\u009b`, "a\u2028b": `a\u2028b`, "\U000e0041": `\U000e0041`, "日本語 👩‍💻": "日本語 👩‍💻",
	} {
		if got := Safe(in); got != want {
			t.Errorf("Safe(%q) = %q, want %q", in, got, want)
		}
	}
}

func TestShellWordSurvivesAShell(t *testing.T) {
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip("there is no POSIX shell here")
	}
	for _, word := range []string{"", "origin/main", "HEAD~2", "it's $(echo x) `y` \"z\" *", "a\nb"} {
		out, err := exec.Command("sh", "-c", "printf '<%s>' "+ShellWord(word)).Output()
		if err != nil || string(out) != "<"+word+">" {
			t.Errorf("%q came back as %q, %v", word, out, err)
		}
	}
}

func FuzzDisplay(f *testing.F) {
	f.Add("a\x1b\xff\u202e\"\n日本\U000e0041", 7)
	f.Fuzz(func(t *testing.T, s string, limit int) {
		for _, shown := range []string{Line(s), Path(s)} {
			if !utf8.ValidString(shown) || strings.ContainsFunc(shown, hidden) || strings.Contains(shown, "\n") {
				t.Errorf("%q is shown as %q", s, shown)
			}
		}
		limit = max(limit, len("…"))
		if clipped := Clip(Safe(s), limit); len(clipped) > limit || !utf8.ValidString(clipped) {
			t.Errorf("%q clipped to %d is %q", s, limit, clipped)
		}
		doc, _ := json.Marshal(s)
		var want, got string
		safe := SafeJSON(string(doc))
		parsed := json.Unmarshal(doc, &want) == nil && json.Unmarshal([]byte(safe), &got) == nil
		if !parsed || got != want || strings.ContainsFunc(safe, hidden) {
			t.Errorf("%s became %s", doc, safe)
		}
	})
}
