package markdown

import (
	"fmt"
	"reflect"
	"strings"
	"testing"
)

func TestRead(t *testing.T) {
	for doc, want := range map[string]string{
		"# A\nb\nc\n\nD\n---":                 "h1 A|p b c|h2 D",
		"##A\n**B**\n**C.**":                  "h2 A|h7 B|p **C.**",
		"a wrapped\n**end**":                  "p a wrapped **end**",
		"• a\n  (1) b\n\n  c\n-d\n\n* * *":    "i a|>i b|>p c|i d|b ",
		"- a\n**B**\nc":                       "i a|h7 B|p c",
		"| a | b |\n|---|---|\n| c | d |":     "t a | b|r c | d",
		"- a\n  ```\n  1. <!-- b -->\n  ```":  "i a|>c   1. <!-- b -->",
		"```\n<!--\n```\n- a\n<!-- b\n\n-->":  "c <!--|i a",
		"<ul><li>a &amp; b</li><li>c</ul>":    "i a & b|i c",
		"<div> is banned":                     "p <div> is banned",
		"<code-snippet>\na\n</code-snippet>":  "p <code-snippet> a </code-snippet>",
		"a\nSTART\nb\n- c\n  START\nSTART\nd": "p a|p START b|i c START|p START d",
	} {
		blocks, err := Read(doc, func(line string) bool { return line == "START" })
		var got []string
		for _, b := range blocks {
			kind := strings.TrimSuffix(fmt.Sprintf("%c%d", "phitrcb"[b.Kind], b.Level), "0")
			got = append(got, strings.Repeat(">", b.Depth)+kind+" "+strings.Join(b.Lines, " "))
		}
		if err != nil || strings.Join(got, "|") != want {
			t.Errorf("%q gave %q, %v; want %q", doc, got, err, want)
		}
	}
}

func TestDeepNestingIsRefused(t *testing.T) {
	for _, mark := range []string{">", "> ", "- ", "1. ", "<p></p>&gt;"} {
		if _, err := Read(strings.Repeat(mark, 99)+"a", nil); err == nil {
			t.Errorf("%q is read", mark)
		}
	}
}

func TestARowOfNumbersIsNoNesting(t *testing.T) {
	if _, err := Read("```\n"+strings.Repeat("1 2.5 -3 ", 40)+"\n```", nil); err != nil {
		t.Error(err)
	}
}

func TestFrontMatter(t *testing.T) {
	head, body := CutFrontMatter("---\r\ntitle: a: b\r\n# note\r\npaths:\r\n  - c\r\n- d\r\n---\r\ne")
	if want := (FrontMatter{"title": {"a: b"}, "paths": {"c", "d"}}); !reflect.DeepEqual(head, want) || body != "e" {
		t.Errorf("got %q and %q", head, body)
	}
}

// FuzzRead holds that a block lies only in an item that is there, and that prose has text.
func FuzzRead(f *testing.F) {
	f.Add("# a\n• b\n\t```\n\tc\n**d**\n> | e |\n<p>\n    - f\n\n    g")
	f.Fuzz(func(t *testing.T, doc string) {
		blocks, _ := Read(doc, nil)
		for i, b := range blocks {
			if i == 0 && b.Depth > 0 || b.Kind == Paragraph && b.Lines[0] == "" {
				t.Fatalf("block %d is %#v", i, b)
			}
		}
	})
}
