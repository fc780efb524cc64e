package proc

import (
	"bufio"
	"context"
	"io"
)

// Detach starts c so that it outlives the caller, with its process group and its terminal. It returns
// the first line that c prints, without waiting for more. c must print nothing after that line.
func Detach(c Cmd) (line string, err error) {
	cmd := c.command(context.Background())
	cmd.Stdin = c.Stdin
	cmd.SysProcAttr = detached()
	stdout, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return "", err
	}
	line, err = bufio.NewReader(io.LimitReader(stdout, stderrKept)).ReadString('\n')
	go func() { _ = cmd.Wait() }() // a server must leave no zombie
	return line, err
}
