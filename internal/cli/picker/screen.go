package picker

import (
	"fmt"
	"strings"

	"gainsay/internal/cli/term"
	"gainsay/internal/finding"
	"gainsay/internal/text"
)

// screen returns exactly height lines: the list, the finding at the cursor, and the keys.
func (p *picker) screen(width, height int, color bool) []string {
	paint := func(code, s string) string {
		if !color {
			return s
		}
		return "\x1b[" + code + "m" + s + "\x1b[0m"
	}
	lines := []string{paint("1", p.tally())}
	rows := min(len(p.choices), max(1, height/4))
	top := min(max(0, p.at-rows/2), len(p.choices)-rows)
	for i := top; i < top+rows; i++ {
		label, code := p.choices[i].label()
		f := p.choices[i].Finding
		kind := string(f.Severity)
		if f.Section == finding.Question {
			kind = "question"
		}
		cursor, row := "  ", text.Clip(fmt.Sprintf("%-4s %-8s %s", f.ID, kind, text.Line(f.Title)), max(width-12, 20))
		if i == p.at {
			cursor, row = "> ", paint("1", row)
		}
		lines = append(lines, cursor+paint(code, fmt.Sprintf("%-9s ", label))+row)
	}
	rule := paint("2", strings.Repeat("─", width))
	lines = append(lines, rule)

	page := &term.Page{Style: term.Style{Width: max(width, 20), Color: color}}
	page.Finding(p.choices[p.at].Finding)
	detail := text.Lines(page.String())
	if c := p.choices[p.at]; c.As != "" {
		detail = append([]string{paint("33", "To dismiss as "+string(c.As)+": "+c.Note)}, detail...)
	}
	room := max(0, height-len(lines)-2)
	p.scroll = min(p.scroll, max(0, len(detail)-room))
	detail = detail[p.scroll:]
	if len(detail) > room {
		rule = paint("2", "── more: J and K scroll "+strings.Repeat("─", max(0, width-24)))
	}
	lines = append(lines, append(detail, make([]string, room)...)[:room]...)
	lines = append(lines, rule, p.prompt(width))
	return lines[len(lines)-height:]
}

// label returns a word for the choice, and its colour.
func (c Choice) label() (word, code string) {
	switch {
	case c.Apply:
		return "[apply]", "32"
	case c.As != "":
		return "[dismiss]", "33"
	}
	return "[skip]", "2"
}

func (p *picker) tally() string {
	var apply, dismiss int
	for _, c := range p.choices {
		if c.Apply {
			apply++
		} else if c.As != "" {
			dismiss++
		}
	}
	return fmt.Sprintf("Finding %d of %d · %d to apply · %d to dismiss", p.at+1, len(p.choices), apply, dismiss)
}

func (p *picker) prompt(width int) string {
	switch p.stage {
	case givingReason:
		return "Why? f false positive · w won't fix · r accepted risk · l later · esc back"
	case writingNote:
		const label = "Note (enter saves): "
		return label + string(p.note[max(0, len(p.note)-max(width-len(label)-1, 1)):]) + "_"
	}
	if width < 70 {
		return "a apply, d dismiss, s skip, enter, q"
	}
	return "a apply · A all · d dismiss · s skip · ↑↓ move · enter go on · q quit"
}
