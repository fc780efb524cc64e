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

// dataNames returns a query for each field or shared variable that the changed lines of one side of a file touch.
func dataNames(d *document, refs []outline.Ref) []*query {
	var queries []*query
	byName := map[string]*query{}
	for _, ref := range refs {
		variable := !ref.Dotted && d.hasVariable(ref.Name)
		if ref.Call || ref.Import || !variable && !d.isField(ref) {
			continue
		}
		q := byName[ref.Name]
		if q == nil {
			q = &query{aim: toData, name: ref.Name, from: d, variable: variable, weight: weightRead}
			byName[ref.Name] = q
			queries = append(queries, q)
		}
		q.refs = append(q.refs, ref)
		if ref.Write || d.declaresField(ref) {
			q.writes, q.weight = true, weightWritten
		}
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

// offerData offers the other places that read or write what the changed lines do.
func offerData(p *packer, l lead, docs []*document) {
	var sites []site
	isOwn := l.writes // a field that nothing here writes or declares is some library's
	for _, d := range docs {
		for _, ref := range d.refs[l.name] {
			if ref.Call || ref.Import || !l.sameData(d, ref) || p.inDiff(d, ref.Line) {
				continue
			}
			writes := ref.Write || d.declaresField(ref)
			isOwn = isOwn || writes
			sites = append(sites, site{ref, d, l.dataOdds(d, ref, writes)})
		}
	}
	if !isOwn {
		return
	}
	rarity := 1 / (1 + float64(len(sites))/20)
	sites = slices.DeleteFunc(sites, func(at site) bool { return p.isShown(at.in, at.Line) })
	sites = slices.CompactFunc(sites, func(a, b site) bool { return a.in == b.in && a.Line == b.Line })
	slices.SortStableFunc(sites, func(a, b site) int { return cmp.Compare(b.odds, a.odds) })
	for rank, at := range spreadOut(sites)[:min(len(sites), dataSites)] {
		c := around(at)
		c.why, c.query = "also uses "+l.name, l.query
		c.score = l.weight * at.odds * rarity / (1 + 0.15*float64(rank))
		c.narrowWorth, c.wideWorth = 0.6, 1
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

// dataOdds rates how much a reference tells about the changed lines' use of the same data.
func (q *query) dataOdds(d *document, ref outline.Ref, writes bool) float64 {
	// The readers of what the change writes matter most, and the writers of what it reads.
	odds := 1 - when(writes == q.writes, 0.4)
	sameHolder := slices.ContainsFunc(q.refs, func(own outline.Ref) bool {
		sameType := own.Receiver.Name != "" && own.Receiver.Name == ref.Receiver.Name
		return sameType || own.Qualifier == ref.Qualifier && !outline.IsSelf(ref.Qualifier)
	})
	if sameHolder || d.Path == q.from.Path {
		return odds
	}
	// Unrelated types seldom share a name of several words.
	isCompound := strings.ToLower(q.name[1:]) != q.name[1:] || strings.Contains(strings.Trim(q.name, "_"), "_")
	if isCompound {
		return 0.9 * odds
	}
	return odds * (0.2 + 0.3*nearness(d.dir, q.from.dir))
}
