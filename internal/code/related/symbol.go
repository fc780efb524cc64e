package related

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"
	"unicode"

	"gainsay/internal/code/diff"
	"gainsay/internal/code/related/index"
)

const (
	// symbolFiles is how many files are read for a name that a reviewer asks about.
	symbolFiles = 48
	// symbolDefinitions is how many of its definitions are shown, and symbolUses how many of its uses.
	symbolDefinitions = 6
	symbolUses        = 6
	// symbolOdds is the odds from which a use of a definition is shown.
	symbolOdds = 0.5
)

// splitName returns the last two names in what a reviewer wrote, such as "func (*A).b(x int)" or "a::b<T>".
func splitName(written string) (qualifier, name string) {
	written = strings.TrimSpace(written)
	if open := strings.LastIndexByte(written, '('); open > 0 && strings.HasSuffix(written, ")") {
		written = written[:open]
	}
	if open := strings.IndexByte(written, '<'); open > 0 && strings.HasSuffix(written, ">") {
		written = written[:open]
	}
	names := strings.FieldsFunc(written, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_$?!", r)
	})
	for _, next := range names {
		qualifier, name = name, next
	}
	if strings.HasSuffix(written, ".#"+name) || written == "#"+name {
		name = "#" + name
	}
	return qualifier, name
}

func (s *search) symbol(ctx context.Context, qualifier, name string) ([]Excerpt, error) {
	if err := s.readModules(ctx); err != nil {
		return nil, err
	}
	if err := s.learn(ctx, func(*source) bool { return true }); err != nil {
		return nil, err
	}
	files, rivals, spread := s.holders(qualifier, name)
	wanted := map[string]bool{name: true}
	loaded, err := s.load(ctx, files, toAnswer, interest{defined: wanted, used: wanted})
	if err != nil {
		return nil, err
	}
	var docs []*document
	var defs []definition
	for _, file := range files {
		d := loaded[file]
		docs = append(docs, d)
		for _, symbol := range d.defined[name] {
			defs = append(defs, definition{symbol, d, rivals, spread})
		}
	}
	defs = bestDefinitions(defs, qualifier)

	asked := &query{name: name}
	var excerpts []Excerpt
	for _, def := range defs {
		e := piece{in: def.in, query: asked, why: "definition of " + qualified(def.Symbol)}.excerpt([]diff.Span{def.Span})
		e.Name, e.Defines = qualified(def.Symbol), true
		excerpts = append(excerpts, e)
	}
	isMinified := func(at site) bool { return at.in.width(at.Line) > maxLineBytes }
	sites := spreadOut(slices.DeleteFunc(s.usesOf(defs, docs, name), isMinified))
	for _, at := range sites[:min(len(sites), symbolUses)] {
		c := around(at)
		c.query, c.why = asked, "possible use of "+name
		excerpts = append(excerpts, c.excerpt(c.narrow))
	}
	return excerpts, nil
}

// holders returns the most promising files that hold a name, with the counts that a definition carries.
func (s *search) holders(qualifier, name string) (files []int32, rivals, spread int) {
	var definers, users []candidate
	for _, hit := range s.lookup(name) {
		if !s.allows(hit.File) {
			continue
		}
		src := s.source(hit.File)
		c := candidate{hit.File, when(!src.isTest(), 0.5)}
		c.score += when(s.mentions(hit.File, qualifier), 2) + when(namesFile(qualifier, src), 2)
		if hit.Flags&index.Defines != 0 {
			definers = append(definers, c)
		} else {
			c.score += when(hit.Flags&(index.Calls|index.CallsMember) != 0, 1)
			users = append(users, c)
		}
	}
	for _, group := range [...][]candidate{definers, users} {
		slices.SortStableFunc(group, bestFirst)
		for _, c := range group[:min(len(group), symbolFiles/2)] {
			files = append(files, c.file)
		}
	}
	return files, max(len(definers)-1, 0), len(definers) + len(users)
}

func namesFile(qualifier string, src *source) bool {
	return qualifier != "" && (qualifier == stem(src.Path) || qualifier == path.Base(src.dir))
}

// bestDefinitions keeps the definitions that fit a qualifier best.
func bestDefinitions(defs []definition, qualifier string) []definition {
	fit := func(def definition) float64 {
		return when(reachable(def.Symbol), 1) + max(when(qualifier != "" && def.Owner == qualifier, 6),
			when(!def.Member && (namesFile(qualifier, &def.in.source) || qualifier != "" && qualifier == def.in.pkg), 4),
			when(resembles(qualifier, def.Owner), 2))
	}
	slices.SortStableFunc(defs, func(a, b definition) int { return cmp.Compare(fit(b), fit(a)) })
	n := 0
	for n < min(len(defs), symbolDefinitions) && fit(defs[n]) == fit(defs[0]) {
		n++
	}
	return defs[:n]
}

// usesOf returns the likely uses of some definitions. If there are none, as for a field, any mention counts.
func (s *search) usesOf(defs []definition, docs []*document, name string) []site {
	var sites []site
	for _, def := range defs {
		kin := slices.DeleteFunc(slices.Clone(docs), func(d *document) bool { return d.family != def.in.family })
		if def.Local && !def.Member {
			kin = []*document{def.in}
		}
		sites = append(sites, s.sites(def, kin, false)...)
	}
	if len(defs) > 0 {
		slices.SortStableFunc(sites, likeliestFirst)
		return slices.DeleteFunc(sites, func(at site) bool { return at.odds < symbolOdds })
	}
	for _, d := range docs {
		for _, ref := range d.refs[name] {
			sites = append(sites, site{Ref: ref, in: d})
		}
	}
	// A field's declaration has no dot before it.
	slices.SortStableFunc(sites, func(a, b site) int { return cmp.Compare(when(a.Dotted, 1), when(b.Dotted, 1)) })
	return sites
}
