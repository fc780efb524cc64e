package report

import (
	"bytes"
	"crypto/sha256"
	_ "embed" // for the page's files
	"encoding/base64"
	"html/template"
	"slices"
	"strconv"
	"strings"
	"sync"

	"gainsay/internal/code/diff"
	"gainsay/internal/finding"
	"gainsay/internal/gate"
	"gainsay/internal/text"
)

var (
	//go:embed page.html
	pageSource string
	//go:embed page.css
	pageStyle string
	//go:embed page.js
	pageScript string
)

var pageTemplate = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("page").Funcs(template.FuncMap{
		"line": text.Line, "path": text.Path, "short": text.Short, "count": text.Count,
		"thousands": thousands, "when": when, "subject": subject, "remarks": remarks,
		"inline": func(s string) template.HTML { return fragment(func(m *markup) { m.inline(s) }) },
		"prose":  func(s string) template.HTML { return fragment(func(m *markup) { m.prose(parseProse(s)) }) },
		"state":  spaced[gate.AssessmentState],
	}).Parse(pageSource))
})

// page is what the template reads.
type page struct {
	*view
	Policy string
	Style  template.CSS
	Script template.JS
	// Tone is "good", "fair" or "bad".
	Tone                   string
	Blocking, Open, Closed int
	Severities             []finding.Severity
	Index                  template.HTML
	Files                  []pageFile
}

// pageFile is a file of the diff, or one that only findings name.
type pageFile struct {
	diff.Patch
	Added, Removed int
	Findings       []*finding.Finding
}

func (v *view) html(w *bytes.Buffer) error {
	// A browser hashes the text after it has made CRLF into LF.
	style, script := strings.ReplaceAll(pageStyle, "\r", ""), strings.ReplaceAll(pageScript, "\r", "")
	p := page{
		view: v,
		Policy: "default-src 'none'; base-uri 'none'; form-action 'none'; img-src data:; " +
			"style-src " + hash(style) + "; script-src " + hash(script),
		Style:  template.CSS(style),
		Script: template.JS(script),
		Tone:   "bad",
		Index:  fragment(func(m *markup) { m.index(v.Shown) }),
		Files:  v.files(),
	}
	switch v.Decision.Verdict {
	case gate.Clean, gate.NoWork:
		p.Tone = "good"
	case gate.CleanWithExceptions:
		p.Tone = "fair"
	}
	counts := map[string]int{}
	for _, f := range v.Shown {
		counts[group(f)]++
	}
	p.Blocking, p.Open, p.Closed = counts["blocking"], counts["open"], counts["closed"]
	for _, s := range finding.Severities {
		if slices.ContainsFunc(v.Shown, func(f *finding.Finding) bool { return f.Severity == s }) {
			p.Severities = append(p.Severities, s)
		}
	}
	return pageTemplate().Execute(w, p)
}

func hash(s string) string {
	sum := sha256.Sum256([]byte(s))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}

// group is the value that the page's state filter matches.
func group(f *finding.Finding) string {
	switch {
	case f.Blocking:
		return "blocking"
	case f.State == finding.Closed:
		return "closed"
	}
	return "open"
}

// tone is the colour of f. A problem that was left in is not shown as mended.
func tone(f *finding.Finding) string {
	switch {
	case f.Blocking:
		return "bad"
	case f.State == finding.Closed && !f.Exception && !f.Resolution.Exception():
		return "good"
	}
	return "fair"
}

// files returns those with findings, by their gravest, and then the rest of the diff.
func (v *view) files() (files []pageFile) {
	indexes := map[string]int{}
	file := func(path string) *pageFile {
		i, known := indexes[path]
		if !known {
			i, files = len(files), append(files, pageFile{Patch: diff.Patch{Path: path}})
			indexes[path] = i
		}
		return &files[i]
	}
	for _, f := range v.Shown {
		in := file(f.File)
		in.Findings = append(in.Findings, f)
	}
	for _, patch := range v.Patches {
		in := file(patch.Path)
		in.Patch = patch
		for _, rows := range patch.Blocks {
			for _, row := range rows {
				switch row.Mark {
				case "+":
					in.Added++
				case "-":
					in.Removed++
				}
			}
		}
	}
	return files
}

// Body is the file's diff with each finding below its line. Those with no line in the diff come first, with their own code.
func (p pageFile) Body() template.HTML {
	anchors := func(row diff.Row) bool { return row.Mark != "-" || p.Status == diff.Deleted }
	lines := map[int]string{}
	for _, rows := range p.Blocks {
		for _, row := range rows {
			if anchors(row) {
				lines[row.Number] = row.Text
			}
		}
	}
	return fragment(func(m *markup) {
		below := map[int][]*finding.Finding{}
		for _, f := range p.Findings {
			if _, shown := lines[f.Line]; shown {
				below[f.Line] = append(below[f.Line], f)
			} else {
				m.card(f, true)
			}
		}
		for _, rows := range p.Blocks {
			m.rows(p.Path, rows, func(row diff.Row) {
				if !anchors(row) {
					return
				}
				for _, f := range below[row.Number] {
					sameCode := slices.ContainsFunc(f.Code, func(r diff.Row) bool {
						return r.Number == row.Number && r.Text == row.Text
					})
					m.card(f, !sameCode)
				}
				delete(below, row.Number)
			})
		}
	})
}

func (m *markup) index(findings []*finding.Finding) {
	for _, f := range findings {
		m.put(`<li><a href="#%" class="%">`, f.ID, tone(f))
		m.caption(f)
		m.put(`<small>%</small></span><span class="status">%</span></a></li>`+"\n", f.Place(), f.Outcome())
	}
}

// caption writes the id, the severity and the title of a finding, and leaves the title's span open.
func (m *markup) caption(f *finding.Finding) {
	m.put(`<b>%</b><span class="severity %">%</span><span class="title">`, f.ID, string(f.Severity), string(f.Severity))
	m.inline(f.Title)
}

// card writes a finding. It has its own code where the diff beside it does not show that code.
func (m *markup) card(f *finding.Finding, ownCode bool) {
	m.put(`<details class="finding %" id="%" data-state="%" data-severity="%" open><summary>`,
		tone(f), f.ID, group(f), string(f.Severity))
	m.caption(f)
	m.put(`</span><span class="status">%</span></summary>`, f.Outcome())
	m.put(`<div class="body"><p class="origin">%</p>`, text.Join(" · ", f.Place(), f.Origin()))
	if ownCode && len(f.Code) > 0 {
		m.put(`<h4>As found</h4>`)
		m.rows(f.File, f.Code, func(diff.Row) {})
	}
	for _, p := range parts(f) {
		m.put(`<h4>%</h4><div>`, p.label)
		m.prose(p.blocks)
		m.put(`</div>`)
	}
	m.put(`<h4>History</h4><ol class="history">`)
	for _, step := range f.History {
		m.put(`<li class="%"><span title="%">Round %: %</span> `,
			string(step.Action), when(step.Time), strconv.Itoa(step.Round), step.Outcome())
		m.inline(step.Note)
		m.put(`</li>`)
	}
	m.put("</ol></div></details>\n")
}
