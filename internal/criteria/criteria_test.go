package criteria

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func TestCriteria(t *testing.T) {
	for _, c := range []struct{ name, markdown, want string }{
		{"marks", "- a\n- b\n* c\n+ d\n\n1. e\n2) f", "a|b|c|d|e|f"},
		{"typed marks", "Tasks\n• a\n-b\n(1) e\nb) f\n3.g\n– h\nAC1: i", "a|b|e|f|g|h|AC1: i"},
		{"typed boxes", "Tasks\n[ ] a\n☐ b\n-[x] c\n- [] d\n- e", "a|b|c|d|e"},
		{"wrapped", "- one\n  two\nthree\n\n  four\n- five\n  -v stays", "one two three four|five -v stays"},
		{"nested", "- Log writes.\n  - deletes\n    - bulk\n- API:\n\t- gets\n\t- puts",
			"Log writes.|Log writes: deletes|Log writes: deletes: bulk|API: gets|API: puts"},
		{"code stays", "- __init__ takes List<T> and *args; see [spec](http://x/a_b)",
			"__init__ takes List<T> and *args; see [spec](http://x/a_b)"},
		{"link first", "- [x](u) works", "[x](u) works"},
		{"heading", "# T\n- no\n## Acceptance Criteria\n- a\n## Design\n- no", "a"},
		{"underlined", "Done when\n---\n- a\n\nOther\n---\n- no", "a"},
		{"decorated", "- no\n### ✅ 3. **Acceptance criteria** (v2):\n- a", "a"},
		{"no space", "- no\n\n##Done when\n- a", "a"},
		{"bold", "Intro.\n**Done when**\n- a\n\n**Design**\n- no", "a"},
		{"bold after a list", "- no\n**Acceptance criteria:**\n- a\n**Design**\n- no", "a"},
		{"plain label", "Intro\nAcceptance criteria:\n2. a\n3. b\n\nNotes:\n- no", "a|b"},
		{"remarks", "Acceptance Criteria:\n- a\n\nNotes: low priority\n\n**Out of scope:** the UI\n\nLimit: ten a day",
			"a|Limit: ten a day"},
		{"sentence label", "- no\n\nThis is done when:\n- a", "a"},
		{"inline", "- no\n\n**Done when** it runs\nfast.", "it runs fast."},
		{"inline in a plan", "1. Add x\n   Done when: it runs\n2. Add y", "Add x Done when: it runs|Add y"},
		{"item label", "- Owner: me\n- Acceptance criteria:\n  - a\n- Due: soon", "a"},
		{"several sections", "## One\n### Done when\n- a\n## Two\n- no\n### Done when\n- b", "a|b"},
		{"groups", "## Done when\n### API\n- a\n\n**UI**\n- b\n### It is fast", "API: a|API: UI: b|It is fast"},
		{"bold groups", "**Done when**\n\n**API**\n- a\n\n**Links**\n- b\n\n**Notes**\n- no", "API: a|Links: b"},
		{"bold boxes", "**Done when**\n- [ ] a\n\n**UI**\n- [ ] b", "a|UI: b"},
		{"bold sentence", "**Done when**\n- a\n\n**It must never lose data.**\n\n- b", "a|**It must never lose data.**|b"},
		{"prose", "## Done when\nIt runs.\n\nThese return 401:\n- a\n\nDocs say so.",
			"It runs.|These return 401: a|Docs say so."},
		{"lead-in", "These must return 401:\n- a", "These must return 401: a"},
		{"title about criteria", "# Parse acceptance criteria\nWhy.\n- a", "a"},
		{"title that starts so", "# Acceptance criteria parser\nWhy.\n- no\n## Done when\n- a", "a"},
		{"asides", "# T\n- a\n## Out of scope\n- no\n## Work\n- b\n- ~~no~~\n  - no", "a|b"},
		{"title like an aside", "# Notes\n- a\n## Work\n- b", "a|b"},
		{"fence", "```\n## Done when\n- no\n```\n- a\n  ```\n  x 1\n  ```", "a `x 1`"},
		{"scenario", "## Done when\n```gherkin\nGiven a\nThen b\n```", "Given a Then b"},
		{"indented", "    ## Done when\n    - a\n      - b", "a|a: b"},
		{"indented list", "## Done when\n\n    - a\n    - b", "a|b"},
		{"quoted", "> **Done when**\n> - a\n> - b", "a|b"},
		{"table", "## Done when\n| # | What |\n|---|---|\n| 1 | a |\n| 2 | b |", "1 | a|2 | b"},
		{"comments", "## Done when\n<!--\n- no\n-->\n- [ ] <!-- fill in -->\n- a `<!-- b -->` <!-- no -->", "a `<!-- b -->`"},
		{"html", "- no\n\n<details><summary>Done when</summary>\n- a\n<ul><li>b &amp; c</li></ul>\n</details>", "a|b & c"},
		{"item that starts with a tag", "- <div> has a role\n- <title> is set", "<div> has a role|<title> is set"},
		{"front matter", "---\ntitle: T\nlabels:\n  - bug\n---\n- a", "a"},
		{"repeats", "- a\n- a", "a"},
		{"boxes in any language", "## Ursache\n- nein\n## Aufgaben\n- [ ] a\n  - ja\n- [x] b", "a: ja|b"},
		{"boxes of every task", "## Context\n- no\n### Task 1: X\n- [ ] a\n- [ ] test\n" +
			"### Task 2: Verify acceptance criteria\n- [ ] test",
			"a|test|Task 2: Verify acceptance criteria: test"},
		{"boxes and stated criteria", "## Success criteria\n- a\n## Design\n- no\n## Tasks\n- [ ] b", "a|b"},
		{"boxes under any heading", "## Summary\n- [ ] a\n## Follow-ups\n- [ ] no", "a"},
		{"a box that its items complete", "- [ ] Log:\n  - who\n  - when\n- [ ] b", "Log: who; when|b"},
		{"nested and optional boxes", "- [ ] 1. A\n  - [ ] 1.1 b\n    - _Requirements: 2_\n  - [ ]* 1.2 no\n    - no",
			"1. A|1. A: 1.1 b: _Requirements: 2_"},
		{"a reporter's boxes", "- [x] I have searched the issues\n- [x] It is one bug\n### Steps to reproduce\n1. no\n" +
			"### Expected behavior\nIt opens.",
			"It opens."},
		{"a specification", "### Story 1\nWhy.\n\n**Acceptance Scenarios**:\n\n1. a\n\n## Requirements *(mandatory)*\n" +
			"### Functional Requirements\n- b\n### Key Entities\n- no\n## Review & Acceptance Checklist\n- [ ] no", "a|b"},
		{"formal in any language", "## Glosario\n- no\n## X\n1. **Dado** a, **Cuando** b, **Entonces** c\n" +
			"- **RF-001**: d\n- EL SHALL e",
			"**Dado** a, **Cuando** b, **Entonces** c|**RF-001**: d|EL SHALL e"},
		{"a plan", "# T\n## Root cause\n- no\n## Existing utilities\n- no\n## Odd\n- a\n## Changes\n### 1. A\nProse.\n\n- b\n" +
			"### 2. C\nProse.\n## Verification\n1. d", "a|1. A: b|2. C: Prose.|d"},
		{"a plan with free headings", "# T\n## Root cause\n- no\n## Backend\n- a", "a"},
		{"a plan with a known heading", "# T\n## Backend\n- a\n## Frontend\n- b\n## Testing\n- c", "a|b|c"},
		{"a plan with some boxes", "# T\n## Context\n- no\n## Backend\n- a\n## Testing\n- [ ] b", "a|b"},
		{"a plan in prose", "# T\nWhy.\n## Context\nNo.\n## Backend\nAdd a.\n\nAnd b.\n## Testing\n- c",
			"Backend: Add a.; And b.|c"},
		{"a plan in bold lines", "**T**\n\n**Backend**\nAdd a.\n\n**Testing**\n- b", "Backend: Add a.|b"},
		{"a plan in plain lines", "Context:\n- no\n\nBackend:\n- a\n\nNotes:\n- no\n\nFrontend:\n- b", "a|b"},
		{"a table of changes", "## Changes\n| File | What |\n|-|-|\n| x | a |\n\n- b", "x | a|b"},
		{"optional items", "- a (optional)\n- (Optional) no\n- [ ] **Optional:** no\n- Optional fields stay",
			"a (optional)|Optional fields stay"},
		{"a fix under its problem", "## Problem\n- no\n### Fix\n- a", "a"},
		{"requirements and criteria", "## Requirements\n- a\n## Design\n- no\n## Done when\n- b", "a|b"},
		{"steps and criteria", "## Step 1: A\n- a\n## Step 2: B\nSo.\n## 3. Design\n- no\n## Done when\n- c",
			"Step 1: A: a|Step 2: B: So.|c"},
		{"a bug report", "### Expected behavior\nIt opens.\n### Environment\n- [x] macOS\n- [ ] Linux\n### Logs\nNo.\n" +
			"### Checks\n- [x] I have verified that this was not reported\n### Tasks\n- [ ] a", "It opens.|a"},
		{"an unknown form's boxes", "### Expected behavior\nIt opens.\n### Area\n- [x] CLI", "It opens.|CLI"},
		{"a plan's environment", "## Environment\n- [ ] a\n## Backend\n- b", "a|b"},
		{"spec-kit's notes", "## Phase 1: A\n- [ ] a\n## Dependencies & Execution Order\n### Phase Dependencies\n- no\n" +
			"## Implementation Strategy\n### MVP First (User Story 1 Only)\n1. no", "a"},
		{"a feature", "@web\nFeature: F\n  So that.\n  Background:\n    Given no\n  # no\n  Scenario: a\n    Given b\n" +
			"    \"\"\"\n    Scenario: c\n    \"\"\"\n\n  @slow\n  Scenario Outline: d\n    Then <e>\n    Examples:\n      | e |",
			`Scenario: a Given b """ Scenario: c """|Scenario Outline: d Then <e> Examples: | e |`},
		{"a feature in German", "# language: de\nFunktionalität: F\n Szenario: a\n  Dann b\n Szenario: c",
			"Szenario: a Dann b|Szenario: c"},
		{"scenarios in a fence", "# T\nSo:\n```gherkin\nScenario: a\n Then b\nScenario: c\n Then d\n```",
			"Scenario: a Then b|Scenario: c Then d"},
		{"steps in a fence", "```\nGiven a\nThen b\n\nGiven c\nThen d\n```", "Given a Then b|Given c Then d"},
		{"scenarios in prose", "# T\nScenario: a\nThen b\nScenario: c\nThen d", "Scenario: a Then b|Scenario: c Then d"},
		{"criteria that open the file", "## Acceptance criteria\n- a\n## Checklist\n- [ ] b", "a|b"},
		{"boxes under items", "## Done when\n- Login:\n  - [ ] a\n- Signup:\n  - c\n  - [ ] a\n- d\n- [ ] b",
			"Login: a|Signup: c|Signup: a|d|b"},
		{"a long heading", "## Acceptance criteria for the new CSV export of invoices\n- a\n## Testing\n- no", "a"},
		{"a name in brackets", "## Must have (Acceptance criteria)\n- a\n## Ideas (not acceptance criteria)\n- no", "a"},
		{"Markdown that starts as a feature", "Feature: F\n\nScenario: a\n\n### Done when\n- b\n### Out of scope\n- no",
			"Scenario: a|b"},
		{"an example with no steps", "Feature: F\n\nExample: a month\n\nDone when:\n- a\n\nOut of scope:\n- no", "a"},
		{"an example with steps", "Feature: F\n ### Part 1\n Example: a\n  Then b", "Example: a Then b"},
		{"sections in a scenario", "## Scenario: s\n### Done when\n- a\n### Out of scope\n- no", "Scenario: s: a"},
		{"asides in a scenario", "### Scenario: s\n- a\n- ~~no~~\n  - no\n- Notes:\n  - no\n- b\n\n**Out of scope:**\n- no",
			"Scenario: s: a; b"},
		{"steps named like background", "## Implementation\n### 1. Reuse the parser\n- a\n### 2. Config files\n### Risks\n- no",
			"1. Reuse the parser: a|2. Config files"},
		{"the lead of a withdrawn list", "- a\n\nPlease confirm the following:\n- [x] I have searched the issues", "a"},
		{"a step with a note", "### Step 1: X\nDo it.\n#### Notes\nNo.\n### Step 2: Y\n- a", "Step 1: X: Do it.|Step 2: Y: a"},
		{"bold steps", "## Plan\n**Step 1: X**\n\nDo it.\n\n**Step 2: Y**\n- a", "Step 1: X: Do it.|Step 2: Y: a"},
		{"bold headings", "### **Step 1: X**\n### **Step 2: Y**\n- a", "Step 1: X|Step 2: Y: a"},
		{"a comment in tildes", "- a\n  ~~~\n  <!-- b -->\n  ~~~", "a `<!-- b -->`"},
		{"scenarios as headings", "#### Scenario: a\n- **WHEN** b\n- **THEN** c", "Scenario: a: **WHEN** b; **THEN** c"},
	} {
		task, err := Parse([]byte(c.markdown))
		if got := strings.Join(task.Criteria, "|"); err != nil || got != c.want {
			t.Errorf("%s: got %q, %v; want %q", c.name, got, err, c.want)
		}
	}
}

const issue = "# Add audit logs\n\n- Reported twice\n\n## Done when\n\n- [ ] Größe is\n  logged\n- [x] Tests pass\n"

func TestFilesAsPeopleSaveThem(t *testing.T) {
	want := Task{"Add audit logs", []string{"Größe is logged", "Tests pass"}, []string{"Reported twice"}, ""}
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(issue)
	for _, content := range []string{
		issue, utf16, "\ufeff" + issue, "\n\n" + issue, strings.TrimSpace(issue),
		strings.ReplaceAll(issue, "- [", "\x1b[1;31m- ["),
		strings.ReplaceAll(issue, "\n", "\r\n"), strings.ReplaceAll(issue, "\n", "\r"),
		strings.ReplaceAll(issue, "\n", "  \n"), strings.ReplaceAll(issue, " ", "\u00a0"),
	} {
		got, err := Parse([]byte(content))
		want.Text = got.Text
		if err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%q gave %q, %v", content, got, err)
		}
	}
}

func TestFeatureIsTheTitle(t *testing.T) {
	for content, want := range map[string]string{"Feature: a: b\n Scenario: c": "a: b", "功能：登录\n 场景：成功": "登录"} {
		if task, err := Parse([]byte(content)); err != nil || task.Title != want {
			t.Errorf("%q gave %q, %v", content, task.Title, err)
		}
	}
}

func TestATitleKeepsItsOwnSigns(t *testing.T) {
	for value, want := range map[string]string{"List<T>": "List<T>", `"--dry flag"`: "--dry flag", ">-\n  a\n  b": "a b"} {
		if task, err := Parse([]byte("---\ntitle: " + value + "\n---\n- a")); err != nil || task.Title != want {
			t.Errorf("%q gave %q, %v", value, task.Title, err)
		}
	}
}

func TestAFormsFirstQuestionIsNoTitle(t *testing.T) {
	task, err := Parse([]byte("### Is it new?\n- [x] I have searched the issues\n### Expected behavior\nIt opens."))
	if err != nil || task.Title != "" {
		t.Errorf("got %q, %v", task.Title, err)
	}
}

func numbered(n int) string {
	var b strings.Builder
	for i := range n {
		fmt.Fprintf(&b, "- item %d\n", i)
	}
	return b.String()
}

func TestALongChecklistIsNotRefusedForItsNotes(t *testing.T) {
	boxes := strings.ReplaceAll(numbered(137), "- item", "- [ ] box")
	task, err := Parse([]byte("## Phase 1: Build\n" + boxes + "## Rollout\n" + numbered(80)))
	if err != nil || len(task.Criteria) != 137 || len(task.Skipped) != 80 {
		t.Errorf("%d criteria, %d skipped, %v", len(task.Criteria), len(task.Skipped), err)
	}
}

func TestErrors(t *testing.T) {
	for content, want := range map[string]string{
		"":                            "expected check boxes",
		"# Title\nOnly prose.":        "expected check boxes",
		"- no\n## Done when\n- [ ]\n": "is empty",
		"### Describe the bug\nIt fails.\n### Logs\nNone.": "expected check boxes",
		"- caf\xe9":                     "UTF-8",
		numbered(MaxCriteria + 1):       "over 200 criteria",
		strings.Repeat("> ", 99) + "a":  "flatten",
		strings.Repeat("a", MaxBytes+1): "256 KiB",
	} {
		if _, err := Parse([]byte(content)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q gave %v, want %q", content, err, want)
		}
	}
}

// FuzzParse holds that whatever precedes a section, its item is found or is reported as skipped.
func FuzzParse(f *testing.F) {
	f.Add(issue)
	f.Add("**Done when**\n• a\n  (1) b\n| c |\n**D**\n    - e")
	f.Fuzz(func(t *testing.T, before string) {
		// The first line keeps a byte-order mark from putting the marker in another encoding.
		task, err := Parse([]byte("\n" + before + "\n\n## Done when\n\n- the marker\n"))
		if err == nil && slices.ContainsFunc(task.Criteria, func(c string) bool { return c == "" || strings.Contains(c, "\n") }) {
			t.Fatalf("criteria %q", task.Criteria)
		}
		unclosed := strings.ContainsAny(before, "`~<") // a fence or a comment may run to the end
		if err == nil && !unclosed && !strings.Contains(fmt.Sprint(task.Criteria, task.Skipped), "the marker") {
			t.Fatalf("got %q", task)
		}
	})
}

func BenchmarkParse(b *testing.B) {
	data := []byte(issue + numbered(20))
	for b.Loop() {
		if _, err := Parse(data); err != nil {
			b.Fatal(err)
		}
	}
}
