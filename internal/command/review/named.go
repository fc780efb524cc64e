package review

import (
	"context"
	"io/fs"
	"path"
	"slices"
	"strings"
	"unicode"

	"gainsay/internal/code/diff"
	"gainsay/internal/code/related"
	"gainsay/internal/code/snapshot"
	"gainsay/internal/config"
	"gainsay/internal/worktree"
)

// Bounds on the code that comes with a plan. The reviewer can ask for the rest.
const (
	maxNames       = 40
	maxNamedLines  = 900
	maxLinesOfFile = 120
	// maxPlannedPaths bounds the paths that guidelines are looked up for.
	maxPlannedPaths = 200
)

// planBackground returns the code that the new lines of a plan name, and the guidelines for all that it names.
func (r *round) planBackground(ctx context.Context) (found worktree.Background, err error) {
	files, err := r.change.Tree.Files(ctx)
	if err != nil {
		return found, err
	}
	var planned []string
	for _, plan := range r.source.Files {
		names, _ := namesIn(plan)
		for _, name := range names {
			planned = append(planned, pathNamed(files, name))
		}
	}
	var code []related.Excerpt
	if len(r.files) > 0 && r.opts.Context == config.ContextRepo {
		if code, err = r.codeNamedIn(ctx, r.files[0], files); err != nil {
			return found, err
		}
	}
	for _, e := range code {
		planned = append(planned, e.Path)
	}
	found, err = r.job.Background(ctx, r.source, nil, r.opts.Context, len(r.plan.whole) == 0, planned...)
	found.Excerpts = code
	return found, err
}

// pathNamed returns the path of the file that has this name, or ends in it. Any other name is one of a file to come.
func pathNamed(files []diff.Blob, name string) string {
	i := slices.IndexFunc(files, func(b diff.Blob) bool { return b.Path == name })
	if ending := "/" + name; i < 0 {
		i = slices.IndexFunc(files, func(b diff.Blob) bool { return strings.HasSuffix(b.Path, ending) })
	}
	switch {
	case i >= 0:
		return files[i].Path
	case path.Ext(name) == "": // it may be a folder
		return path.Clean(name) + "/"
	}
	return name
}

// codeNamedIn returns the definitions, and the starts of the files, that the new lines of a plan name.
func (r *round) codeNamedIn(ctx context.Context, plan *snapshot.File, files []diff.Blob) ([]related.Excerpt, error) {
	paths, symbols := namesIn(plan)
	var found []related.Excerpt
	for _, name := range symbols[:min(len(symbols), maxNames)] {
		excerpts, err := r.source.Symbol(ctx, name)
		if err != nil {
			return nil, err
		}
		definitions := slices.DeleteFunc(excerpts, func(e related.Excerpt) bool { return !e.Defines })
		for _, e := range definitions[:min(len(definitions), 2)] {
			for i, span := range e.Spans {
				e.Spans[i].End = min(span.End, span.Start+maxLinesOfFile)
			}
			found = append(found, e)
		}
	}
	for _, name := range paths[:min(len(paths), maxNames)] {
		f, err := r.source.Read(ctx, pathNamed(files, name))
		if err == nil && f.Path != plan.Path { // one that is withheld, or not there, is left out
			start := diff.Span{End: min(len(f.New), maxLinesOfFile)}
			found = append(found, related.Excerpt{Path: f.Path, Spans: []diff.Span{start}, Why: "named in the plan"})
		}
	}
	lines := 0
	for i, e := range found {
		found[i].For = plan.Path
		for _, span := range e.Spans {
			lines += span.Len()
		}
		if lines > maxNamedLines {
			return found[:i+1], nil
		}
	}
	return found, nil
}

// namesIn returns the words of a plan's new lines that could be paths, and those that look like names in code.
func namesIn(plan *snapshot.File) (paths, symbols []string) {
	separates := func(c rune) bool {
		return !unicode.IsLetter(c) && !unicode.IsDigit(c) && !strings.ContainsRune("_./-`(", c)
	}
	met := map[string]bool{}
	for _, h := range plan.Hunks {
		for _, word := range strings.FieldsFunc(strings.Join(plan.New[h.New.Start:h.New.End], " "), separates) {
			name, _, called := strings.Cut(strings.TrimLeft(word, "(`"), "(")
			name = strings.TrimPrefix(strings.TrimRight(name, ".`"), "./")
			if len(name) < 3 || met[name] {
				continue
			}
			marked := called || strings.Contains(word, "`") || strings.Contains(name, "_") || hasInnerCapital(name)
			isInside := fs.ValidPath(strings.TrimSuffix(name, "/"))
			if isInside && len(paths) < maxPlannedPaths && (path.Ext(name) != "" || strings.Contains(name, "/")) {
				paths = append(paths, name)
				met[name] = true
			}
			if marked && !strings.ContainsAny(name, "/-") {
				symbols = append(symbols, name)
				met[name] = true
			}
		}
	}
	return paths, symbols
}

func hasInnerCapital(word string) bool {
	return strings.ContainsFunc(word[1:], unicode.IsUpper) && strings.ContainsFunc(word, unicode.IsLower)
}
