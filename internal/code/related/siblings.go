package related

import (
	"slices"
	"strings"

	"gainsay/internal/code/outline"
)

// Siblings are code that may have needed the same change.
const (
	// maxNamesakes is the most other definitions that a name may have for them to count as siblings.
	maxNamesakes = 5
	// minTwinBytes is the length from which a line is unlikely to be repeated by chance.
	minTwinBytes = 24
	// maxTwins is the most copies that a line may have and still be no idiom.
	maxTwins = 4
)

// offerNamesakes offers the other versions of an edited function: the same
// method of a related type, or the same function for another platform.
func offerNamesakes(p *packer, l lead, docs []*document) {
	edited := l.symbol.Kind == outline.Func && l.weight >= weightBody && !l.removed
	if !edited || l.from.test || l.rivals > maxNamesakes || isBuiltIn(l.name) {
		return
	}
	for _, d := range docs {
		for _, other := range d.defined[l.name] {
			if l.isSibling(d, other) && !p.inDiff(d, other.Head) {
				c := body(d, other)
				c.why, c.query = "namesake of "+qualified(l.symbol), l.query
				c.score = l.weight * 0.4 * (0.5 + 0.5*nearness(d.dir, l.from.dir))
				p.offer(c)
			}
		}
	}
}

func (q *query) isSibling(d *document, other outline.Symbol) bool {
	switch {
	case d.test || other.Kind != outline.Func || other.Member != q.symbol.Member || !reachable(other):
		return false
	case other.Abstract && q.weight < weightSignature: // a declaration has to follow only a new signature
		return false
	case d.Path == q.from.Path && other.Owner == q.symbol.Owner:
		return other.Head != q.symbol.Head
	case d.family == outline.Go || d.family == outline.C || d.family == outline.Rust: // their types name no bases
		return d.dir == q.from.dir && !other.Private
	}
	own := definition{Symbol: q.symbol, in: q.from}.lineage()
	return slices.ContainsFunc(definition{Symbol: other, in: d}.lineage(), func(name string) bool {
		// Two types that only share a name are not kin.
		return slices.Contains(own, name) && isExported(name) && (name != other.Owner || name != q.symbol.Owner)
	})
}

// replacedLines returns the distinctive lines of code that a change rewrites,
// without their indentation, each with the path of its file. A line that is only moved is not one.
func replacedLines(files []Changed) map[string]string {
	lines := map[string]string{}
	for _, f := range files {
		for _, h := range f.Hunks {
			if h.New.Len() == 0 || h.Old.Len() > wholeLines {
				continue
			}
			for _, line := range f.Old[h.Old.Start:h.Old.End] {
				if line = strings.TrimSpace(line); isDistinctive(line) {
					lines[line] = f.Path
				}
			}
		}
	}
	for _, f := range files {
		for _, h := range f.Hunks {
			for _, line := range f.New[h.New.Start:h.New.End] {
				delete(lines, strings.TrimSpace(line))
			}
		}
	}
	return lines
}

func isDistinctive(line string) bool {
	isComment := strings.IndexAny(line, "/*#") == 0
	return len(line) >= minTwinBytes && !isComment && strings.ContainsAny(line, "(=")
}

// offerTwins offers the lines that still read as a rewritten line did, in the files that were read for other reasons.
func offerTwins(p *packer, files []int32, docs []*document, replaced map[string]string) {
	copies := map[string]int{}
	for _, file := range files {
		for _, t := range docs[file].twins {
			copies[t.text]++
		}
	}
	for _, file := range files {
		d := docs[file]
		for _, t := range d.twins {
			if copies[t.text] <= maxTwins && !d.test {
				c := around(site{Ref: outline.Ref{Line: t.line, Last: t.line}, in: d})
				c.why, c.query = "still has a line that this change rewrites elsewhere", &query{serves: replaced[t.text]}
				c.score = weightTwin / (1 + 0.3*float64(copies[t.text]-1))
				p.offer(c)
			}
		}
	}
}
