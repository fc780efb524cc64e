package picker

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gainsay/internal/finding"
	"gainsay/internal/gate"
)

const (
	down       = "\x1b[B"
	up         = "\x1b[A"
	pasteStart = "\x1b[200~"
	pasteEnd   = "\x1b[201~"
)

// typed returns a picker of three findings, after the bytes that a terminal sent.
func typed(input string) *picker {
	p := &picker{}
	for n := range 3 {
		p.choices = append(p.choices, Choice{Finding: &finding.Finding{
			ID:       fmt.Sprint("F", n+1),
			Title:    "Clears \x1b[2J the screen",
			Severity: finding.High,
			Why:      strings.Repeat("It goes wrong. ", 100),
			Fix:      "The last word.",
		}})
	}
	for rest := []byte(input); p.stage < confirmed; {
		k, size := decode(rest)
		if size == 0 {
			break
		}
		p.press(k)
		rest = rest[size:]
	}
	return p
}

func TestKeys(t *testing.T) {
	for _, c := range []struct {
		name, input, want string
		stage             stage
	}{
		{"the default is to skip", "\r", "skip skip skip", confirmed},
		{"a choice moves on", "asa\r", "apply skip apply", confirmed},
		{"arrows stop at the ends", up + down + down + down + "a", "skip skip apply", choosing},
		{"space toggles", " k ", "skip skip skip", choosing},
		{"all leaves a dismissal", "dwold\rA", "wont_fix:old apply apply", choosing},
		{"a dismissal needs a note", "df \r", "skip skip skip", writingNote},
		{"a note can be edited", "drno\x15né\x7fow\r", "accepted_risk:now skip skip", choosing},
		{"keys in a note are text", "dlq a\r", "deferred:q a skip skip", choosing},
		{"escape drops a note", "dfx\x1b", "skip skip skip", choosing},
		{"a paste is no command", pasteStart + "A\r" + pasteEnd, "skip skip skip", choosing},
		{"a pasted break is a space", "df" + pasteStart + "a\rb" + pasteEnd + "\r", "false_positive:a b skip skip", choosing},
		{"an interrupt works in a note", "dfx\x03", "skip skip skip", cancelled},
		{"q backs out", "aq", "apply skip skip", cancelled},
		{"an unknown key is not escape", "\x1b[1;5Ca", "apply skip skip", choosing},
	} {
		p := typed(c.input)
		var got []string
		for _, choice := range p.choices {
			switch {
			case choice.Apply:
				got = append(got, "apply")
			case choice.As != "":
				got = append(got, string(choice.As)+":"+choice.Note)
			default:
				got = append(got, "skip")
			}
		}
		if strings.Join(got, " ") != c.want || p.stage != c.stage {
			t.Errorf("%s: got %q at stage %d", c.name, got, p.stage)
		}
	}
}

func TestANoteFitsTheLedger(t *testing.T) {
	p := typed("df" + strings.Repeat("é", gate.MaxNoteBytes) + "\r")
	if n := len(p.choices[0].Note); n > gate.MaxNoteBytes || n < gate.MaxNoteBytes-1 {
		t.Errorf("the note has %d bytes", n)
	}
}

func TestALongFindingScrolls(t *testing.T) {
	showsEnd := func(input string) bool {
		return strings.Contains(strings.Join(typed(input).screen(40, 12, false), "\n"), "The last word.")
	}
	far := strings.Repeat("J", 30)
	if showsEnd("") || !showsEnd(far) || showsEnd(far+down) {
		t.Error("the end of a finding must show after scrolling, and only then")
	}
}

func TestTheScreenAlwaysFits(t *testing.T) {
	keys := []string{"a", "A", "s", "d", "f", "x\r", " ", "J", "K", up, down, "\x7f"}
	r := rand.New(rand.NewPCG(1, 1))
	for range 300 {
		var input string
		for range r.IntN(8) {
			input += keys[r.IntN(len(keys))]
		}
		width, height := 1+r.IntN(120), 1+r.IntN(40)
		lines := typed(input).screen(width, height, false)
		if len(lines) != height || strings.ContainsAny(strings.Join(lines, ""), "\x1b\n") {
			t.Fatalf("after %q, a screen of %d by %d is %q", input, width, height, lines)
		}
	}
}

func TestTheEditorOpensAtTheLine(t *testing.T) {
	for editor, want := range map[string][]string{
		"vim":                        {"vim", "+7", "a.go"},
		`"/opt/my editor/code" -w`:   {"/opt/my editor/code", "-w", "--goto", "a.go:7"},
		"hx":                         {"hx", "a.go:7"},
		"goland.cmd  --wait 'a b'  ": {"goland.cmd", "--wait", "a b", "--line", "7", "a.go"},
	} {
		t.Setenv("VISUAL", editor)
		words := editorWords()
		if got := append(words, atLine(words[0], "a.go", 7)...); !slices.Equal(got, want) {
			t.Errorf("%s gives %q", editor, got)
		}
	}
}
