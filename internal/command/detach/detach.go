// Package detach runs reviews in processes that outlive their callers, and gives their results to those who wait.
// There is no daemon: each process ends when its reviews are done.
package detach

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"gainsay/internal/command/review"
	"gainsay/internal/gate"
	"gainsay/internal/ledger"
	"gainsay/internal/proc"
	"gainsay/internal/text"
	"gainsay/internal/worktree"
)

// Failure is an error as the command line would have reported it.
type Failure struct {
	Exit                int
	Code, Message, Next string
}

func (f *Failure) Error() string { return f.Message }

// record is the result of a detached process.
type record struct {
	// Time is when it ended, or until then when it began.
	Time time.Time
	// Position is that of the ledger at that time. If it has moved on, a later review has been run.
	Position string
	Done     bool
	// Collected is true once `wait` has given it.
	Collected bool
	Scope     gate.Scope
	// OfCommits is true if the post-commit hook asked for it.
	OfCommits bool
	Notices   []string
	// Review has only the id, scope and base of its session. The ledger holds the rest.
	Review  *review.Result
	Failure *Failure
}

func (r record) encode() []byte {
	data, _ := json.Marshal(r) // plain fields always encode
	return data
}

// command is the hidden command that a detached process runs. It reads its request from stdin.
const command = "detached"

// Start starts a detached process in dir, and returns once everyone can see that it runs.
func Start(dir string, request any, unset ...string) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	data, _ := json.Marshal(request) // plain fields always encode
	cmd := proc.Cmd{Name: self, Args: []string{command}, Dir: dir, Stdin: bytes.NewReader(data), Unset: unset}
	answer, err := proc.Detach(cmd)
	if problem := strings.TrimSpace(answer); problem != "" {
		err = errors.New(problem)
	}
	if err != nil {
		return fmt.Errorf("the review could not be started: %w", err)
	}
	return nil
}

// Process is the detached side.
type Process struct {
	Worktree *worktree.Worktree
	// Starter is the pipe on which Start waits for one line: an empty one, or what is wrong.
	Starter io.Writer
	// Describe says how the command line reports an error. It returns nil for nil.
	Describe func(error) *Failure

	run ledger.Run
}

// begin takes the lane, and lets Start return.
func (p *Process) begin(ctx context.Context, lane ledger.Lane, scope gate.Scope) (err error) {
	p.run, err = lane.Begin(record{Time: time.Now(), Position: p.position(ctx), Scope: scope}.encode())
	return p.letGo(err)
}

// letGo has Start return err.
func (p *Process) letGo(err error) error {
	if err != nil {
		fmt.Fprint(p.Starter, text.Line(err.Error()))
	}
	fmt.Fprintln(p.Starter)
	return err
}

// Review runs one review, as `review` would.
func (p *Process) Review(ctx context.Context, opts review.Options) (err error) {
	p.Worktree.LeaveEndedGate(ctx)
	opts.Pin, err = review.NewPin(ctx, p.Worktree, opts.Scope) // the starter may commit as soon as it is let go
	if err != nil {
		return p.letGo(err)
	}
	if err := p.begin(ctx, p.Worktree.Ledger.Detached(), opts.Scope); err != nil {
		return err
	}
	defer p.run.End()
	return p.run.Save(p.review(ctx, opts).encode())
}

func (p *Process) review(ctx context.Context, opts review.Options) record {
	r := record{Done: true, Scope: opts.Scope, OfCommits: p.Worktree.InBackground}
	var mu sync.Mutex
	p.Worktree.Notify = func(notice string) {
		mu.Lock()
		defer mu.Unlock()
		r.Notices = append(r.Notices, notice)
	}
	res, err := review.Run(ctx, p.Worktree, opts)
	if res != nil {
		res.Session = &gate.Session{ID: res.Session.ID, Scope: res.Session.Scope, Base: res.Session.Base}
	}
	r.Time, r.Position = time.Now(), p.position(ctx)
	r.Review, r.Failure = res, p.Describe(err)
	return r
}

func (p *Process) position(ctx context.Context) string {
	s, err := p.Worktree.Ledger.Load(context.WithoutCancel(ctx))
	if err != nil { // the review fails for the same reason
		return ""
	}
	return positionOf(s)
}

func positionOf(s *gate.Session) string { return fmt.Sprint(s.ID, "/", len(s.Rounds)) }
