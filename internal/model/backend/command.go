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
		c.argv[i] = c.resolve(arg, i == 0)
	}
	program, err := proc.Find(c.argv[0])
	if err != nil {
		return Info{}, &Error{Cause: NotInstalled, Detail: err.Error(), Cure: "install it, or correct its command in the config"}
	}
	c.argv[0] = program
	return Info{Model: c.set.Model}, nil
}

func (*command) examine(context.Context) error { return ErrUnproven }

// resolve makes a path absolute: the program runs elsewhere, but its user wrote it as seen from the root.
// An argument counts as a path if it has a folder or an extension, and is there.
func (c *command) resolve(word string, isProgram bool) string {
	slashed, inRoot := filepath.ToSlash(word), filepath.Join(c.root, word)
	hasFolder := strings.Contains(slashed, "/")
	looksLikeFile := hasFolder || len(filepath.Ext(word)) > 1
	switch {
	case filepath.IsAbs(word):
	case strings.HasPrefix(slashed, "~/"):
		return inHome(word[len("~/"):])
	case isProgram && hasFolder, !isProgram && looksLikeFile && exists(inRoot):
		return inRoot
	}
	return word
}

func (c *command) ask(ctx context.Context, req Request) (Reply, error) {
	dir := req.Thread.dir
	res, err := dir.run(ctx, proc.Cmd{
		Name: c.argv[0], Args: c.argv[1:],
		Env:       []string{"GAINSAY_TASK=" + req.Task, "GAINSAY_SCHEMA=" + dir.put("schema.json", string(req.Schema))},
		Stdin:     strings.NewReader(joined(req.System, req.Prompt)),
		MaxOutput: maxAnswer,
	})
	switch {
	case err == nil:
		return Reply{Text: string(text.Decode(res.Stdout))}, nil
	case exited(err):
		return Reply{}, &Error{Cause: Crashed, Detail: lastWords(err), Cure: "check its command in the config"}
	}
	return Reply{}, err
}
