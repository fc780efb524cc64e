// Package fault holds the errors that every layer reports to the user in the
// same way: by their kind, which decides the exit code, and with a next step.
package fault

import "errors"

// Refusal is an action that gainsay understands and does not allow.
type Refusal struct {
	// Code is a reason code, where one fits.
	Code    string
	Message string
	// Next is the command to run instead.
	Next string
}

func (r *Refusal) Error() string { return r.Message }

// NextStep implements Advised.
func (r *Refusal) NextStep() string { return r.Next }

// AwaitingPerson is the code of a refusal that only a person can overcome.
const AwaitingPerson = "awaiting_person"

// Usage is a request that makes no sense, whoever makes it.
type Usage string

func (e Usage) Error() string { return string(e) }

// Advised is an error that knows which command to run next.
type Advised interface {
	error
	NextStep() string
}

type advised struct {
	error
	next string
}

func (a advised) Unwrap() error { return a.error }

func (a advised) NextStep() string { return a.next }

// WithNext adds the command to run next to an error, which keeps its kind.
func WithNext(err error, next string) error { return advised{err, next} }

// Next returns the command that err advises, or "".
func Next(err error) string {
	if a, ok := errors.AsType[Advised](err); ok {
		return a.NextStep()
	}
	return ""
}
