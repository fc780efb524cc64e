package related

import (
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
