package snapshot

import (
	"slices"
	"strings"
	"testing"

	"gainsay/internal/code/change"
	"gainsay/internal/code/diff"
	"gainsay/internal/code/git"
	"gainsay/internal/code/outline"
	"gainsay/internal/text"
)

func TestANewMethodDoesNotBringItsWholeClass(t *testing.T) {
	other := strings.Repeat("  other() {\n    return 0;\n  }\n\n", 20)
	source := "class A {\n" + other + "  added() {\n    return 1;\n  }\n\n" + other + "}\n"
	f := newFile(&diff.File{Path: "a.ts", New: text.Lines(source)})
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

func TestALongFunctionIsShownNearTheEdit(t *testing.T) {
	for _, c := range []struct {
		length, line int
		want         []diff.Span
	}{
		{wholeFunctionLines, 5, []diff.Span{{End: wholeFunctionLines}}},
		{200, 100, []diff.Span{{End: 1}, {Start: 100 - functionReach, End: 101 + functionReach}}},
		{200, 180, []diff.Span{{End: 1}, {Start: 180 - functionReach, End: 200}}},
		{200, 20, []diff.Span{{End: 21 + functionReach}}},
	} {
		source := "def f():\n" + strings.Repeat("  step()\n", c.length-1) + "x = 1\n"
		f := newFile(&diff.File{Path: "a.py", New: text.Lines(source)})
		if got := f.Function(diff.Span{Start: c.line, End: c.line + 1}); !slices.Equal(got, c.want) {
			t.Errorf("line %d of %d: got %v, want %v", c.line, c.length, got, c.want)
		}
	}
}

func TestEditOf(t *testing.T) {
	for _, c := range []struct {
		before, after string
		want          Edit
	}{
		{"x = fetchAll(1)", "x = fetchEvery(1)", Edit{"fetchAll", "fetchEvery"}},
		{"a(x)\nb(x)", "a(x, nil)\nb(x, nil)", Edit{"", ", nil"}},
		{"é = 1", "è = 1", Edit{"é", "è"}},
		{"a(x)\nb(x)", "a(y)\nb(z)", Edit{}},
		{"go()", "    go()", Edit{}},
	} {
		got, ok := editOf(text.Lines(c.before), text.Lines(c.after))
		if ok != (c.want != Edit{}) || ok && got != c.want {
			t.Errorf("%q to %q: got %q, %v", c.before, c.after, got, ok)
		}
	}
}

func TestAnEditIsMaskedAsIfItStoodAlone(t *testing.T) {
	const first, second, plain = `password = "x9Kq2LmZ7vRt4WpB"`, `password = "h3Nd8YcF5sJu6GeA"`, "count = 1"
	edit := func(before, after string) *diff.File {
		line := diff.Span{End: 1}
		return &diff.File{
			Path: "a.py", OldPath: "a.py", Status: diff.Modified,
			Old: []string{before}, New: []string{after}, Hunks: []diff.Hunk{{Old: line, New: line}},
		}
	}
	for _, base := range []string{first, second, plain} {
		for _, then := range []string{first, second, plain} {
			for _, now := range []string{first, second, plain} {
				ch := &change.Change{Tree: (&git.Repo{}).Scratch("").Tree(""), Files: []*diff.File{edit(base, now)}}
				s := New(ch, change.Filter{}, "")
				got, want := s.MaskEdit(edit(then, now)), Mask(edit(then, now))
				if !slices.Equal(got.Old, want.Old) || !slices.Equal(got.New, want.New) {
					t.Errorf("%s, %s, %s: got %q to %q, want %q to %q", base, then, now, got.Old, got.New, want.Old, want.New)
				}
				isMasked := s.Masker()("it was x9Kq2LmZ7vRt4WpB") == "it was [masked]"
				if isMasked != (base == first || now == first) {
					t.Errorf("%s, %s: a bare repeat of the first value is masked: %t", base, now, isMasked)
				}
			}
		}
	}
}
