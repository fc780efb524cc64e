// Package prompt holds the instructions that models get, and writes prompts in
// which material cannot pose as instructions: each line of it sits behind a
// margin, so only gainsay's own lines start at the left edge.
package prompt

import (
	"crypto/sha256"
	"embed"
	"encoding/hex"
	"fmt"
	"strconv"
	"strings"

	"gainsay/internal/code/diff"
	"gainsay/internal/text"
)

//go:embed text/*.txt
var texts embed.FS

// Text returns the embedded instructions of this name.
func Text(name string) string {
	data, err := texts.ReadFile("text/" + name + ".txt")
	if err != nil {
		panic(err) // the names are constants
	}
	return strings.ReplaceAll(string(data), "\r\n", "\n")
}

// System returns the standing instructions for a task.
func System(task string) string { return Text(task) + "\n" + Text("material") }

// ReceiptBytes is the room that Seal adds.
const ReceiptBytes = 2 * len("\nreceipt: 12345678\n")

// Seal joins a prompt's stable opening and its body, with a receipt line
// before the body and another at the end. It returns the receipt that an answer
// must give. The first half depends on the opening alone, so a provider's cache
// still matches the start of a later prompt.
func Seal(opening, body string) (prompt, receipt string) {
	h := sha256.New()
	half := func(s string) string {
		h.Write([]byte(s))
		return hex.EncodeToString(h.Sum(nil)[:4])
	}
	first := half("gainsay\n" + opening)
	last := half(body + "\n")
	return opening + "\nreceipt: " + first + "\n" + body + "\nreceipt: " + last + "\n", first + last
}

// Writer builds part of a prompt.
type Writer struct{ strings.Builder }

// Heading starts a section. Untrusted arguments must already be on one line.
func (w *Writer) Heading(format string, args ...any) { fmt.Fprintf(w, "\n# "+format+"\n", args...) }

// Subheading starts an entry of a section.
func (w *Writer) Subheading(format string, args ...any) { fmt.Fprintf(w, "## "+format+"\n", args...) }

// Say writes a line of gainsay's own.
func (w *Writer) Say(format string, args ...any) { fmt.Fprintf(w, format+"\n", args...) }

// Quote writes untrusted text.
func (w *Writer) Quote(s string) {
	for line := range strings.Lines(text.Safe(strings.TrimSpace(s))) {
		w.WriteString("> " + strings.TrimSuffix(line, "\n") + "\n")
	}
}

// maxContextLine is where an unchanged line is cut. A changed one never is.
const maxContextLine = 400

// Row returns one line of code as a prompt shows it.
func Row(r diff.Row) string {
	switch r.Mark {
	case "-":
		return "-|" + text.Safe(r.Text) + "\n"
	case " ":
		r.Text = text.Clip(r.Text, maxContextLine)
	}
	return strconv.Itoa(r.Number) + r.Mark + "|" + text.Safe(r.Text) + "\n"
}

// Gap stands for lines that are not shown.
const Gap = "...\n"
