package markdown

import (
	"fmt"
	"html"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"gainsay/internal/text"
	"gainsay/test/markdowntest"
)

func TestTextStaysReadable(t *testing.T) {
	for _, s := range []string{
		"`os.Open` leaks fd_count when a[i] <= n && x > 2 * y",
		"--force isn't checked (see a.go:12:3), in C# or std::io::Read",
		`C:\temp costs $5, 100% of the time! a | b`,
		"1.5 is ``a`b`` here",
	} {
		if got := Text(s); got != s {
			t.Errorf("Text(%q) = %q, want it unchanged", s, got)
		}
	}
}

func TestText(t *testing.T) {
	for in, want := range map[string]string{
		"ask @octocat.":                  "ask `@octocat`.",
		"fixes #12, o/r#3 and GH-4":      "fixes `#12`, `o/r#3` and `GH-4`",
		"(https://a.example/x) www.b.co": "(`https://a.example/x`) `www.b.co`",
		"done :tada:":                    "done `:tada:`",
		"![x](y.png)":                    `![x]\(y.png)`,
		"<img src=x> &#x40;me":           `\<img src=x> \&#x40;me`,
		"# a\n\n- b":                     `\# a - b`,
		"1. one":                         `1\. one`,
		"$x$ *a* `b":                     "\\$x\\$ \\*a\\* \\`b",
		"`a`@b":                          "`a@b`",
		"\x1b[2J\u202e":                  `\x1b[2J\u202e`,
	} {
		if got := Text(in); got != want {
			t.Errorf("Text(%q) = %q, want %q", in, got, want)
		}
	}
}

// hostile calls check with seeded strings made of Markdown's own syntax.
func hostile(check func(s string)) {
	atoms := strings.Split("`,`,``,```,~~~, , , ,\n,\n\n,\r,\t,    ,\\,\\\\,*,**,_,__,~,~~,"+
		"<,>,<b>,</td>,<!--,<?,<= ,[,],(,),![,](x),[^1],[a]: x,[x],[!NOTE],"+
		"#,# ,#1,GH-2,@,@a,a@b.co,&,&amp;,&#64;,&#x23;,;,|,| - |,-,- ,---,+ ,=,===,:,:-:,"+
		":tada:,1.,2) ,http://a.co,www.a.co,mailto:,$,!,.,\",',a,b,1,é,\u00a0,\u202e,\x00,\xff", ",")
	r := rand.New(rand.NewPCG(7, 7))
	for range 8000 {
		var b strings.Builder
		for range 1 + r.IntN(9) {
			b.WriteString(atoms[r.IntN(len(atoms))])
		}
		check(b.String())
	}
}

func TestNothingTakesEffect(t *testing.T) {
	inert := `(?:[^<\n]|<code>[^<\n]*</code>)*`
	places := []struct {
		source string
		escape func(string) string
		want   string
	}{
		{"%s\n", Text, `<p>(…)</p>\n`},
		{"a | b\n%s\n", Text, `<p>a \| b\n(…)</p>\n`},
		{"- %s\n", Text, `<ul>\n<li>(…)</li>\n</ul>\n`},
		{"## %s\n", Text, `<h2>(…)</h2>\n`},
		{"**a** %[1]s %[1]s `b`\n", Text, `<p><strong>a</strong> (…) <code>b</code></p>\n`},
		{"| a | b |\n|---|---|\n| %s | z |\n", Cell,
			`(?s:.*)<tbody>\n<tr>\n<td>(…)</td>\n<td>z</td>\n</tr>\n</tbody>\n</table>\n`},
	}
	// Only the marks of code spans, and the spaces that pad them, may come or go.
	bare := strings.NewReplacer("<code>", "", "</code>", "", "`", "", " ", "")
	for _, p := range places {
		want := regexp.MustCompile("^" + strings.Replace(p.want, "…", inert, 1) + "$")
		hostile(func(s string) {
			if text.Line(s) == "" {
				return
			}
			source := fmt.Sprintf(p.source, p.escape(s))
			page := markdowntest.Render(t, source)
			match := want.FindStringSubmatch(page)
			if match == nil || markdowntest.Live(page) != "" {
				t.Fatalf("%q as %q takes effect: %q", s, source, page)
			}
			got := html.UnescapeString(bare.Replace(match[1]))
			want := strings.Repeat(bare.Replace(text.Line(s)), strings.Count(p.source, "%"))
			if got != want {
				t.Fatalf("%q as %q reads %q, want %q", s, source, got, want)
			}
		})
	}
}

func TestCodeAndBlockCannotBeEnded(t *testing.T) {
	span := regexp.MustCompile(`^<p><code>([^<]*)</code> z</p>\n$`)
	block := regexp.MustCompile(`^<pre><code[^<>]*>([^<]*)</code></pre>\n<p>z</p>\n$`)
	holds := func(shape *regexp.Regexp, source, want string) {
		page := markdowntest.Render(t, source)
		if match := shape.FindStringSubmatch(page); match == nil || html.UnescapeString(match[1]) != want {
			t.Fatalf("%q gives %q, want just %q", source, page, want)
		}
	}
	hostile(func(s string) {
		holds(span, Code(s)+" z\n", strings.ReplaceAll(text.Safe(s), "\n", " "))
		holds(block, Block(s, s)+"z\n", strings.TrimSuffix(text.Safe(s), "\n")+"\n")
	})
}

func TestFencesStayShortEnoughForGitHub(t *testing.T) {
	var b strings.Builder
	for n := 1; n <= 300; n++ {
		b.WriteString(strings.Repeat("`", n) + " @a\n")
	}
	for _, got := range []string{Code(b.String()), Block("", b.String())} {
		if fence := len(got) - len(strings.TrimLeft(got, "`")); fence > maxFence || strings.Count(got, "`") != 2*fence {
			t.Errorf("a fence of %d does not hold: %.80q", fence, got)
		}
	}
}

func BenchmarkText(b *testing.B) {
	for _, atom := range []string{"plain words ", "`", "`a`@b", "&a", " :a", "[", "@a "} {
		s := strings.Repeat(atom, 1<<20/len(atom))
		b.Run(atom, func(b *testing.B) {
			b.SetBytes(int64(len(s)))
			for b.Loop() {
				Text(s)
			}
		})
	}
}
