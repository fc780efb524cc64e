package picker

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	xterm "golang.org/x/term"

	"gainsay/internal/text"
)

// key is a character, or one of the keys below.
type key rune

const (
	keyInterrupt key = 0x03
	keyEnd       key = 0x04
	keyEnter     key = '\r'
	keyKillLine  key = 0x15
	keyEscape    key = 0x1b
	keyBackspace key = 0x7f
)

// The keys that send no character.
const (
	keyUnknown key = -iota - 1
	keyUp
	keyDown
	keyPageUp
	keyPageDown
	keyPasteStart
	keyPasteEnd
)

// Terminal is a person's keyboard and screen.
type Terminal struct {
	in, out *os.File
	color   bool
	// typed is what has been read, and not yet taken as keys.
	typed []byte
	// reading is nil unless a key is awaited, so that none is taken from an agent or an editor.
	reading chan []byte
}

// NewTerminal takes two files that are both a terminal.
func NewTerminal(in, out *os.File, color bool) *Terminal {
	return &Terminal{in: in, out: out, color: color}
}

// raw hands each key to take until that returns false, and leaves the terminal as it was.
func (t *Terminal) raw(ctx context.Context, draw func(), take func(key) bool) error {
	saved, err := xterm.MakeRaw(int(t.in.Fd()))
	if err != nil {
		return err
	}
	defer func() { _ = xterm.Restore(int(t.in.Fd()), saved) }() // it fails only if the terminal is gone
	for {
		k, err := t.read(ctx, draw)
		if err != nil || !take(k) {
			return err
		}
	}
}

// read returns the next key. While it waits it calls draw now and then, which is
// the one way to follow the size of the window that every system has.
func (t *Terminal) read(ctx context.Context, draw func()) (key, error) {
	const patience = 150 * time.Millisecond
	for {
		if k, size := decode(t.typed); size > 0 {
			t.typed = t.typed[size:]
			return k, nil
		}
		if t.reading == nil {
			reading := make(chan []byte, 1)
			go func() {
				buf := make([]byte, 4096)
				n, _ := t.in.Read(buf) // nothing is read only at the end
				reading <- buf[:n]
			}()
			t.reading = reading
		}
		draw()
		select {
		case <-ctx.Done():
			return 0, context.Cause(ctx)
		case <-time.After(patience):
		case typed := <-t.reading:
			t.typed, t.reading = append(t.typed, typed...), nil
			if len(typed) == 0 {
				return 0, errors.New("the terminal has closed")
			}
		}
	}
}

// decode returns the first key of typed and its length, which is 0 if it is not all there.
func decode(typed []byte) (key, int) {
	if len(typed) > 1 && key(typed[0]) == keyEscape && (typed[1] == '[' || typed[1] == 'O') {
		end := strings.IndexFunc(string(typed[2:]), func(r rune) bool { return r >= '@' || r < ' ' })
		if end < 0 {
			return 0, 0
		}
		return named(string(typed[2 : end+3])), end + 3
	}
	if !utf8.FullRune(typed) {
		return 0, 0
	}
	switch r, size := utf8.DecodeRune(typed); r {
	case '\n':
		return keyEnter, size
	case '\b':
		return keyBackspace, size
	default:
		return key(r), size
	}
}

func named(sequence string) key {
	switch sequence {
	case "A":
		return keyUp
	case "B":
		return keyDown
	case "5~":
		return keyPageUp
	case "6~":
		return keyPageDown
	case "200~":
		return keyPasteStart
	case "201~":
		return keyPasteEnd
	}
	return keyUnknown
}

// Choose waits for one of the letters, and returns it. Enter gives byDefault, and backing out 0.
func (t *Terminal) Choose(ctx context.Context, question, letters string, byDefault rune) (answer rune) {
	fmt.Fprint(t.out, "\n"+text.Safe(question)+" ")
	// An error leaves no answer, which backs out.
	_ = t.raw(ctx, func() {}, func(k key) bool {
		switch letter := unicode.ToLower(rune(k)); {
		case k == keyEnter:
			answer = byDefault
		case k > 0 && strings.ContainsRune(letters, letter):
			answer = letter
		case k != keyInterrupt && k != keyEnd && k != keyEscape && k != 'q':
			return true
		}
		return false
	})
	fmt.Fprintln(t.out, strings.Trim(string(answer), "\x00"))
	return answer
}

// Confirm asks a question whose answer is yes or no.
func (t *Terminal) Confirm(ctx context.Context, question string, byDefault bool) bool {
	if byDefault {
		return t.Choose(ctx, question+" [Y/n]", "yn", 'y') == 'y'
	}
	return t.Choose(ctx, question+" [y/N]", "yn", 'n') == 'y'
}
