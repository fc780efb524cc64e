package secret

import (
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"gainsay/internal/code/diff"
	"gainsay/internal/text"
)

// form is a few lines of one file.
type form struct{ path, text string }

// readForms reads a file in which each form stands under a line "=== path".
func readForms(t *testing.T, name string) []form {
	t.Helper()
	data, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	var forms []form
	for _, entry := range strings.Split("\n"+strings.TrimSpace(string(data)), "\n=== ")[1:] {
		path, body, _ := strings.Cut(entry, "\n")
		forms = append(forms, form{path, body})
	}
	return forms
}

// madeUp has a value for each slot that a form can hold.
func madeUp() map[string]string {
	return map[string]string{
		"«word»":      "marmalade" + "tuba",
		"«capital»":   "Marmalade" + "Tuba",
		"«typed»":     "Tub4" + "Marmal!de7",
		"«dotted»":    "tuba.Marmalade" + ".77",
		"«bracketed»": "tuba[9]" + "Marm(alade)",
		"«spaced»":    "tuba " + "Marmalade7",
		"«phrase»":    "purple tuba " + "eats marmalade",
		"«verse»":     "over the tuba " + "and far away",
		"«joined»":    "Tu9&" + "marma;lade7",
		"«seed»":      strings.Repeat("purple tuba eats ", 3) + "more old marmalade",
		"«signed»":    "Tuba" + "@4771",
		"«hook»":      "4771/" + generate(base62, 40),
		"«digits»":    "8472" + "0193",
		"«pair»":      "admin:" + "Marma!ade7",
		"«escaped»":   `\"` + generate(base62, 30) + `\"`,
		"«noop»":      "{noop}" + "marmalade",
		"«hex»":       generate(hex, 32),
		"«random»":    generate(base62, 36),
		"«base64»":    generate(base62+"+/", 42) + "==",
		"«uuid»":      fmt.Sprintf("%s-%s-4f1c-9a2e-%s", generate(hex, 8), generate(hex, 4), generate(hex, 12)),
		"«django»":    "k(" + generate(base62[26:]+"!@#%^&*-_=+", 46) + "$z",
	}
}

func TestEveryFormIsMasked(t *testing.T) {
	var toValue, toMarker []string
	for slot, value := range madeUp() {
		toValue, toMarker = append(toValue, slot, value), append(toMarker, slot, Marker)
	}
	fill, mask := strings.NewReplacer(toValue...), strings.NewReplacer(toMarker...)
	for _, name := range []string{"forms.txt", "more_forms.txt", "last_forms.txt", "common_forms.txt"} {
		forms, exact := readForms(t, name), 0
		for _, f := range forms {
			masked := MaskFile(f.path, text.Lines(fill.Replace(f.text)))
			got := strings.Join(masked, "\n")
			if got == mask.Replace(f.text) {
				exact++
			} else {
				t.Errorf("%s:\n%s", f.path, got)
			}
			if again := strings.Join(MaskFile(f.path, masked), "\n"); again != got {
				t.Errorf("%s, masked twice:\n%s", f.path, again)
			}
		}
		t.Logf("%s: %d of %d forms lose their secret and nothing else", name, exact, len(forms))
	}
}

// A model's quotes are masked as free text, so free text must spare expressions too.
func TestExpressionsReferencesAndRulesStay(t *testing.T) {
	for _, f := range readForms(t, "code.txt") {
		lines := text.Lines(f.text)
		for i, got := range MaskFile(f.path, lines) {
			if got != lines[i] {
				t.Errorf("%s: %s became %s", f.path, lines[i], got)
			}
			if got := Mask(lines[i]); got != lines[i] && f.path == "db.php" {
				t.Errorf("as free text, %s became %s", lines[i], got)
			}
		}
	}
}

func TestAnEditedValueShows(t *testing.T) {
	one, two := madeUp()["«typed»"], madeUp()["«word»"]
	for _, c := range []struct{ name, old, new, want string }{
		{"replaced", "password: " + one, "password: " + two, "password: " + NewMarker},
		{"indented", "password: " + one, "  password: " + one, "  password: " + Marker},
		{"renamed", "password: " + one, "db_password: " + one, "db_password: " + Marker},
		{"added", "user: app", "password: " + one, "password: " + Marker},
		{"swapped", "a_pw: " + one + "\nb_pw: " + two, "a_pw: " + two + "\nb_pw: " + one,
			"a_pw: " + NewMarker + "\nb_pw: " + NewMarker},
	} {
		f := &diff.File{Path: "a.yaml", OldPath: "a.yaml", Old: text.Lines(c.old), New: text.Lines(c.new)}
		f.Hunks = []diff.Hunk{{Old: diff.Span{End: len(f.Old)}, New: diff.Span{End: len(f.New)}}}
		_, after := MaskChange(f)
		if got := strings.Join(after, "\n"); got != c.want || Mask(got) != got {
			t.Errorf("%s: got %q, then %q; want %q", c.name, got, Mask(got), c.want)
		}
	}
}

func TestAValueOfTheChangeIsMaskedWhereverItIsRepeated(t *testing.T) {
	was, is := madeUp()["«dotted»"], madeUp()["«bracketed»"]
	mask := Masker([]*diff.File{{
		Path:    "a.yaml",
		OldPath: "a.yaml",
		Old:     []string{"password: " + was},
		New:     []string{"password: " + is, "db_password: postgres"},
	}})
	if got := mask("postgres wanted " + was + ", got " + is); got != "postgres wanted [masked], got [masked]" {
		t.Errorf("got %q", got)
	}
}

// Each form is cut and spliced at random, which must never trip the scanner.
func TestDamagedFormsKeepTheirLines(t *testing.T) {
	forms, source := append(readForms(t, "forms.txt"), readForms(t, "code.txt")...), rand.New(rand.NewPCG(1, 2))
	for range 30_000 {
		a, b := forms[source.IntN(len(forms))], forms[source.IntN(len(forms))]
		tail := b.text[source.IntN(len(b.text)):]
		lines := text.Lines(a.text[:source.IntN(len(a.text)+1)] + tail[:source.IntN(len(tail)+1)])
		if got := MaskFile(a.path, lines); len(got) != len(lines) {
			t.Fatalf("%q became %q", lines, got)
		}
	}
}
