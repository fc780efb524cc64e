package backend

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"gainsay/internal/config"
	"gainsay/internal/proc"
	"gainsay/internal/text"
)

// command is any program that reads a prompt and prints an answer.
type command struct {
	set  config.Backend
	root string
	argv []string
}

func (c *command) prepare(context.Context) (Info, error) {
	c.argv = slices.Clone(c.set.Command)
	for i, arg := range c.argv {
		// The program runs elsewhere, but its user wrote these paths as seen from the root.
		slashed := filepath.ToSlash(arg)
		if strings.HasPrefix(slashed, "./") || strings.HasPrefix(slashed, "../") || i == 0 && strings.Contains(slashed, "/") && !filepath.IsAbs(arg) {
			c.argv[i] = filepath.Join(c.root, arg)
		}
	}
	program, err := proc.Find(c.argv[0])
	if err != nil {
		return Info{}, &Error{Cause: NotInstalled, Detail: err.Error(), Cure: "install it, or correct its command in the config"}
	}
	c.argv[0] = program
	return Info{Model: c.set.Model, Parallel: 1}, nil
}

func (c *command) ask(ctx context.Context, req Request) (Reply, error) {
	dir, err := newScratch(scratchFile{"schema.json", string(req.Schema)})
	if err != nil {
		return Reply{}, err
	}
	defer dir.remove()
	res, err := dir.run(ctx, proc.Cmd{
		Name: c.argv[0], Args: c.argv[1:],
		Env:   []string{"GAINSAY_TASK=" + req.Task, "GAINSAY_SCHEMA=" + dir.path("schema.json")},
		Stdin: strings.NewReader(joined(req.System, req.Prompt)),
	})
	switch {
	case err == nil:
		return Reply{Text: string(text.Decode(res.Stdout))}, nil
	case exited(err):
		return Reply{}, &Error{Cause: Crashed, Detail: lastWords(err), Cure: "check its command in the config; a file of the repository is written ./like/this"}
	}
	return Reply{}, err
}
