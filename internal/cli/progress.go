package cli

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"time"

	"gainsay/internal/cli/term"
	"gainsay/internal/text"
)

const (
	frameTime = 120 * time.Millisecond
	// quietTime is the least time between lines of progress in a pipe, where an agent pays for each.
	quietTime = 20 * time.Second
	spinner   = `-\|/`
)

// progress writes notices and what is going on to stderr: on a terminal as one
// line that is redrawn, and elsewhere sparingly. It is safe for concurrent use.
type progress struct {
	w     io.Writer
	style term.Style

	mu           sync.Mutex
	status       string
	began, wrote time.Time
	timer        *time.Timer
	// announced holds the steps that a pipe has been told of, and said the notices.
	announced, said []string
}

// notify gives each notice once, though a command may read the settings several times.
func (p *progress) notify(message string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if slices.Contains(p.said, message) {
		return
	}
	p.said = append(p.said, message)
	p.erase()
	fmt.Fprint(p.w, p.style.Notice(text.Line(message)))
}

func (p *progress) update(status string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.status = text.Line(status)
	switch {
	case p.style.Color && p.timer == nil:
		p.began, p.timer = time.Now(), time.AfterFunc(frameTime, p.draw)
	case !p.style.Color && p.isNews():
		p.wrote = time.Now()
		p.announced = append(p.announced, stepOf(p.status))
		fmt.Fprintln(p.w, "gainsay: "+text.Clip(p.status, 200))
	}
}

// isNews reports whether the status is worth a line in a pipe. Each step is announced once, and then only now and then.
func (p *progress) isNews() bool {
	return time.Since(p.wrote) > quietTime || !slices.Contains(p.announced, stepOf(p.status))
}

// stepOf names the step that a status is about: one check, or all the work of one reviewer.
func stepOf(status string) string {
	subject, _, _ := strings.Cut(status, " ")
	if subject == "check:" {
		return status
	}
	return strings.TrimRight(subject, ":,")
}

func (p *progress) draw() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.timer == nil {
		return
	}
	elapsed := time.Since(p.began)
	line := fmt.Sprintf("%c %s %s", spinner[int(elapsed/frameTime)%len(spinner)], elapsed.Truncate(time.Second), p.status)
	fmt.Fprint(p.w, "\r\x1b[K"+text.Clip(line, p.style.Width-1))
	p.timer.Reset(frameTime)
}

func (p *progress) erase() {
	if p.timer != nil {
		fmt.Fprint(p.w, "\r\x1b[K")
	}
}

func (p *progress) stop() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.erase()
	if p.timer != nil {
		p.timer.Stop()
		p.timer = nil
	}
}
