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
	"sync"

	"gainsay/internal/proc"
)

// ErrMissing reports an object that is gone, as one of an old snapshot may be after `git gc`.
var ErrMissing = errors.New("git object is missing")

// catFile is a running `git cat-file`.
type catFile struct {
	in  io.Writer
	out *bufio.Reader
	buf []byte
	// end stops it, and returns how it ended.
	end func() error
}

// startCat starts `git cat-file` with some flags.
func (s *Store) startCat(flags ...string) (*catFile, error) {
	cmd, err := s.command(append([]string{"cat-file"}, flags...)...)
	if err != nil {
		return nil, err
	}
	stdin, in, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	out, stdout, err := os.Pipe()
	if err != nil {
		return nil, errors.Join(err, stdin.Close(), in.Close())
	}
	cmd.Stdin, cmd.Stdout = stdin, stdout
	running, stop := context.WithCancel(context.Background())
	done := make(chan error, 1)
	go func() {
		_, err := proc.Run(running, cmd)
		done <- errors.Join(err, stdin.Close(), stdout.Close())
	}()
	return &catFile{in: in, out: bufio.NewReaderSize(out, 64<<10), end: sync.OnceValue(func() error {
		stop()
		return errors.Join(<-done, in.Close(), out.Close())
	})}, nil
}

// serve lets use talk to c, and ends c if use fails or ctx ends.
func (c *catFile) serve(ctx context.Context, use func(*catFile) error) error {
	stop := context.AfterFunc(ctx, func() { _ = c.end() })
	err := use(c)
	if !stop() {
		return context.Cause(ctx)
	} else if err == nil {
		return nil
	}
	if ended := c.end(); errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return errors.Join(ended, err)
	}
	return err
}

// batch is a way to ask `git cat-file` about many objects.
type batch int

const (
	contents batch = iota
	headers
	batches
)

// cat gives use a `git cat-file`, all of whose answers it must read.
// One of each kind is kept for the next call, since a start costs more than most uses.
func (s *Store) cat(ctx context.Context, kind batch, use func(*catFile) error) (err error) {
	c := s.idle[kind].Swap(nil)
	if c == nil {
		if c, err = s.startCat([...]string{contents: "--batch", headers: "--batch-check"}[kind]); err != nil {
			return err
		}
	}
	err = c.serve(ctx, use)
	c.buf = nil
	if err == nil && !s.idle[kind].CompareAndSwap(nil, c) {
		_ = c.end()
	}
	return err
}

// Prepare starts the processes that read objects, for a caller that has other work to do first.
func (s *Store) Prepare(ctx context.Context) {
	for kind := range batches {
		_ = s.cat(ctx, kind, func(*catFile) error { return nil }) // an error comes again
	}
}

// ask sends names without waiting for the answers.
func (c *catFile) ask(names ...string) {
	go func() { _, _ = io.WriteString(c.in, strings.Join(names, "\n")+"\n") }() // a failure shows when reading
}

func (c *catFile) header() (size int64, err error) {
	line, err := c.out.ReadString('\n')
	if err != nil {
		return 0, err
	}
	f := strings.Fields(line)
	if len(f) != 3 {
		return 0, fmt.Errorf("%w: %s", ErrMissing, strings.TrimSpace(line))
	}
	return strconv.ParseInt(f[2], 10, 64)
}

// next returns the next object. Its body is valid until the following call.
func (c *catFile) next() (body []byte, err error) {
	size, err := c.header()
	if err != nil {
		return nil, err
	}
	c.buf = slices.Grow(c.buf[:0], int(size)+1)[:size+1]
	_, err = io.ReadFull(c.out, c.buf)
	return c.buf[:size], err
}

// Read calls each with the content of every object in ids, in order. The data
// is valid only during the call.
func (s *Store) Read(ctx context.Context, ids []string, each func(i int, data []byte) error) error {
	if len(ids) == 0 {
		return nil
	}
	return s.cat(ctx, contents, func(c *catFile) error {
		c.ask(ids...)
		for i := range ids {
			body, err := c.next()
			if err == nil {
				err = each(i, body)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// Sizes returns the size of every object in ids.
func (s *Store) Sizes(ctx context.Context, ids []string) ([]int64, error) {
	sizes := make([]int64, len(ids))
	if len(ids) == 0 {
		return sizes, nil
	}
	return sizes, s.cat(ctx, headers, func(c *catFile) (err error) {
		c.ask(ids...)
		for i := 0; i < len(ids) && err == nil; i++ {
			sizes[i], err = c.header()
		}
		return err
	})
}

// Peek returns the first n bytes of a blob that is longer than that.
func (s *Store) Peek(ctx context.Context, id string, n int) ([]byte, error) {
	c, err := s.startCat("blob", id)
	if err != nil {
		return nil, err
	}
	defer func() { _ = c.end() }()
	start := make([]byte, n)
	return start, c.serve(ctx, func(c *catFile) error {
		_, err := io.ReadFull(c.out, start)
		return err
	})
}
