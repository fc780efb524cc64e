package main

import (
	"context"
	"errors"
	"go/ast"
	"go/build"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// program type-checks the module at a repository's root. Other modules and the
// standard library stay unresolved, which loses only calls made through their types.
type program struct {
	fset   *token.FileSet
	module string
	// files holds each folder's files, and imported its package without tests.
	files    map[string][]*ast.File
	imported map[string]*types.Package
}

func askGo(ctx context.Context, root string, edited []string) ([]function, error) {
	p, err := loadGo(ctx, root)
	if err != nil {
		return nil, err
	}
	functions, numbers := p.functionsIn(edited)
	for dir, files := range p.files {
		byPackage := map[string][]*ast.File{}
		for _, file := range files {
			byPackage[file.Name.Name] = append(byPackage[file.Name.Name], file)
		}
		for _, files := range byPackage {
			info := &types.Info{Uses: map[*ast.Ident]types.Object{}}
			p.check(dir, files, info)
			for _, name := range callees(files) {
				if object := info.Uses[name]; object != nil {
					if n, ok := numbers[object.Pos()]; ok {
						functions[n].Calls = append(functions[n].Calls, p.at(name.Pos()))
					}
				}
			}
		}
	}
	return functions, nil
}

// functionsIn returns the functions of some files, and the place of each in that list by the position of its name.
func (p *program) functionsIn(names []string) (functions []function, numbers map[token.Pos]int) {
	numbers = map[token.Pos]int{}
	for _, name := range names {
		for _, file := range p.files[path.Dir(name)] {
			for _, decl := range file.Decls {
				if fn, ok := decl.(*ast.FuncDecl); ok && p.at(fn.Pos()).File == name {
					numbers[fn.Name.Pos()] = len(functions)
					functions = append(functions, function{
						File:  name,
						Name:  fn.Name.Name,
						First: p.at(fn.Pos()).Line,
						Last:  p.at(fn.End()).Line,
						Head:  p.at(fn.Name.Pos()).Line,
					})
				}
			}
		}
	}
	return functions, numbers
}

func loadGo(ctx context.Context, root string) (*program, error) {
	listing, err := run(ctx, root, "git", "ls-files", "-z", "*.go")
	if err != nil {
		return nil, err
	}
	module, err := run(ctx, root, "git", "grep", "-h", "^module ", "--", "go.mod")
	if err != nil {
		return nil, err
	}
	p := &program{token.NewFileSet(), strings.Fields(module)[1], map[string][]*ast.File{}, map[string]*types.Package{}}
	for name := range strings.SplitSeq(listing, "\x00") {
		full := filepath.Join(root, name)
		if ok, _ := build.Default.MatchFile(filepath.Split(full)); !ok || strings.Contains(name, "testdata/") {
			continue
		}
		source, err := os.ReadFile(full)
		if err != nil {
			return nil, err
		}
		if file, err := parser.ParseFile(p.fset, name, source, parser.SkipObjectResolution); err == nil {
			p.files[path.Dir(name)] = append(p.files[path.Dir(name)], file)
		}
	}
	return p, nil
}

func (p *program) at(pos token.Pos) call {
	position := p.fset.PositionFor(pos, false)
	return call{position.Filename, position.Line}
}

// Import implements types.Importer.
func (p *program) Import(name string) (*types.Package, error) {
	rest, ok := strings.CutPrefix(name, p.module)
	dir := path.Join(".", rest)
	if _, started := p.imported[dir]; ok && !started && p.files[dir] != nil {
		p.imported[dir] = nil
		p.imported[dir] = p.check(dir, slices.DeleteFunc(slices.Clone(p.files[dir]), func(file *ast.File) bool {
			return strings.HasSuffix(p.at(file.Pos()).File, "_test.go")
		}), nil)
	}
	if !ok || p.imported[dir] == nil {
		return nil, errors.New("outside the module")
	}
	return p.imported[dir], nil
}

func (p *program) check(dir string, files []*ast.File, info *types.Info) *types.Package {
	config := types.Config{Importer: p, IgnoreFuncBodies: info == nil, Error: func(error) {}}
	pkg, _ := config.Check(path.Join(p.module, dir), p.fset, files, info) // unresolved imports always give errors
	return pkg
}

// callees returns the name that each call in some files is made by.
func callees(files []*ast.File) (names []*ast.Ident) {
	for _, file := range files {
		for node := range ast.Preorder(file) {
			if c, ok := node.(*ast.CallExpr); ok {
				if name := calleeName(c.Fun); name != nil {
					names = append(names, name)
				}
			}
		}
	}
	return names
}

func calleeName(callee ast.Expr) *ast.Ident {
	switch callee := callee.(type) {
	case *ast.Ident:
		return callee
	case *ast.SelectorExpr:
		return callee.Sel
	case *ast.IndexExpr:
		return calleeName(callee.X)
	case *ast.IndexListExpr:
		return calleeName(callee.X)
	}
	return nil
}
