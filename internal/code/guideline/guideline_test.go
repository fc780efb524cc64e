package guideline

import (
	"fmt"
	"strings"
	"testing"

	"gainsay/internal/text/markdown"
)

func sent(doc string, readers audience, room int) Excerpt {
	_, body := markdown.CutFrontMatter(doc)
	return Fit([]File{{Path: "CLAUDE.md", blocks: weigh(split("CLAUDE.md", body), readers), audience: readers}}, room)[0]
}

func numbered(format string, n int) (s string) {
	for i := range n {
		s += fmt.Sprintf(format, i)
	}
	return s
}

func TestWhatIsKept(t *testing.T) {
	forking := numbered("Fork it, and sign the agreement %d.\n\n", 50)
	for _, c := range []struct {
		name string
		audience
		doc, want string
	}{
		{"short", agents, "Money is in cents.\n\nIds are opaque.", "Money is in cents.\nIds are opaque."},
		{"process", agents, "# Shop\n## Commits\nShort ones.\n## Money\nIn cents.", "# Shop\n## Money\nIn cents."},
		{"commands", agents, "- Test: `npm test`\n- No globals.\n```sh\n# not a heading\nmake\n```", "- No globals."},
		{"a rule among process", agents, "## Deploying\nWeekly.\n\nNever drop a column.", "## Deploying\nNever drop a column."},
		{"a rule that names a tool", agents, "- Never call `git` directly.\n- Test: `pytest`", "- Never call `git` directly."},
		{"a rule that names a command", agents, "- Never edit gen/; run `make gen`.", "- Never edit gen/; run `make gen`."},
		{"a rule before a script", agents, "Never edit it. Run:\n```sh\ngen\n```", "Never edit it. Run:\n```sh\ngen\n```"},
		{"a script for commits", agents, "Always run before a commit:\n```sh\nmake\n```", ""},
		{"a rule on commands", agents, "## Commands\nEvery command must log.", "## Commands\nEvery command must log."},
		{"a rule on commits", agents, "## Git\nNever commit to main.", ""},
		{"a lead-in stays with its list", agents, "Never use:\n- eval\n- exec", "Never use:\n- eval\n- exec"},
		{"a heading as a rule", agents, "## No floats\n## No globals\n", "## No floats\n## No globals"},
		{"a table", agents, "| Not | But |\n|---|---|\n| a | b |", "| Not | But |\n| a | b |"},
		{"comments, front matter and CRLF", agents, "---\r\npaths: x\r\n---\r\n<!-- x -->\r\nNo globals.\r\n", "No globals."},
		{"for reviewers", reviewers, "## Commits\nCheck the commit messages.", "## Commits\nCheck the commit messages."},
		{"contributing", people, "# Help\n" + forking + "## Code of conduct\nBe kind.\n## Coding style\nNo globals.\n" +
			"### Imports\nSorted.\n## Releases\nMonthly.", "# Help\n## Coding style\nNo globals.\n### Imports\nSorted."},
		{"short contributing", people, "Open an issue first.\n\nKeep it small.", "Keep it small."},
	} {
		if got := sent(c.doc, c.audience, MaxBytes); got.Text != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got.Text, c.want)
		}
	}
}

func TestALongFileKeepsTheRulesAtItsEnd(t *testing.T) {
	for name, start := range map[string]string{
		"description": "## Architecture\n" + numbered("- The module %d talks to the next one over the bus.\n", 1000),
		"rules":       "## Style\n" + numbered("- Never call the function %d from the bus.\n", 1000),
		"German":      "## Aufbau\n" + numbered("- Das Modul %d spricht mit dem nächsten.\n", 1000),
	} {
		for _, room := range []int{1000, MaxBytes} {
			got := sent("# Shop\n"+start+"## Tests\nTests never touch the home folder.\n", agents, room)
			if !strings.HasSuffix(got.Text, "home folder.") || !got.Cut || !got.worthTelling || len(got.Text) > room {
				t.Errorf("after %s, in %d bytes: %d bytes, cut %t", name, room, len(got.Text), got.Cut)
			}
		}
	}
}

func TestALongBlockIsWholeIfItFits(t *testing.T) {
	if got := sent(numbered("Never call the function %d from the bus.\n", 280), reviewers, MaxBytes); got.Cut {
		t.Errorf("cut to %d bytes", len(got.Text))
	}
}

func TestARepeatMustMeanTheSame(t *testing.T) {
	var files []File
	for _, leadIn := range []string{"Prefer:", "Never use:"} {
		files = append(files, File{blocks: weigh(split("CLAUDE.md", leadIn+"\n- one connection for each request"), agents)})
	}
	if len(dropRepeats(files)[1].blocks) == 0 {
		t.Error("the ban is dropped")
	}
}

func TestWhichRulesApply(t *testing.T) {
	for _, c := range []struct {
		name, head string
		want       bool
	}{
		{"a.md", "description: any", true},
		{"a.md", "paths:\n  - \"web/**\"\n  - 'src/**/*.{ts,tsx}' # the app", true},
		{"a.md", "paths: [\"web/**\", \"*.py\"]", false},
		{"a.md", "paths: [\n  \"web/**\",\n  \"src/\"\n]", true},
		{"a.md", "paths:\n  - web/**\n\n# the app\n  - src/**", true},
		{"a.mdc", "globs: *.py,*.ts\nalwaysApply: false", true},
		{"a.mdc", "globs: *.py\nalwaysApply: true", true},
		{"a.mdc", "description: on request\nglobs:\nalwaysApply: false", false},
		{"a.instructions.md", "applyTo: '**'", true},
		{"a.instructions.md", "applyTo: \"docs/**, /src/api/*.ts\"", true},
		{"a.instructions.md", "applyTo: '**'\nexcludeAgent: code-review", false},
		{"a.instructions.md", "description: on request", false},
	} {
		head, _ := markdown.CutFrontMatter("---\n" + c.head + "\n---\nRule.")
		if _, got := applies(head, c.name, ".", []string{"src/api/user.ts"}); got != c.want {
			t.Errorf("%s with %q applies: %t", c.name, c.head, got)
		}
	}
}

func FuzzFit(f *testing.F) {
	f.Add("# a\n**b**\n- c\n  d\n```\ne\n```\nf:\n|g|\n|-|\n@h.md")
	f.Fuzz(func(t *testing.T, doc string) {
		if got := sent(doc, agents, 300); len(got.Text) > 300 {
			t.Errorf("%d bytes", len(got.Text))
		}
	})
}
