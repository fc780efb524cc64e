package proc

import (
	"bytes"
	"context"
	"io"
)

// tail keeps the last stderrKept bytes written to it.
type tail struct{ buf []byte }

func (t *tail) Write(p []byte) (int, error) {
	t.buf = append(t.buf, p...)
	if len(t.buf) > 2*stderrKept {
		t.buf = append(t.buf[:0], t.bytes()...)
	}
	return len(p), nil
}

func (t *tail) bytes() []byte { return t.buf[max(0, len(t.buf)-stderrKept):] }

// capped stops the process once it has written more than it may.
type capped struct {
	w    io.Writer
	left int64
	stop context.CancelCauseFunc
}

func (c *capped) Write(p []byte) (int, error) {
	if c.left -= int64(len(p)); c.left < 0 {
		c.stop(ErrTooMuchOutput)
		return 0, ErrTooMuchOutput
	}
	return c.w.Write(p)
}

// lines passes on what is written to it, a line at a time.
type lines struct {
	each    func([]byte)
	partial []byte
}

func (l *lines) Write(p []byte) (int, error) {
	for line := range bytes.Lines(p) {
		l.partial = append(l.partial, line...)
		if line[len(line)-1] == '\n' {
			l.flush()
		}
	}
	return len(p), nil
}

func (l *lines) flush() {
	if len(l.partial) > 0 {
		l.each(l.partial)
	}
	l.partial = l.partial[:0]
}
