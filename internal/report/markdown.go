package report

import (
	"bytes"
	"fmt"
	"strings"

	"gainsay/internal/finding"
	"gainsay/internal/report/markdown"
	"gainsay/internal/text"
)

// section is a heading and a run of items, any number of which make valid Markdown.
type section struct {
	// head ends where the first item may begin.
	head  string
	items []string
	// one and many name the items.
	one, many string
}

// String is empty for a section without items, and otherwise ends in a blank line.
func (s section) String() string {
	if len(s.items) == 0 {
		return ""
	}
	return strings.TrimSuffix(strings.TrimSuffix(s.head+strings.Join(s.items, ""), "\n"), "\n") + "\n\n"
}

func tableHead(names ...string) string {
	return "| " + strings.Join(names, " | ") + " |\n" + strings.Repeat("|---", len(names)) + "|\n"
}

func tableRow(cells ...string) string {
	for i, c := range cells {
		cells[i] = markdown.Cell(c)
	}
	return "| " + strings.Join(cells, " | ") + " |\n"
}

// escaped escapes the parts one by one, so that a backtick in one cannot pair with one in the next, and joins them.
func escaped(sep string, parts ...string) string {
	for i, s := range parts {
		parts[i] = markdown.Text(s)
	}
	return text.Join(sep, parts...)
}

func item(parts ...string) string { return "- " + escaped(" — ", parts...) + "\n" }

// markdown ends in a blank line.
func (b block) markdown() string {
	if b.kind == listing {
		switch strings.ToLower(b.lang) {
		case "suggestion", "math", "mermaid", "geojson", "topojson", "stl":
			b.lang = "" // GitHub would draw these, or offer to commit them
		}
		return markdown.Block(b.lang, strings.Join(b.lines, "\n")) + "\n"
	}
	var out strings.Builder
	for i, line := range b.lines {
		switch b.kind {
		case bullets:
			out.WriteString("- ")
		case numbered:
			fmt.Fprintf(&out, "%d. ", b.start+i)
		}
		out.WriteString(markdown.Text(line) + "\n")
	}
	return out.String() + "\n"
}

func explanation(f *finding.Finding) string {
	var out strings.Builder
	for _, p := range parts(f) {
		gap := "\n\n"
		if p.blocks[0].kind == paragraph {
			gap = " "
		}
		out.WriteString("**" + p.label + ":**" + gap)
		for _, b := range p.blocks {
			out.WriteString(b.markdown())
		}
	}
	return out.String()
}

func (v *view) markdown(w *bytes.Buffer) error {
	w.WriteString("# " + text.Join(": ", "Review", markdown.Text(v.Project)) + "\n\n" + v.verdictLine())
	group := func(title string, keep func(*finding.Finding) bool) section {
		s := section{head: "## " + title + "\n\n"}
		for _, f := range finding.Where(v.Unfolded, keep) {
			s.items = append(s.items, details(f))
		}
		return s
	}
	unclosed := func(in finding.Section) func(*finding.Finding) bool {
		return func(f *finding.Finding) bool { return in.Pending(f) && !f.Blocking }
	}
	for _, s := range []section{
		v.reasonList(), v.walkthrough("## "), v.criteriaList("## "), v.exceptionList("## "),
		group("Blocking", func(f *finding.Finding) bool { return f.Blocking }),
		group("Other issues", unclosed(finding.Issue)),
		group("Open questions", unclosed(finding.Question)),
		group("Nitpicks", unclosed(finding.Nitpick)),
		group("Closed", (*finding.Finding).IsClosed),
		v.assessmentList(), v.roundTable(), v.skippedList("## "),
	} {
		w.WriteString(s.String())
	}
	_, err := w.WriteString(v.footer())
	return err
}

func (v *view) verdictLine() string {
	return "**" + v.Headline() + ".** " + markdown.Text(v.Byline()) + "\n\n"
}

func (v *view) footer() string {
	return markdown.Text(text.Join(" ", v.folded(), "Written by "+v.Colophon())) + "\n"
}

func (v *view) reasonList() section {
	s := section{one: "reason", many: "reasons"}
	for _, r := range v.Reasons() {
		s.items = append(s.items, item(r))
	}
	return s
}

func (v *view) walkthrough(level string) section {
	s := section{head: level + "Walkthrough\n\n", one: "paragraph of the walkthrough", many: "paragraphs of the walkthrough"}
	for _, b := range parseProse(v.Walkthrough) {
		s.items = append(s.items, b.markdown())
	}
	return s
}

func (v *view) criteriaList(level string) section {
	title := text.Join(": ", "Criteria", markdown.Text(text.Clip(v.Session.Task, brief)))
	s := section{head: level + title + "\n\n" + tableHead("Criterion", "Status", "Evidence"),
		one: "criterion", many: "criteria"}
	for _, c := range v.Criteria() {
		s.items = append(s.items, tableRow(c.Text, c.Status, c.Evidence))
	}
	return s
}

func (v *view) exceptionList(level string) section {
	s := section{head: level + "Exceptions\n\n", one: "exception", many: "exceptions"}
	for _, e := range v.Exceptions() {
		s.items = append(s.items, item(e.ID+" "+e.Title, e.How, e.Note))
	}
	return s
}

func (v *view) skippedList(level string) section {
	s := section{head: level + "Not reviewed\n\n", one: "thing not reviewed", many: "things not reviewed"}
	for _, file := range v.Gaps() {
		s.items = append(s.items, "- "+markdown.Code(text.Path(file.File))+" — "+markdown.Text(file.Reason)+"\n")
	}
	return s
}

func details(f *finding.Finding) string {
	var b strings.Builder
	b.WriteString("### " + f.ID + " " + markdown.Text(f.Title) + "\n\n")
	facts := escaped(" · ", string(f.Severity), f.Outcome(), f.Origin())
	b.WriteString(text.Join(" · ", markdown.Code(f.Place()), facts) + "\n\n")
	if len(f.Code) > 0 {
		var code strings.Builder
		for _, row := range f.Code {
			fmt.Fprintf(&code, "%s%4d  %s\n", row.Mark, row.Number, row.Text)
		}
		b.WriteString(markdown.Block("diff", code.String()) + "\n")
	}
	b.WriteString(explanation(f))
	if len(f.History) > 1 {
		b.WriteString("**History:**\n\n")
		for _, step := range f.History {
			b.WriteString(item(fmt.Sprintf("Round %d: %s", step.Round, step.Outcome()), step.Note))
		}
		b.WriteString("\n")
	}
	return b.String()
}

func (v *view) assessmentList() section {
	s := section{head: "## Assessments\n\n"}
	for _, a := range v.Assessments {
		var b strings.Builder
		b.WriteString("### " + a.ID + " " + markdown.Text(subject(a)) + " (" + spaced(a.State) + ")\n\n")
		for _, r := range remarks(a) {
			b.WriteString(item(r.Label, r.Text))
		}
		s.items = append(s.items, b.String()+"\n")
	}
	return s
}

func (v *view) roundTable() section {
	s := section{head: "## Rounds\n\n" + tableHead("Round", "Outcome", "Reviewers", "Calls", "Tokens in", "Tokens out")}
	for _, r := range v.Costs() {
		s.items = append(s.items, tableRow(r.Name, text.Join(": ", r.Outcome, r.Failure), r.By, thousands(r.Calls), r.In, r.Out))
	}
	return s
}
