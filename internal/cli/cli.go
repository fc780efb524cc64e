// Package cli is the command line. Each command parses its flags, delegates,
// and prints; exit codes are chosen in one place.
package cli

import (
	"context"
	"errors"
	"io"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"slices"
	"syscall"

	"github.com/alecthomas/kong"
	xterm "golang.org/x/term"

	"gainsay/internal/caller"
	"gainsay/internal/cli/term"
	"gainsay/internal/fault"
)

// Env is the world that one command runs in.
type Env struct {
	Dir            string
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	Caller         caller.Caller
	// Style is that of Stdout, and ErrStyle that of Stderr.
	Style, ErrStyle term.Style
}

// delayFirstCollection lets a small review end before it. A large one then takes no more memory than it otherwise would.
func delayFirstCollection() {
	usual := debug.SetGCPercent(400)
	runtime.AddCleanup(new([64]byte), func(percent int) { debug.SetGCPercent(percent) }, usual)
}

// Main runs the process's command line and returns its exit code.
func Main(args []string) int {
	if answerHook(args) {
		return exitDone
	}
	delayFirstCollection()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal kills at once
	return Run(ctx, args, Env{
		Stdin:    os.Stdin,
		Stdout:   os.Stdout,
		Stderr:   os.Stderr,
		Style:    styleOf(os.Stdout),
		ErrStyle: styleOf(os.Stderr),
		Caller:   caller.Detect(os.Getenv, xterm.IsTerminal(int(os.Stdin.Fd()))),
	})
}

func styleOf(f *os.File) term.Style {
	width, _, err := xterm.GetSize(int(f.Fd()))
	if err != nil {
		return term.Style{}
	}
	if width < 20 { // a terminal that does not know its size
		width = 80
	}
	return term.Style{Width: width, Color: os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"}
}

// Run runs one command line in env and returns its exit code.
func Run(ctx context.Context, args []string, env Env) int {
	a := &app{Env: env, ctx: ctx, progress: &progress{w: env.Stderr, style: env.ErrStyle}}
	return a.finish(a.run(spellOut(args)))
}

func (a *app) run(args []string) error {
	known := named(args[0])
	if len(known) == 0 {
		known = commands()
	}
	var common commonFlags
	parser := newParser(known, &common)
	parser.Stdout, parser.Stderr = a.Stdout, a.Stderr
	helped := false
	parser.Exit = func(int) { helped = true }
	parsed, err := parser.Parse(args)
	if helped {
		return nil
	}
	if err != nil {
		a.json = slices.Contains(args, "--json")
		return fault.WithNext(fault.Usage(err.Error()), helpFor(err))
	}
	a.json = common.JSON
	selected := parsed.Selected().Target.Addr().Interface()
	if c, ok := selected.(anywhere); ok {
		return c.Run(a)
	}
	w, err := a.open()
	if err != nil {
		return err
	}
	return selected.(inWorktree).Run(a, w)
}

// helpFor returns the command that explains the line which gave a parser's error.
func helpFor(err error) string {
	if parse, ok := errors.AsType[*kong.ParseError](err); ok && parse.Context != nil && parse.Context.Selected() != nil {
		return parse.Context.Selected().FullPath() + " --help"
	}
	return "gainsay --help"
}

// spellOut turns no arguments, `version` and `help [COMMAND]` into what the parser knows.
func spellOut(args []string) []string {
	switch {
	case len(args) == 0:
		return []string{"--help"}
	case args[0] == "version":
		return []string{"--version"}
	case args[0] != "help":
		return args
	case len(args) > 1 && len(named(args[1])) == 0:
		return []string{"docs"} // a question, which the manual may answer
	}
	return append(slices.Clone(args[1:]), "--help")
}
