// Command tap notes when a prompt has arrived, and passes it to the fake
// reviewer beside it. Each prompt is saved in ../calls, under a name that begins
// with that time in Unix nanoseconds.
//
// Under the name gemini it answers as that CLI does, so that a peer pays for the
// same two processes as gainsay.
package main

import (
	"bytes"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"time"
)

func main() {
	prompt, err := io.ReadAll(os.Stdin)
	name := fmt.Sprintf("%d-%d", time.Now().UnixNano(), os.Getpid())
	check(err)
	self, err := os.Executable()
	check(err)
	bin := filepath.Dir(self)
	check(os.WriteFile(filepath.Join(bin, "..", "calls", name), prompt, 0o600))

	reviewer := exec.Command(filepath.Join(bin, "fakereviewer"))
	reviewer.Stdin, reviewer.Stderr = bytes.NewReader(prompt), os.Stderr
	if filepath.Base(os.Args[0]) == "gemini" {
		check(reviewer.Run())
		fmt.Println(`{"type":"result","result":"No issues found."}`)
		return
	}
	reviewer.Args, reviewer.Stdout = append(reviewer.Args, os.Args[1:]...), os.Stdout
	check(reviewer.Run())
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
