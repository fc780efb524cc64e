package cli

import (
	"os"

	"gainsay/internal/cli/picker"
)

// terminal returns the one at which a person can be asked things, or nil.
func (a *app) terminal() *picker.Terminal {
	in, inIsFile := a.Stdin.(*os.File)
	out, outIsFile := a.Stdout.(*os.File)
	canDraw := inIsFile && outIsFile && a.Style.Width > 0 && os.Getenv("TERM") != "dumb"
	if !canDraw || !a.Caller.Person || a.json {
		return nil
	}
	a.progress.stop()
	return picker.NewTerminal(in, out, a.Style.Color)
}

// confirm asks a person. With nobody to ask, the answer is no.
func (a *app) confirm(question string, byDefault bool) bool {
	t := a.terminal()
	return t != nil && t.Confirm(a.ctx, question, byDefault)
}
