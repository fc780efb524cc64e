package related

import (
	"cmp"
	"slices"
	"strings"

	"gainsay/internal/code/outline"
)

const (
	// commonData is the number of files past which a field's name says too little to follow.
	commonData = 24
	// dataSites is how many other readers and writers of one field are shown.
	dataSites = 5
)

// touchedData returns a query for the data that the new lines touch, and for that which only the removed lines wrote.
func touchedData(before, after side) []*query {
	queries := dataNames(after, before)
	stillTouched := map[string]bool{}
	for _, q := range queries {
		stillTouched[q.name] = true
	}
	for _, q := range dataNames(before, after) {
		if q.writes && !stillTouched[q.name] {
			queries = append(queries, q)
		}
	}
	return queries
}

// dataNames returns a query for each field or shared variable that one side of an edit touches.
func dataNames(s, other side) (queries []*query) {
	byName, newUses := map[string]*query{}, map[*query]int{}
	for _, ref := range s.refs {
		variable := !ref.Dotted && s.hasVariable(ref.Name)
		if ref.Call || ref.Import || !variable && !s.isField(ref) {
			continue
		}
		share, writes := s.share(ref, other), ref.Write || s.declaresField(ref)
		if share == shareNearby && !ref.Dotted && !variable {
			continue // the next field of a type or a literal has nothing to do with the edit
		}
		q := byName[ref.Name]
		if q == nil {
			q = &query{aim: toData, name: ref.Name, from: s.document, variable: variable}
			byName[ref.Name] = q
			queries = append(queries, q)
		}
		q.addRef(ref)
		q.owned = q.owned || s.owns(ref)
		q.writes, q.reads, q.tests = q.writes || writes, q.reads || !writes, q.tests || ref.Tested
		q.weight = max(q.weight, share*max(weightRead, when(writes || ref.Tested, weightWritten)))
		if share == 1 {
			newUses[q]++
		}
	}
	for _, q := range queries {
		// Data that the edit keeps coming back to is what it is about, and any code can change a shared variable.
		q.weight *= 1 + 0.1*float64(min(newUses[q], 5)) + when(q.variable, 0.5)
	}
	return queries
}

// hasVariable reports whether a file defines a variable or constant of this name outside any type or function.
func (d *document) hasVariable(name string) bool {
	return slices.ContainsFunc(d.defined[name], func(s outline.Symbol) bool {
		return s.Kind == outline.Value && !s.Member && !s.Local
	})
}

// isField reports whether a reference takes a field from a value, sets one in a Go literal, or declares one.
func (d *document) isField(ref outline.Ref) bool {
	if ref.Dotted {
		imp, imported := d.bound[ref.Qualifier]
		return !imported || imp.Name != "" // an import with no Name is a module
	}
	return ref.Key || d.declaresField(ref)
}

// declaresField reports whether a reference lies in the body of a type, outside its methods.
func (d *document) declaresField(ref outline.Ref) bool {
	if ref.Dotted || !ref.Declares {
		return false
	}
	holder, ok := outline.Enclosing(d.symbols, ref.Line)
	return ok && holder.Kind == outline.Type
}

// owns reports whether a reference shows a field to be the repository's own, and not some library's.
func (d *document) owns(ref outline.Ref) bool {
	declaresNoFields := d.family == outline.Python || d.family == outline.JavaScript || d.family == outline.Ruby
	return d.declaresField(ref) || ref.Write && declaresNoFields
}

// offerData offers the other places that read or write what the changed lines do.
func offerData(p *packer, l lead, docs []*document) {
	var sites []site
	isOwn := l.variable || l.owned
	otherEnds := 0
	for _, d := range docs {
		for _, ref := range d.refs[l.name] {
			if ref.Call || ref.Import || !l.sameData(d, ref) {
				continue
			}
			isOwn = isOwn || d.owns(ref)
			if p.inDiff(d, ref.Line) {
				continue
			}
			odds := l.roleOdds(d, ref) * l.holderOdds(d, ref)
			if odds > 0.5 {
				otherEnds++
			}
			sites = append(sites, site{ref, d, odds})
		}
	}
	if !isOwn {
		return
	}
	rarity := 1 / (1 + float64(otherEnds)/20)
	sites = slices.DeleteFunc(sites, func(at site) bool { return p.isShown(at.in, at.Line) })
	sites = slices.CompactFunc(sites, func(a, b site) bool { return a.in == b.in && a.Line == b.Line })
	slices.SortStableFunc(sites, func(a, b site) int { return cmp.Compare(b.odds, a.odds) })
	for rank, at := range spreadOut(sites)[:min(len(sites), dataSites)] {
		c := around(at)
		c.why, c.query = "also uses "+l.name, l.query
		c.score = l.weight * at.odds * rarity / (1 + 0.15*float64(rank))
		c.narrowWorth, c.wideWorth = 0, 1.7
		p.offer(c)
	}
}

// sameData reports whether a reference in d may mean the field or variable of a query.
func (q *query) sameData(d *document, ref outline.Ref) bool {
	if q.variable {
		samePackage := d.family == outline.Go && d.dir == q.from.dir
		return !ref.Dotted && (d.Path == q.from.Path || samePackage)
	}
	return d.isField(ref) && slices.ContainsFunc(q.refs, func(own outline.Ref) bool {
		otherType := d.family == outline.Go && own.Receiver.Sure && ref.Receiver.Sure && own.Receiver.Name != ref.Receiver.Name
		return !otherType
	})
}

// roleOdds rates a reference by what it does with the data. What matters most is
// the decisions that rest on what the change writes, and the writes that its own decisions rest on.
func (q *query) roleOdds(d *document, ref outline.Ref) float64 {
	switch {
	case d.declaresField(ref), ref.Write && d.inConstructor(ref.Line):
		return 0.5
	case ref.Write:
		return 0.4 + when(q.reads, 0.3) + when(q.tests, 0.3)
	case ref.Tested:
		return 0.4 + when(q.writes, 0.6)
	}
	return 0.25 + when(q.writes, 0.4)
}

func (d *document) inConstructor(line int) bool {
	holder, ok := outline.Enclosing(d.symbols, line)
	return ok && isConstructor(holder, d.family)
}

// holderOdds rates how likely a reference is to be to the same type's field.
func (q *query) holderOdds(d *document, ref outline.Ref) float64 {
	sameHolder := slices.ContainsFunc(q.refs, func(own outline.Ref) bool {
		sameType := own.Receiver.Name != "" && own.Receiver.Name == ref.Receiver.Name
		return sameType || own.Qualifier != "" && own.Qualifier == ref.Qualifier && !outline.IsSelf(ref.Qualifier)
	})
	if sameHolder || d.Path == q.from.Path {
		return 1
	}
	// Unrelated types seldom share a name of several words.
	isCompound := strings.ToLower(q.name[1:]) != q.name[1:] || strings.Contains(strings.Trim(q.name, "_"), "_")
	if isCompound {
		return 0.9
	}
	return 0.2 + 0.3*nearness(d.dir, q.from.dir)
}
