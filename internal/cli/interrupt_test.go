package cli

import (
	"context"
	"fmt"
	"testing"

	"gainsay/internal/fault"
)

func TestAnInterruptKeepsWhatWasDone(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	a := app{ctx: ctx}
	err := a.explained(fault.WithNext(fmt.Errorf("the branch is pushed: %w", ctx.Err()), "gainsay pr"))
	if err.Error() != "the branch is pushed: interrupted before it was done" || fault.Next(err) != "gainsay pr" {
		t.Errorf("got %q, then %q", err, fault.Next(err))
	}
}
