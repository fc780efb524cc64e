package prompt

import (
	"context"
	"errors"
	"path"
	"slices"
	"strings"

	"gainsay/internal/code/diff"
	"gainsay/internal/code/lang"
	"gainsay/internal/code/related"
	"gainsay/internal/code/snapshot"
	"gainsay/internal/text"
)

// longStretch is the number of lines that were sent before from which a whole file leaves them out.
const longStretch = 20

// answer returns a reply for each need. All the searches share one pass over the snapshot.
func (p *Part) answer(ctx context.Context, needs []need) ([]reply, error) {
	replies := make([]reply, len(needs))
	var texts []string
	for i, n := range needs {
		var err error
		replies[i], err = p.lookUp(ctx, n)
		if err != nil {
			return nil, err
		}
		if replies[i].need.search {
			texts = append(texts, n.name)
		}
	}
	found, coverage, err := p.source.Search(ctx, texts)
	for i, r := range replies {
		if r.need.search && err == nil {
			replies[i], err = p.searchReply(ctx, r, found[r.need.name], coverage)
		}
	}
	return replies, err
}

// lookUp answers a need for a file or a symbol. If the need of its reply is a search, that is still to be made.
func (p *Part) lookUp(ctx context.Context, n need) (reply, error) {
	if n.search && (n.name == "" || strings.Contains(n.name, "\n")) {
		n.search = false
		return n.reply("a search needs some text, on one line."), nil
	}
	if n.search {
		return reply{need: n}, nil
	}
	read := p.source.Read
	if n.base {
		read = p.source.ReadBase
	}
	f, err := read(ctx, n.name)
	if err == nil {
		return p.fileReply(n, f), nil
	}
	ending := path.Ext(n.name) // that of render.JSON is no file's
	isFileName := ending == strings.ToLower(ending) && (lang.Of(n.name) != "" || ending == ".txt")
	mayBeSymbol := errors.Is(err, snapshot.ErrNoFile) && !isFileName
	hasFolder := strings.ContainsAny(n.written, `/\`) // as App\User::save and internal/cart.Total have too
	if n.isPath() || hasFolder && !mayBeSymbol {
		return p.unread(n, err)
	}
	excerpts, symbolErr := p.source.Symbol(ctx, n.name)
	if symbolErr != nil {
		return reply{}, symbolErr
	}
	// Cart.lock is spelt like a withheld file, and go.sum like a symbol.
	// Only a definition of the very name decides for the symbol.
	isDefined := slices.ContainsFunc(excerpts, func(e related.Excerpt) bool {
		module := strings.TrimSuffix(path.Base(e.Path), path.Ext(e.Path))
		folder := path.Base(path.Dir(e.Path))
		return e.Defines && slices.Contains([]string{e.Name, module + "." + e.Name, folder + "." + e.Name}, n.symbol())
	})
	if isDefined || mayBeSymbol && !hasFolder {
		return p.symbolReply(n, excerpts), nil
	}
	return p.unread(n, err)
}

// unread says why a file was not read, or passes on an error that is no reason of the snapshot's.
func (p *Part) unread(n need, err error) (reply, error) {
	switch {
	case errors.Is(err, snapshot.ErrWithheld):
		return n.refusal("withheld. Secret, excluded and machine-made files are not sent, and this one may exist."), nil
	case errors.Is(err, snapshot.ErrNotText):
		return n.refusal("it exists, but is binary, too large or a submodule, and cannot be sent."), nil
	case errors.Is(err, snapshot.ErrFolder):
		return n.reply("it is a folder. Ask for a file, or search."), nil
	case !errors.Is(err, snapshot.ErrNoFile):
		return reply{}, err
	case n.base:
		return n.reply("no such file at the base."), nil
	case p.source.File(n.name) != nil:
		return n.reply("no such file: the change deletes it."), nil
	}
	return n.reply("no such file, unless git ignores it. A path starts at the repository's root."), nil
}

// fileReply gives a range in one piece, and a whole file less the long stretches that were sent before.
func (p *Part) fileReply(n need, f *snapshot.File) reply {
	l := &listing{file: f, spans: []diff.Span{{End: len(f.New)}}}
	if n.ranged {
		l.spans = []diff.Span{{Start: n.span.Start, End: min(n.span.End, len(f.New))}}
	}
	switch {
	case l.spans[0].Len() <= 0:
		return n.reply("the file has %s.", text.Count(len(f.New), "line"))
	case n.base:
		l.reasons = []string{"as it was at the base, with the line numbers of then"}
	case p.showsAll(f.Path, l.spans):
		return n.reply("all of it is shown above.")
	case !n.ranged:
		long := slices.DeleteFunc(slices.Clone(p.shown[f.Path]), func(s diff.Span) bool { return s.Len() < longStretch })
		l.spans = without(l.spans, long)
		if len(long) > 0 {
			l.reasons = []string{"less what is shown above"}
		}
	}
	return reply{need: n, listings: []*listing{l}}
}

func (p *Part) showsAll(file string, spans []diff.Span) bool {
	return len(without(spans, p.shown[file])) == 0
}

// symbolReply gives each definition of a name whole, and then some uses. A name that nothing defines is searched for.
func (p *Part) symbolReply(n need, excerpts []related.Excerpt) reply {
	var definitions, uses []related.Excerpt
	for _, e := range excerpts {
		switch {
		case p.showsAll(e.Path, e.Spans):
		case e.Defines:
			definitions = append(definitions, e)
		default:
			uses = append(uses, e)
		}
	}
	if len(excerpts) == 0 || !excerpts[0].Defines {
		return p.undefined(n, len(excerpts) > 0, uses)
	}
	r := reply{need: n, listings: slices.Concat(p.listings(definitions, nil), p.listings(uses, nil))}
	if len(definitions) == 0 {
		r.note = "its definition is shown above. "
	}
	r.note += "Only a search gives every use."
	return r
}

// undefined answers a need that is no file and has no definition.
func (p *Part) undefined(n need, isUsed bool, uses []related.Excerpt) reply {
	if isUsed && strings.ContainsFunc(n.name, endsName) { // as in Type.field, which no line need spell out
		r := n.reply("no such file, and no definition was found. Its last name is used; search for that to see every use.")
		r.listings = p.listings(uses, nil)
		return r
	}
	n.search = true
	return n.reply("no such file, and no definition was found. As a search: ")
}
