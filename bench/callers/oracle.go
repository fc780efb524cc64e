package main

import (
	"context"
	_ "embed"
	"encoding/json"
	"os"
)

var (
	//go:embed oracle.cjs
	typescriptOracle string
	//go:embed oracle.py
	pythonOracle string
)

// function is a definition with every call that resolves to it. Lines count from 1.
type function struct {
	File  string `json:"file"`
	Name  string `json:"name"`
	First int    `json:"first"`
	Last  int    `json:"last"`
	// Head is the line that holds the name.
	Head  int    `json:"head"`
	Calls []call `json:"calls"`
}

type call struct {
	File string `json:"file"`
	Line int    `json:"line"`
}

// oracle lists the functions in some files of the checkout at root.
type oracle struct {
	extensions []string
	ask        func(ctx context.Context, root string, files []string) ([]function, error)
}

func oracleFor(lang string) (oracle, bool) {
	switch lang {
	case "go":
		return oracle{[]string{".go"}, askGo}, true
	case "ts":
		return oracle{[]string{".ts", ".tsx"}, script("node", "-e", typescriptOracle, "--")}, true
	case "py":
		return oracle{[]string{".py"}, script("python3", "-I", "-W", "ignore", "-c", pythonOracle)}, true
	}
	return oracle{}, false
}

// recall returns the answer saved at a path, or else asks and saves it there.
func (o oracle) recall(ctx context.Context, saved, root string, files []string) (functions []function, err error) {
	if data, err := os.ReadFile(saved); err == nil && json.Unmarshal(data, &functions) == nil {
		return functions, nil
	}
	functions, err = o.ask(ctx, root, files)
	if err != nil {
		return nil, err
	}
	data, err := json.Marshal(functions)
	if err != nil {
		return nil, err
	}
	return functions, os.WriteFile(saved, data, 0o600)
}

// script runs a program that takes the root and the files as arguments, and prints functions as JSON.
func script(name string, args ...string) func(context.Context, string, []string) ([]function, error) {
	return func(ctx context.Context, root string, files []string) (functions []function, err error) {
		out, err := run(ctx, "", name, append(append(args[:len(args):len(args)], root), files...)...)
		if err != nil {
			return nil, err
		}
		err = json.Unmarshal([]byte(out), &functions)
		return functions, err
	}
}
