package git

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"

	"gainsay/internal/proc"
)

// ErrMissing reports an object that is gone, as one of an old snapshot may be after `git gc`.
var ErrMissing = errors.New("git object is missing")

// catFile is a running `git cat-file --batch`.
type catFile struct {
	in  io.Writer
	out *bufio.Reader
	buf []byte
}

// cat runs `git cat-file` with flags for as long as use does.
func (s *Store) cat(ctx context.Context, use func(*catFile) error, flags ...string) error {
	cmd, err := s.command(append([]string{"cat-file"}, flags...)...)
	if err != nil {
		return err
	}
	stdin, in, err := os.Pipe()
	if err != nil {
		return err
	}
	defer in.Close()
	out, stdout, err := os.Pipe()
	if err != nil {
		return errors.Join(err, stdin.Close())
	}
	defer out.Close()

	cmd.Stdin, cmd.Stdout = stdin, stdout
	running, stop := context.WithCancel(ctx)
	done := make(chan error, 1)
	go func() {
		_, err := proc.Run(running, cmd)
		done <- errors.Join(err, stdin.Close(), stdout.Close())
	}()
	err = use(&catFile{in: in, out: bufio.NewReaderSize(out, 64<<10)})
	stop()
	if runErr := <-done; errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return errors.Join(runErr, err)
	}
	return err
}

// ask sends names without waiting for the answers.
func (c *catFile) ask(names ...string) {
	go func() { _, _ = io.WriteString(c.in, strings.Join(names, "\n")+"\n") }() // a failure shows when reading
}

func (c *catFile) header() (id string, size int64, err error) {
	line, err := c.out.ReadString('\n')
	if err != nil {
		return "", 0, err
	}
	f := strings.Fields(line)
	if len(f) != 3 {
		return "", 0, fmt.Errorf("%w: %s", ErrMissing, strings.TrimSpace(line))
	}
	size, err = strconv.ParseInt(f[2], 10, 64)
	return f[0], size, err
}

// next returns the next object. Its body is valid until the following call.
func (c *catFile) next() (id string, body []byte, err error) {
	id, size, err := c.header()
	if err != nil {
		return "", nil, err
	}
	c.buf = slices.Grow(c.buf[:0], int(size)+1)[:size+1]
	_, err = io.ReadFull(c.out, c.buf)
	return id, c.buf[:size], err
}

// Read calls each with the content of every object in ids, in order. The data
// is valid only during the call.
func (s *Store) Read(ctx context.Context, ids []string, each func(i int, data []byte) error) error {
	if len(ids) == 0 {
		return nil
	}
	return s.cat(ctx, func(c *catFile) error {
		c.ask(ids...)
		for i := range ids {
			_, body, err := c.next()
			if err == nil {
				err = each(i, body)
			}
			if err != nil {
				return err
			}
		}
		return nil
	}, "--batch")
}

// Sizes returns the size of every object in ids.
func (s *Store) Sizes(ctx context.Context, ids []string) ([]int64, error) {
	sizes := make([]int64, len(ids))
	if len(ids) == 0 {
		return sizes, nil
	}
	return sizes, s.cat(ctx, func(c *catFile) (err error) {
		c.ask(ids...)
		for i := 0; i < len(ids) && err == nil; i++ {
			_, sizes[i], err = c.header()
		}
		return err
	}, "--batch-check")
}

// Peek returns the first n bytes of a blob that is longer than that.
func (s *Store) Peek(ctx context.Context, id string, n int) ([]byte, error) {
	start := make([]byte, n)
	return start, s.cat(ctx, func(c *catFile) error {
		_, err := io.ReadFull(c.out, start)
		return err
	}, "blob", id)
}
