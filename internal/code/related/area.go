package related

import (
	"slices"
	"strings"

	"gainsay/internal/code/outline"
)

// area is the part of a repository in which the answer to a query can lie.
type area struct {
	family outline.Family
	// dir is a folder that holds it all: with its subfolders if deep is set.
	dir  string
	deep bool
	// importer, if set, adds the Go packages that this file imports.
	importer *document
}

func areaOf(q *query) area {
	d := q.from
	cannotBeImported := d.pkg == "main" || strings.HasSuffix(d.Path, "_test.go")
	switch {
	case d.family != outline.Go:
		return area{family: d.family, deep: true}
	case !isExported(q.name), q.aim == toUses && cannotBeImported:
		return area{family: d.family, dir: d.dir}
	case q.aim == toDefinition:
		return area{family: d.family, dir: d.dir, importer: d}
	}
	parent := strings.LastIndex("/"+d.dir+"/", "/internal/")
	importers := area{family: d.family, dir: d.dir[:max(parent-1, 0)], deep: true}
	if q.aim == toData && importers.dir != "" { // the field may be of an imported type
		importers.importer = d
	}
	return importers
}

func (a area) holds(src *source) bool {
	switch {
	case src.family != a.family:
		return false
	case src.dir == a.dir, a.deep && within(src.dir, a.dir):
		return true
	}
	return a.importer != nil && (src.dir == "" || a.importer.importOf(src, "") > 0)
}

// test returns holds for a caller that asks of many files.
func (a area) test() func(*source) bool {
	if a.importer == nil {
		return a.holds
	}
	return byFolder(a.holds)
}

// inAny returns a test for lying in the area of some query.
func inAny(queries []*query) func(*source) bool {
	var areas []area
	for _, q := range queries {
		if !slices.Contains(areas, q.area) {
			areas = append(areas, q.area)
		}
	}
	return byFolder(func(src *source) bool { return slices.ContainsFunc(areas, func(a area) bool { return a.holds(src) }) })
}

// byFolder lets one answer of a test serve a run of files in one folder and family.
func byFolder(test func(*source) bool) func(*source) bool {
	last := &source{}
	var answer bool
	return func(src *source) bool {
		if src.family != last.family || src.dir != last.dir {
			last, answer = src, test(src)
		}
		return answer
	}
}
