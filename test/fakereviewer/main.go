// Command fakereviewer stands in for a model, as a `command` backend.
//
//	fakereviewer [DIR]
//
// It reports each added line that holds "BUG title" or "BUG(severity) title",
// rules a finding resolved once its quoted line is no longer shown, confirms
// every issue, and finds a condition met unless it holds "UNMET".
//
// It saves each prompt in DIR, as prompt.N and prompt.last, and takes orders
// from the words of DIR/mode (see misbehave and review). If DIR/answer.N or
// DIR/answer exists, it sends that JSON object instead, with the receipt added.
package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

type call struct {
	dir    string
	number int
	prompt string
	modes  []string
}

func main() {
	prompt, err := io.ReadAll(os.Stdin)
	if err != nil {
		log.Fatal(err)
	}
	c := call{prompt: string(prompt)}
	if len(os.Args) > 1 {
		c.dir = os.Args[1]
		if err := c.save(); err != nil {
			log.Fatal(err)
		}
		c.modes = strings.Fields(string(c.read("mode")))
	}
	var receipt string
	for line := range strings.Lines(c.prompt) {
		if half, ok := strings.CutPrefix(line, "receipt: "); ok {
			receipt += strings.TrimSpace(half)
		}
	}
	if c.is("wrong-receipt") {
		receipt = strings.Repeat("0", 16)
	}
	_, fields, _ := bytes.Cut(c.answer(), []byte("{"))
	fmt.Print(c.misbehave(`{"receipt":"` + receipt + `",` + string(fields)))
}

func (c *call) is(mode string) bool { return slices.Contains(c.modes, mode) }

func (c *call) read(name string) []byte {
	if c.dir == "" {
		return nil
	}
	data, _ := os.ReadFile(filepath.Join(c.dir, name)) // most do not exist
	return data
}

// save takes the next free number, even among calls that run at once.
func (c *call) save() error {
	if err := os.MkdirAll(c.dir, 0o700); err != nil {
		return err
	}
	for c.number = 1; ; c.number++ {
		name := filepath.Join(c.dir, fmt.Sprint("prompt.", c.number))
		if f, err := os.OpenFile(name, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600); err == nil {
			defer f.Close()
			if _, err := f.WriteString(c.prompt); err != nil {
				return err
			}
			return os.WriteFile(filepath.Join(c.dir, "prompt.last"), []byte(c.prompt), 0o600)
		} else if !os.IsExist(err) {
			return err
		}
	}
}

func (c *call) answer() []byte {
	for _, name := range []string{fmt.Sprint("answer.", c.number), "answer"} {
		if data := c.read(name); data != nil {
			return data
		}
	}
	var answer any
	switch os.Getenv("GAINSAY_TASK") {
	case "ask":
		return []byte(`{"answer": "It fails on an empty list."}`)
	case "verify":
		answer = c.verify()
	case "assess":
		bugs, _, _ := c.scan("C")
		answer = c.assess(bugs)
	default:
		answer = c.review()
	}
	data, err := json.Marshal(answer)
	if err != nil {
		log.Fatal(err)
	}
	return data
}

// misbehave applies the modes that spoil or delay a reply.
func (c *call) misbehave(reply string) string {
	for _, mode := range c.modes {
		if word, ok := strings.CutPrefix(mode, "crash-on="); mode == "crash" || ok && strings.Contains(c.prompt, word) {
			log.Fatal("the fake reviewer crashed")
		}
	}
	const patience = 3 * time.Minute // so that a failed test leaves nothing behind
	for start := time.Now(); (c.is("hang") || c.is("wait") && c.read("go") == nil) && time.Since(start) < patience; {
		time.Sleep(10 * time.Millisecond)
	}
	for start := time.Now(); c.is("endless") && time.Since(start) < patience; {
		fmt.Print(strings.Repeat("and so on ", 1000))
	}
	switch {
	case c.is("empty"):
		return ""
	case c.is("prose"):
		return "This all looks fine to me."
	case c.is("cut"):
		return reply[:len(reply)-5]
	case c.is("fenced"):
		return "Here is my review {as asked}:\n```json\n" + reply + "\n```\n"
	}
	return reply
}
