// Package picker lets a person go through findings at a terminal, and hands
// the chosen ones to their own agent or editor.
package picker

import (
	"context"
	"fmt"
	"strings"
	"unicode"

	xterm "golang.org/x/term"

	"gainsay/internal/finding"
	"gainsay/internal/gate"
)

// Choice is what a person wants done with a finding. With neither Apply nor As, it is skipped.
type Choice struct {
	Finding *finding.Finding
	Apply   bool
	// As and Note dismiss it.
	As   finding.Resolution
	Note string
}

// stage is what the picker waits for.
type stage int

const (
	choosing stage = iota
	givingReason
	writingNote
	confirmed
	cancelled
)

// picker is the state of the screen. It does no I/O.
type picker struct {
	choices []Choice
	at      int
	// scroll is how many lines of the finding are above the screen.
	scroll int
	stage  stage
	// as and note are those of a dismissal that is being written.
	as      finding.Resolution
	note    []rune
	pasting bool
}

// Pick shows the findings, and returns a choice for each. It returns none if the person backs out.
func (t *Terminal) Pick(ctx context.Context, findings []*finding.Finding) ([]Choice, error) {
	p := &picker{}
	for _, f := range findings {
		p.choices = append(p.choices, Choice{Finding: f})
	}
	// A second screen, with no wrapping and no cursor, on which a paste is marked as one.
	fmt.Fprint(t.out, "\x1b[?1049h\x1b[?7l\x1b[?25l\x1b[?2004h")
	defer fmt.Fprint(t.out, "\x1b[?2004l\x1b[?25h\x1b[?7h\x1b[?1049l")
	var shown string
	err := t.raw(ctx, func() {
		width, height, err := xterm.GetSize(int(t.out.Fd()))
		if err != nil || width == 0 || height == 0 {
			width, height = 80, 24
		}
		if screen := strings.Join(p.screen(width, height, t.color), "\r\n\x1b[K"); screen != shown {
			shown = screen
			fmt.Fprint(t.out, "\x1b[H\x1b[K"+screen)
		}
	}, func(k key) bool {
		p.press(k)
		return p.stage < confirmed
	})
	if p.stage != confirmed {
		return nil, err
	}
	return p.choices, nil
}

func (p *picker) press(k key) {
	switch {
	case k == keyPasteStart || k == keyPasteEnd:
		p.pasting = k == keyPasteStart
	case k == keyInterrupt:
		p.stage = cancelled
	case p.stage == writingNote:
		p.write(k)
	case p.pasting: // pasted text is no command
	case p.stage == givingReason:
		p.giveReason(k)
	default:
		p.choose(k)
	}
}

func (p *picker) choose(k key) {
	const page = 5
	switch k {
	case keyUp, 'k':
		p.move(-1)
	case keyDown, 'j':
		p.move(1)
	case keyPageUp, 'K':
		p.scroll = max(0, p.scroll-page)
	case keyPageDown, 'J':
		p.scroll += page
	case 'a':
		p.set(Choice{Apply: true})
	case ' ':
		p.set(Choice{Apply: !p.choices[p.at].Apply})
	case 'A':
		for i := range p.choices {
			p.choices[i].Apply = p.choices[i].As == ""
		}
	case 's':
		p.set(Choice{})
	case 'd':
		p.stage, p.note = givingReason, []rune(p.choices[p.at].Note)
	case keyEnter:
		p.stage = confirmed
	case 'q', keyEscape, keyEnd:
		p.stage = cancelled
	}
}

func (p *picker) move(by int) { p.at, p.scroll = min(max(p.at+by, 0), len(p.choices)-1), 0 }

// set decides on the finding that is shown, and goes on to the next.
func (p *picker) set(c Choice) {
	c.Finding = p.choices[p.at].Finding
	p.choices[p.at], p.stage = c, choosing
	p.move(1)
}

func (p *picker) giveReason(k key) {
	switch k {
	case 'f':
		p.stage, p.as = writingNote, finding.FalsePositive
	case 'w':
		p.stage, p.as = writingNote, finding.WontFix
	case 'r':
		p.stage, p.as = writingNote, finding.AcceptedRisk
	case 'l':
		p.stage, p.as = writingNote, finding.Deferred
	case keyEscape, 'q':
		p.stage = choosing
	}
}

func (p *picker) write(k key) {
	if p.pasting && unicode.IsSpace(rune(k)) {
		k = ' '
	}
	switch note := string(p.note); {
	case k == keyEnter && strings.TrimSpace(note) != "":
		p.set(Choice{As: p.as, Note: strings.TrimSpace(note)})
	case k == keyEscape:
		p.stage = choosing
	case k == keyBackspace:
		p.note = p.note[:max(0, len(p.note)-1)]
	case k == keyKillLine:
		p.note = nil
	case k > 0 && unicode.IsGraphic(rune(k)) && len(note)+len(string(rune(k))) <= gate.MaxNoteBytes:
		p.note = append(p.note, rune(k))
	}
}
