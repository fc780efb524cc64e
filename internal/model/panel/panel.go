// Package panel is the one engine that puts questions to models. It divides the
// material into parts, asks every seat at once, serves requests for more code,
// falls back along each seat's chain, leaves out what is already paid for, and
// counts the cost. An answer that it returns is whole and valid.
package panel

import (
	"context"
	"errors"
	"slices"
	"strings"

	"gainsay/internal/code/secret"
	"gainsay/internal/code/snapshot"
	"gainsay/internal/gate"
	"gainsay/internal/model/prompt"
	"gainsay/internal/proc/pool"
	"gainsay/internal/text"
)

// Brief is all that a panel is asked. T is the type of one answer.
type Brief[T any] struct {
	// Question returns the question for a model whose requests hold limit bytes.
	Question func(limit int) Question[T]
	// Source is the code, and Material says what to send of it. The panel fills in the sizes.
	Source   *snapshot.Reader
	Material prompt.Plan
	// MaxCalls is how many parts the seats may have between them.
	MaxCalls int
	// OneCall sends only as much of the material as fits in one request, whatever MaxCalls is.
	OneCall bool
	// Paid is the Paid of earlier results. Those pieces are not sent again.
	Paid []string
}

// Result is what a panel answered.
type Result[T any] struct {
	// Seats holds the outcome of each seat, in the panel's order.
	Seats []SeatResult[T]
	// Reviewers are those who gave an answer.
	Reviewers []gate.Reviewer
	Usage     gate.Usage
	// Paid names the pieces that need not be sent again if the question is repeated.
	Paid []string
	// Err says why some of the material has no answer.
	Err error
}

// SeatResult holds the replies of one seat, the failed ones too.
type SeatResult[T any] struct {
	Name    string
	Replies []Reply[T]
	// Err is nil if every part has an answer.
	Err error
}

// Final returns the seat's answer about each part in the main pass, and who gave the last.
// It returns none unless all were given.
func (s SeatResult[T]) Final() (answers []*T, by gate.Reviewer) {
	for _, reply := range s.Replies {
		if s.Err == nil && reply.Err == nil && reply.Pass == "" {
			answers = append(answers, reply.Answer)
			by = reply.By
		}
	}
	return answers, by
}

// Replies returns those of all seats.
func (r Result[T]) Replies() (all []Reply[T]) {
	for _, seat := range r.Seats {
		all = append(all, seat.Replies...)
	}
	return all
}

// Ask puts a brief to every seat at once. Material that is too large for one
// seat is refused before any is called.
func Ask[T any](ctx context.Context, seats []Seat, brief Brief[T]) Result[T] {
	askers, err := prepare(ctx, seats, brief)
	if err != nil {
		return Result[T]{Err: err}
	}
	result := Result[T]{Seats: make([]SeatResult[T], len(seats))}
	_ = pool.Run(len(seats), len(seats), func(_, i int) error { // each seat keeps its own error
		err := askers[i].ask(ctx)
		result.Seats[i] = SeatResult[T]{seats[i].Name(), askers[i].replies, err}
		return nil
	})
	for _, seat := range result.Seats {
		result.Err = errors.Join(result.Err, seat.Err)
		for _, reply := range seat.Replies {
			result.count(seat.Name, reply)
		}
	}
	return result
}

// Preview returns the first request of each conversation that Ask would begin, as a `command` reviewer reads it.
func Preview[T any](ctx context.Context, seats []Seat, brief Brief[T]) (prompts []string, err error) {
	askers, err := prepare(ctx, seats, brief)
	for _, a := range askers {
		for _, r := range a.prepared {
			sealed, _ := prompt.Seal(r.Opening, r.part.Text()+r.Closing)
			prompts = append(prompts, r.system()+sealed)
		}
	}
	return prompts, err
}

func (r *Result[T]) count(seat string, reply Reply[T]) {
	r.Usage.Add(reply.Usage)
	if reply.Answer == nil {
		return
	}
	r.Reviewers = Credit(r.Reviewers, reply.By)
	// A ruling needs the code around it and every seat's word, so a part that lacks either is sent again whole.
	settled := len(reply.Part.Items) == 0 || len(r.Seats) == 1 && reply.ItemsAnswered
	if reply.Err == nil && settled {
		for _, key := range reply.Part.Keys {
			r.Paid = append(r.Paid, paidKey(seat, reply.Pass, key))
		}
	}
}

func paidKey(seat, pass, piece string) string { return seat + pass + ":" + piece }

// Credit adds reviewers to a list, each name once.
func Credit(list []gate.Reviewer, more ...gate.Reviewer) []gate.Reviewer {
	for _, by := range more {
		if !slices.ContainsFunc(list, func(have gate.Reviewer) bool { return have.Name == by.Name }) {
			list = append(list, by)
		}
	}
	return list
}

// Explain puts a failure on one line that is safe to show and to store.
func Explain(err error) string {
	return text.Clip(text.Line(strings.ReplaceAll(secret.Mask(err.Error()), "\n", " · ")), 900)
}
