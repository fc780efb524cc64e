package related

import (
	"path"
	"strings"

	"gainsay/internal/code/outline"
)

// stem returns a file's name up to its first dot.
func stem(file string) string {
	name, _, _ := strings.Cut(path.Base(file), ".")
	return name
}

func isHeader(file string) bool { return strings.HasPrefix(path.Ext(file), ".h") }

// within reports whether a path is dir or lies below it. The root is "".
func within(file, dir string) bool {
	rest, ok := strings.CutPrefix(file, dir)
	return ok && (rest == "" || dir == "" || rest[0] == '/')
}

// endsWith reports whether the last elements of a path are those of tail.
func endsWith(file, tail string) bool {
	rest, ok := strings.CutSuffix(file, tail)
	return ok && (rest == "" || rest[len(rest)-1] == '/')
}

// nearness is 1 for the same folder, and falls towards 0 as two folders part sooner.
func nearness(a, b string) float64 {
	if a == b {
		return 1
	}
	shared := 0
	for i := 0; i < len(a) && i < len(b) && a[i] == b[i]; i++ {
		shared++
	}
	return 0.7 * float64(shared) / float64(max(len(a), len(b)))
}

// importedByPath reports whether renaming a file can break the imports of its names.
func importedByPath(family outline.Family) bool {
	return family == outline.Go || family == outline.JavaScript || family == outline.Python
}

// modulePath returns the path by which a source file is imported.
func modulePath(src *source) string {
	if src.family == outline.Go {
		return src.dir
	}
	module := strings.TrimSuffix(strings.TrimSuffix(src.Path, path.Ext(src.Path)), ".d")
	if base := path.Base(module); base == "index" || base == "__init__" {
		return src.dir
	}
	return module
}

// moduleName returns the last element of an import or module path.
func moduleName(module string, family outline.Family) string {
	module = path.Base(module)
	if family == outline.Python {
		return module[strings.LastIndexByte(module, '.')+1:]
	}
	return stem(module)
}

// viaFolder is the odds that an import of a folder leads to a file in it.
const viaFolder = 0.8

// leadsTo rates how surely an import in one file leads to another file. A
// folder above the target counts, because its index may export what is in it.
func leadsTo(from *source, module string, to *source) float64 {
	target := modulePath(to)
	switch from.family {
	case outline.Go:
		return max(when(module == to.importPath, 1), goImport(module, to.dir))
	case outline.C:
		return when(module == stem(to.Path), 1)
	case outline.Python:
		name := strings.TrimLeft(module, ".")
		dots := len(module) - len(name)
		module = strings.ReplaceAll(name, ".", "/")
		if dots > 0 {
			module = "./" + strings.Repeat("../", dots-1) + module
		}
	default:
		if outline.FamilyOf(module) == outline.JavaScript {
			module = strings.TrimSuffix(module, path.Ext(module))
		}
		module = strings.TrimSuffix(module, "/index")
	}
	if strings.HasPrefix(module, ".") {
		module = strings.TrimPrefix(path.Join("/", from.dir, module), "/")
		return max(when(module == target, 1), when(within(target, module), viaFolder))
	}
	if from.family == outline.JavaScript {
		if _, rest, ok := strings.Cut(module, "/"); ok {
			module = rest // past a package scope, or an alias such as @/
		}
	}
	return max(when(endsWith(target, module), 0.95), when(strings.Contains("/"+target, "/"+module+"/"), viaFolder),
		when(from.family == outline.JavaScript && path.Base(module) == path.Base(target), 0.7))
}

// inRepository rates whether a module may be, or pass on, a file of the
// repository: 0 for the standard library and, in Python, for any other package.
func inRepository(from *document, module string, to *source) float64 {
	root, _, _ := strings.Cut(strings.ReplaceAll(module, ".", "/"), "/")
	switch {
	case isStandard(root, from.family):
		return 0
	case from.family == outline.JVM:
		return max(0.5, when(onPath(path.Base(module), to.Path), 1))
	case from.family == outline.PHP, isLocal(root), onPath(root, to.Path):
		return 1
	}
	return when(from.family != outline.Python, 0.5) // a package need not be named after its folder
}

// isStandard reports whether the first element of an import names the standard library, as "node:fs" does.
func isStandard(root string, family outline.Family) bool {
	switch family {
	case outline.Rust:
		return root == "std" || root == "core"
	case outline.JVM:
		return root == "java"
	}
	return strings.Contains(root, ":")
}

// isLocal reports whether the first element of an import marks a relative path or a project's alias.
func isLocal(root string) bool {
	return root == "" || strings.ContainsAny(root[:1], "@~#$") || root == "crate" || root == "super" || root == "self"
}

// onPath reports whether a file, or one of its folders, has a name.
func onPath(name, file string) bool {
	name = fold(name)
	for element := range strings.SplitSeq(strings.TrimSuffix(file, path.Ext(file)), "/") {
		if fold(strings.ReplaceAll(element, "-", "")) == name {
			return true
		}
	}
	return false
}

// goImport rates an import path against a folder by their spelling alone.
func goImport(module, dir string) float64 {
	if !endsWith(module, dir[strings.LastIndexByte(dir, '/')+1:]) || dir == "" {
		return 0
	}
	switch parent := path.Dir(module); {
	case module != dir && endsWith(module, dir), dir == "src/"+module:
		return 1
	case parent == ".":
		return 0 // the standard library
	case endsWith(path.Dir(dir), path.Base(parent)):
		return 0.8
	}
	return 0.4
}

// when returns value if ok is set, and else 0.
func when(ok bool, value float64) float64 {
	if ok {
		return value
	}
	return 0
}
